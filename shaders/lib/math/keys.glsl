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
