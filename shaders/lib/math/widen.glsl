// An int as 64 bits. The compiler that all of Mesa 22's drivers share gets `int64_t(x) < 0l` and its
// like wrong, so the sign is carried over by unsigned arithmetic.
int64_t kw_widen(int x) {
    return int64_t(uint(x) ^ 0x80000000u) - 0x80000000l;
}
