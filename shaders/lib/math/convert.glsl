// Floats to integers, towards zero. What is out of range saturates and NaN gives 0, where GLSL
// leaves both undefined.

int kw_to_int32(float x) {
    if (isnan(x)) return 0;
    return x >= 2147483648.0 ? 0x7fffffff : int(max(x, -2147483648.0));
}

int kw_to_int32(double x) {
    return isnan(x) ? 0 : int(clamp(x, -2147483648.0lf, 2147483647.0lf));
}

uint kw_to_uint32(float x) {
    if (isnan(x)) return 0u;
    return x >= 4294967296.0 ? 0xffffffffu : uint(max(x, 0.0));
}

uint kw_to_uint32(double x) {
    return isnan(x) ? 0u : uint(clamp(x, 0.0lf, 4294967295.0lf));
}

#ifdef KW_INT64
int64_t kw_to_int64(double x) {
    const double limit = 9223372036854775808.0lf;
    if (isnan(x)) return 0l;
    return x >= limit ? int64_t(~0ul >> 1) : int64_t(max(x, -limit));
}

int64_t kw_to_int64(float x) {
    return kw_to_int64(double(x));
}

uint64_t kw_to_uint64(double x) {
    if (isnan(x)) return 0ul;
    // 2^64 takes more than the 16 digits that NVIDIA's compiler keeps of a constant.
    precise double halved = 0.5lf * x;
    return halved >= 9223372036854775808.0lf ? ~0ul : uint64_t(max(x, 0.0lf));
}

uint64_t kw_to_uint64(float x) {
    return kw_to_uint64(double(x));
}
#endif
