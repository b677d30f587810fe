// Pieces that the other files build on. Special values are made and tested through their bits,
// which no compiler's algebra can touch.

#define KW_NAN uintBitsToFloat(0x7fc00000u)
#define KW_INFINITY uintBitsToFloat(0x7f800000u)
#define KW_PI 3.14159265358979

// Adding this to a float below 2^22 rounds it to a whole number, which is then in the low bits.
// That is several times faster than roundEven and a conversion.
#define KW_ROUNDER 12582912.0

// Whether the sign bit is set, as it is in -0.
bool kw_signbit(float x) {
    return floatBitsToInt(x) < 0;
}

// The magnitude of `x` with the sign of `signed_like`.
float kw_copysign(float x, float signed_like) {
    uint sign_bit = floatBitsToUint(signed_like) & 0x80000000u;
    return uintBitsToFloat((floatBitsToUint(x) & 0x7fffffffu) | sign_bit);
}

double kw_copysign(double x, double signed_like) {
    uvec2 words = unpackDouble2x32(x);
    words.y = (words.y & 0x7fffffffu) | (unpackDouble2x32(signed_like).y & 0x80000000u);
    return packDouble2x32(words);
}

// 2^exponent, for -1022 to 1023.
double kw_power_of_two(int exponent) {
    return packDouble2x32(uvec2(0u, uint(exponent + 1023) << 20));
}
