// Whole powers of doubles, by repeated squaring.

// `count` holds the exponent's magnitude, low word first.
double kw_whole_pow(double base, uvec2 count, bool negative) {
    precise double power = 1.0lf, square = base;
    for (; (count.x | count.y) != 0u; count = uvec2(count.x >> 1 | count.y << 31, count.y >> 1)) {
        if ((count.x & 1u) != 0u) power *= square;
        square *= square;
    }
    if (negative) power = 1.0lf / power;
    return power;
}

double kw_whole_pow(double base, uint exponent) {
    return kw_whole_pow(base, uvec2(exponent, 0u), false);
}

double kw_whole_pow(double base, int exponent) {
    uint count = exponent < 0 ? 0u - uint(exponent) : uint(exponent);
    return kw_whole_pow(base, uvec2(count, 0u), exponent < 0);
}

#ifdef KW_INT64
double kw_whole_pow(double base, uint64_t exponent) {
    return kw_whole_pow(base, uvec2(uint(exponent), uint(exponent >> 32)), false);
}

double kw_whole_pow(double base, int64_t exponent) {
    uint64_t count = exponent < 0l ? 0ul - uint64_t(exponent) : uint64_t(exponent);
    return kw_whole_pow(base, uvec2(uint(count), uint(count >> 32)), exponent < 0l);
}
#endif
