// Between elements of 8 or 16 bits and the bits of the 32-bit values that they stand for.
// kw_unpack_ takes element `at` of an array from the word that holds it. The others work on four.

uint kw_unpack_uint8(uint word, int at) { return bitfieldExtract(word, 8 * (at & 3), 8); }
uint kw_unpack_int8(uint word, int at) { return uint(bitfieldExtract(int(word), 8 * (at & 3), 8)); }
// NumPy takes any byte but 0 for true, and Pillow gives it 255.
uint kw_unpack_bool(uint word, int at) { return min(kw_unpack_uint8(word, at), 1u); }

uint kw_unpack_uint16(uint word, int at) { return bitfieldExtract(word, 16 * (at & 1), 16); }
uint kw_unpack_int16(uint word, int at) { return uint(bitfieldExtract(int(word), 16 * (at & 1), 16)); }

// A driver's own conversions may flush a float16's subnormals, which are whole multiples of 2^-24.
uint kw_unpack_float16(uint word, int at) {
    uint bits = kw_unpack_uint16(word, at), size = bits & 0x7FFFu;
    float value = size < 0x400u ? float(size) * (1.0 / 16777216.0) : unpackHalf2x16(size).x;
    return floatBitsToUint(value) | (bits & 0x8000u) << 16;
}

uint kw_float16_bits(uint word) {
    float size = uintBitsToFloat(word & 0x7FFFFFFFu);
    bool subnormal = (word & 0x7FFFFFFFu) < 0x38800000u;
    return (subnormal ? uint(size * 16777216.0) : packHalf2x16(vec2(size, 0.0))) | word >> 31 << 15;
}

#define KW_FOUR(f, low, high) uvec4(f(low, 0), f(low, 1), f(high, 2), f(high, 3))
uvec4 kw_unpack4_uint8(uint four) { return KW_FOUR(kw_unpack_uint8, four, four); }
uvec4 kw_unpack4_int8(uint four) { return KW_FOUR(kw_unpack_int8, four, four); }
uvec4 kw_unpack4_bool(uint four) { return KW_FOUR(kw_unpack_bool, four, four); }
uvec4 kw_unpack4_uint16(uvec2 four) { return KW_FOUR(kw_unpack_uint16, four.x, four.y); }
uvec4 kw_unpack4_int16(uvec2 four) { return KW_FOUR(kw_unpack_int16, four.x, four.y); }
uvec4 kw_unpack4_float16(uvec2 four) { return KW_FOUR(kw_unpack_float16, four.x, four.y); }

// Padding holds anything, so no value may reach into its neighbour's bits.
uint kw_pack_uint8(uvec4 v) {
    return bitfieldInsert(bitfieldInsert(bitfieldInsert(v.x, v.y, 8, 8), v.z, 16, 8), v.w, 24, 8);
}
uint kw_pack_int8(uvec4 v) { return kw_pack_uint8(v); }
uint kw_pack_bool(uvec4 v) { return kw_pack_uint8(min(v, 1u)); }

uvec2 kw_pack_uint16(uvec4 v) { return bitfieldInsert(v.xz, v.yw, 16, 16); }
uvec2 kw_pack_int16(uvec4 v) { return kw_pack_uint16(v); }
uvec2 kw_pack_float16(uvec4 v) {
    return kw_pack_uint16(uvec4(
        kw_float16_bits(v.x), kw_float16_bits(v.y), kw_float16_bits(v.z), kw_float16_bits(v.w)
    ));
}
