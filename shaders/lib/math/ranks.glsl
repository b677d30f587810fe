// A double as a uint64 that is larger for a larger value, and back with every bit kept: positive
// numbers get their sign bit set, and negative ones have every bit flipped.
#ifdef KW_INT64
uint64_t kw_rank_of_double(double x) {
    uvec2 words = unpackDouble2x32(x);
    words ^= words.y >= 0x80000000u ? uvec2(0xffffffffu) : uvec2(0u, 0x80000000u);
    return uint64_t(words.y) << 32 | uint64_t(words.x);
}

double kw_double_of_rank(uint64_t rank) {
    uvec2 words = uvec2(uint(rank), uint(rank >> 32));
    words ^= words.y >= 0x80000000u ? uvec2(0u, 0x80000000u) : uvec2(0xffffffffu);
    return packDouble2x32(words);
}
#endif
