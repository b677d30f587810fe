// Logarithms that keep their relative accuracy near 1, where a GPU's own keep only an absolute one.
#include "lib/math/bits.glsl"

// A positive, finite x as mantissa * 2^exponent, with the mantissa between sqrt(1/2) and sqrt(2).
float kw_split_mantissa(float x, out int exponent) {
    int bits = floatBitsToInt(x);
    // The bits of a subnormal number count units of 2^-149.
    bool subnormal = bits < 0x00800000;
    if (subnormal) bits = floatBitsToInt(float(bits));
    int shift = (bits - 0x3f3504f3) >> 23;
    exponent = subnormal ? shift - 149 : shift;
    return intBitsToFloat(bits - (shift << 23));
}

// exponent * of_two + log(mantissa) * of_e: the logarithm to the base in which 2 and e have those.
float kw_logarithm(float x, float of_two, float of_e) {
    int exponent;
    precise float f = kw_split_mantissa(x, exponent) - 1.0;
    precise float series = fma(fma(0.0898151469, f, -0.144290279), f, 0.148839229);
    series = fma(fma(fma(series, f, -0.165515225), f, 0.199634333), f, -0.25002593);
    series = fma(fma(series, f, 0.333339344), f, -0.49999983);
    precise float result = fma(float(exponent), of_two, fma(series, f * f, f) * of_e);
    uint bits = floatBitsToUint(x);
    if (bits - 1u < 0x7f7fffffu) return result;
    return bits << 1 == 0u ? -KW_INFINITY : bits == 0x7f800000u ? x : KW_NAN;
}

float kw_log(float x) {
    return kw_logarithm(x, 0.693147181, 1.0);
}

float kw_log2(float x) {
    return kw_logarithm(x, 1.0, 1.44269504);
}

float kw_log10(float x) {
    return kw_logarithm(x, 0.301029996, 0.434294482);
}
