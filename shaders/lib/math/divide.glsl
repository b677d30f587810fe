// Division whose exact quotients are exact. A GPU multiplies by an approximate reciprocal, so that
// 21 / 7 may fall short of 3; one step with the exact residual repairs that.
#include "lib/math/split.glsl"

float kw_divide(float a, float b) {
#ifdef KW_SOFTWARE
    precise float quotient = a / b;
    return quotient;
#else
    precise float reciprocal = 1.0 / b;
    precise float estimate = a * reciprocal;
    precise float quotient = fma(kw_residual(a, estimate, b), reciprocal, estimate);
    bool finite = floatBitsToUint(quotient) << 1 < 0xff000000u;
    if (finite && min(min(abs(a), abs(b)), abs(estimate)) > KW_LEAST_SPLIT) return quotient;
    // Zeros, infinities and NaN end here, as do what is too small to split and a divisor whose
    // reciprocal underflows.
    float scale = abs(b) > 1.0 ? 0.25 : 1.0;
    precise float special = (a * scale) / (b * scale);
    return special;
#endif
}

double kw_divide(double a, double b) {
    precise double quotient = a / b;
    return quotient;
}
