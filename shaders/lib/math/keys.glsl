// Sort keys: unsigned integers in the order of the floats that they stand for, and back again.
// -infinity is 0, -0 comes just before +0, and every NaN of either sign lies beyond +infinity.

uint kw_sort_key(uint bits) {
    return (bits ^ (uint(int(bits) >> 31) | 0x80000000u)) - 0x007fffffu;
}

uint kw_sorted_bits(uint key) {
    uint flipped = key + 0x007fffffu;
    return flipped ^ (uint(int(~flipped) >> 31) | 0x80000000u);
}

// One key for all that a stable sort takes as equal: both zeros, and every NaN.
uint kw_tied_key(uint key) {
    return key > 0xff000001u ? 0xffffffffu : key == 0x7f800000u ? 0x7f800001u : key;
}

// The same for a double, with the low word first.
uvec2 kw_tied_key(double value) {
    uvec2 words = unpackDouble2x32(value);
    uint size = words.y & 0x7fffffffu;
    if (size > 0x7ff00000u || (size == 0x7ff00000u && words.x != 0u)) return uvec2(0xffffffffu);
    bool negative = words.y != size && (size | words.x) != 0u;
    return negative ? ~words : uvec2(words.x, size | 0x80000000u);
}

// A key for the bits of a double that keeps ties in their order with no stable sort: the low word of
// a zero or a NaN holds its `place`. A NaN's high word is above 0xfff00000.
uvec2 kw_placed_key(uvec2 bits, uint place) {
    uint size = bits.y & 0x7fffffffu;
    if ((size | uint(bits.x != 0u)) > 0x7ff00000u) return uvec2(place, 0xfff00001u);
    if ((size | bits.x) == 0u) return uvec2(2u * place + (bits.y >> 31), 0x7ff00001u);
    return bits.y == size ? uvec2(bits.x, size | 0x80000000u) : uvec2(~bits.x, 0x7ff00000u - size);
}

// The bits again, unless they are a NaN's.
uvec2 kw_placed_bits(uvec2 key) {
    if (key.y >= 0x80000000u) return uvec2(key.x, key.y - 0x80000000u);
    return key.y > 0x7ff00000u ? uvec2(0u, key.x << 31) : uvec2(~key.x, 0xfff00000u - key.y);
}
