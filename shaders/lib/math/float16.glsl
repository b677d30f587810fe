// The nearest value that a float16 holds, with ties to even. packHalf2x16 may round either way.
// Adding a larger number pushes the digits that a float16 lacks off the end.
#include "lib/math/bits.glsl"

float kw_round_float16(float x) {
    float power = uintBitsToFloat(max(floatBitsToUint(x) & 0x7f800000u, 0x38800000u));
    precise float larger = power * 8192.0;
    precise float rounded = (abs(x) + larger) - larger;
    return isnan(x) ? x : kw_copysign(abs(x) < 65520.0 ? rounded : KW_INFINITY, x);
}

// Going through a float would round twice.
float kw_round_float16(double x) {
    int exponent = int(unpackDouble2x32(x).y << 1 >> 21) - 1023;
    precise double larger = kw_power_of_two(clamp(exponent, -14, 16) + 42);
    precise double rounded = (abs(x) + larger) - larger;
    return kw_round_float16(float(kw_copysign(rounded, x)));
}
