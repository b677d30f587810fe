// Tests for infinities and NaN, made on the bits, where no compiler's algebra reaches.

bool kw_isfinite(float x) {
    return floatBitsToUint(x) << 1 < 0xff000000u;
}

bool kw_isfinite(double x) {
    return unpackDouble2x32(x).y << 1 < 0xffe00000u;
}

bool kw_isinf(float x) {
    return floatBitsToUint(x) << 1 == 0xff000000u;
}

bool kw_isinf(double x) {
    uvec2 words = unpackDouble2x32(x);
    return words.y << 1 == 0xffe00000u && words.x == 0u;
}
