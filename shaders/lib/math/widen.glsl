// An int as 64 bits. Mesa 22 miscompiles `int64_t(x) < 0l` and its like, so there the sign is
// carried over by unsigned arithmetic.
int64_t kw_widen(int x) {
#ifdef KW_SOFTWARE
    return int64_t(uint(x) ^ 0x80000000u) - 0x80000000l;
#else
    return int64_t(x);
#endif
}
