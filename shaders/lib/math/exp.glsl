// Exponentials. The whole part of the power of two goes straight into the exponent's bits, so the
// driver's exp2 sees only a small argument and loses no digits to a large one.
#include "lib/math/bits.glsl"

// The whole number nearest to `x` that a float's exponent can hold, and 2 to that power.
float kw_split_power(float x, out float power) {
    precise float rounded = clamp(x, -126.0, 127.0) + KW_ROUNDER;
    power = uintBitsToFloat((floatBitsToUint(rounded) << 23) + 0x3f800000u);
    precise float whole = rounded - KW_ROUNDER;
    return whole;
}

float kw_exp2(float x) {
    float power;
    precise float rest = x - kw_split_power(x, power);
    precise float result = exp2(rest) * power;
    return result;
}

// factor * e^x, where e^x alone might overflow.
float kw_scaled_exp(float x, float factor) {
    float power;
    precise float whole = kw_split_power(x * 1.44269504, power);
    // log(2) in two pieces, the first short enough for an exact product.
    precise float rest = fma(whole, -1.42860677e-6, fma(whole, -0.693145751953125, x));
    precise float result = (exp2(rest * 1.44269504) * factor) * power;
    return result;
}

float kw_exp(float x) {
    return kw_scaled_exp(x, 1.0);
}
