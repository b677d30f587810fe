// NumPy's floor_divide, mod and power for integers. GLSL leaves negative operands of / and %
// undefined, so these divide magnitudes. A divisor of 0 gives 0, and what overflows wraps.

uint kw_integer_divide(uint a, uint b) {
    return b == 0u ? 0u : a / max(b, 1u);
}

int kw_integer_divide(int a, int b) {
    uint dividend = a < 0 ? 0u - uint(a) : uint(a);
    uint divisor = b < 0 ? 0u - uint(b) : uint(b);
    if ((a < 0) == (b < 0)) return int(kw_integer_divide(dividend, divisor));
    return int(0u - kw_integer_divide(dividend + divisor - 1u, divisor));
}

uint kw_integer_mod(uint a, uint b) {
    return a % max(b, 1u);
}

int kw_integer_mod(int a, int b) {
    return b == 0 ? 0 : a - kw_integer_divide(a, b) * b;
}

uint kw_integer_pow(uint base, uint exponent) {
    uint power = 1u;
    for (; exponent != 0u; exponent >>= 1) {
        if ((exponent & 1u) != 0u) power *= base;
        base *= base;
    }
    return power;
}

// A negative exponent gives the whole part of the true result: 0 unless the base is 1 or -1.
int kw_integer_pow(int base, int exponent) {
    if (exponent < 0 && base != 1 && base != -1) return 0;
    return int(kw_integer_pow(uint(base), uint(exponent < 0 ? exponent & 1 : exponent)));
}

#ifdef KW_INT64
uint64_t kw_integer_divide(uint64_t a, uint64_t b) {
#ifndef KW_SOFTWARE
    // On a GPU, dividing in 64 bits takes nine times as long as reading the operands.
    if (uint((a | b) >> 32) == 0u) return uint64_t(kw_integer_divide(uint(a), uint(b)));
#endif
    return b == 0ul ? 0ul : a / (b == 0ul ? 1ul : b);
}

int64_t kw_integer_divide(int64_t a, int64_t b) {
    uint64_t dividend = a < 0l ? 0ul - uint64_t(a) : uint64_t(a);
    uint64_t divisor = b < 0l ? 0ul - uint64_t(b) : uint64_t(b);
    if ((a < 0l) == (b < 0l)) return int64_t(kw_integer_divide(dividend, divisor));
    return int64_t(0ul - kw_integer_divide(dividend + divisor - 1ul, divisor));
}

uint64_t kw_integer_mod(uint64_t a, uint64_t b) {
    return b == 0ul ? 0ul : a - kw_integer_divide(a, b) * b;
}

int64_t kw_integer_mod(int64_t a, int64_t b) {
    return b == 0l ? 0l : a - kw_integer_divide(a, b) * b;
}

uint64_t kw_integer_pow(uint64_t base, uint64_t exponent) {
    uint64_t power = 1ul;
    for (; exponent != 0ul; exponent >>= 1) {
        if ((exponent & 1ul) != 0ul) power *= base;
        base *= base;
    }
    return power;
}

int64_t kw_integer_pow(int64_t base, int64_t exponent) {
    if (exponent < 0l && base != 1l && base != -1l) return 0l;
    uint64_t count = uint64_t(exponent < 0l ? exponent & 1l : exponent);
    return int64_t(kw_integer_pow(uint64_t(base), count));
}
#endif
