// The exact remainder of a division towards zero, with the sign of the dividend, as C's fmod.
#include "lib/math/bits.glsl"
#include "lib/math/divide.glsl"

// floor(log2(x)) for a positive x, subnormal ones included.
int kw_binary_exponent(double x) {
    int lift = x < 1.0lf ? 52 : 0;
    precise double lifted = x * kw_power_of_two(lift);
    return int(unpackDouble2x32(lifted).y >> 20) - 1023 - lift;
}

double kw_fmod(double a, double b) {
    precise double rest = abs(a);
    double divisor = abs(b);
    // Mesa 26 negates a comparison by turning it round, so NaN needs a test of its own.
    bool defined = !isnan(a) && !isnan(b) && rest < double(KW_INFINITY) && divisor > 0.0lf;
    // Long division, 25 bits a round: one round as a rule, and 88 span every double.
    for (int rounds = 0; rounds < 88 && defined && rest >= divisor; rounds++) {
        int shift = max(kw_binary_exponent(rest) - kw_binary_exponent(divisor) - 25, 0);
        // In four factors, because 2^shift itself may overflow.
        double quarter = kw_power_of_two(shift >> 2);
        precise double unit =
            divisor * quarter * quarter * quarter * kw_power_of_two(shift - 3 * (shift >> 2));
        // Both halves of the unit have exact products with a digit, whether or not fma is fused.
        double high = packDouble2x32(unpackDouble2x32(unit) & uvec2(0xf8000000u, 0xffffffffu));
        precise double digit = double(int(rest / unit));
        rest = (rest - digit * high) - digit * (unit - high);
        if (rest < 0.0lf) rest += unit;
    }
    return defined ? kw_copysign(rest, a) : double(KW_NAN);
}

float kw_fmod(float a, float b) {
#ifndef KW_SOFTWARE
    precise float quotient = floor(kw_divide(abs(a), abs(b)));
    if (quotient < 4194304.0 && abs(b) < KW_INFINITY) {
        // Exact in a double. The quotient is one too large if it was rounded up.
        precise float rest = float(double(abs(a)) - double(quotient) * double(abs(b)));
        if (rest < 0.0) rest += abs(b);
        if (rest < abs(b)) return kw_copysign(rest, a);
    }
#endif
    return float(kw_fmod(double(a), double(b)));
}
