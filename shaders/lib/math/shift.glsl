// Shifts by any count. GLSL leaves a count outside the width undefined; NumPy shifts everything out.

int kw_shift_left(int x, int count) {
    return uint(count) < 32u ? x << (count & 31) : 0;
}

uint kw_shift_left(uint x, uint count) {
    return count < 32u ? x << (count & 31u) : 0u;
}

int kw_shift_right(int x, int count) {
    return x >> min(uint(count), 31u);
}

uint kw_shift_right(uint x, uint count) {
    return count < 32u ? x >> (count & 31u) : 0u;
}

#ifdef KW_INT64
int64_t kw_shift_left(int64_t x, int64_t count) {
    return uint64_t(count) < 64ul ? x << (int(count) & 63) : 0l;
}

uint64_t kw_shift_left(uint64_t x, uint64_t count) {
    return count < 64ul ? x << (int(count) & 63) : 0ul;
}

int64_t kw_shift_right(int64_t x, int64_t count) {
    return x >> (uint64_t(count) < 64ul ? int(count) : 63);
}

uint64_t kw_shift_right(uint64_t x, uint64_t count) {
    return count < 64ul ? x >> (int(count) & 63) : 0ul;
}
#endif
