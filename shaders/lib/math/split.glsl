// Exact products without a fused multiply-add, which GLSL does not promise: AMD's cards before the
// RX 6000 round twice. A number is split into a head and a tail of half its bits each, after Dekker.
// Products of such halves need no rounding, so `fma` gives the same whether or not it is fused.

// Below this a tail may be subnormal, and a GPU may take it for zero.
#define KW_LEAST_SPLIT 1e-30

// The leading 12 bits.
float kw_head(float x) {
    return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u);
}

// The leading 26 bits.
double kw_head(double x) {
    return packDouble2x32(unpackDouble2x32(x) & uvec2(0xf8000000u, 0xffffffffu));
}

// target - a * b, for a product that is close to the target.
float kw_residual(float target, float a, float b) {
    float a_head = kw_head(a), b_head = kw_head(b);
    precise float a_tail = a - a_head, b_tail = b - b_head;
    precise float rest = fma(-a_head, b_head, target);
    rest = fma(-a_head, b_tail, rest);
    rest = fma(-a_tail, b_head, rest);
    rest = fma(-a_tail, b_tail, rest);
    return rest;
}
