// The exact remainder of a division towards zero, with the sign of the dividend, as C's fmod.
#include "lib/math/bits.glsl"
#include "lib/math/split.glsl"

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
        // Both halves of the unit have exact products with a digit.
        double high = kw_head(unit);
        precise double digit = double(int(rest / unit));
        rest = (rest - digit * high) - digit * (unit - high);
        if (rest < 0.0lf) rest += unit;
    }
    return defined ? kw_copysign(rest, a) : double(KW_NAN);
}

// The bits of a positive float as a whole number, which counts units of 2^(exponent - 150).
uint kw_significand(uint bits, out int exponent) {
    exponent = max(int(bits >> 23), 1);
    return bits - (uint(exponent - 1) << 23);
}

float kw_fmod(float a, float b) {
    uint dividend = floatBitsToUint(a) & 0x7fffffffu, divisor = floatBitsToUint(b) & 0x7fffffffu;
#ifndef KW_SOFTWARE
    // A quotient that leans upwards, so that it is right or one too large.
    precise float quotient = floor(abs(a) * (1.0 / abs(b)) * 1.0000005);
    precise float remainder = kw_residual(abs(a), quotient, abs(b));
    if (remainder < 0.0) remainder += abs(b);
    if (quotient < 1e6 && abs(b) > KW_LEAST_SPLIT && floatBitsToUint(remainder) < divisor) {
        return kw_copysign(remainder, a);
    }
#endif
    bool defined = dividend < 0x7f800000u && divisor - 1u < 0x7f800000u;
    if (!defined || dividend < divisor) return defined ? a : KW_NAN;
    // Long division of the significands, 8 bits a round: 32 rounds span every float.
    int high, low;
    uint rest = kw_significand(dividend, high), modulus = kw_significand(divisor, low);
    int places = high - low;
    do {
        rest = (rest << min(places, 8)) % modulus;
        places -= 8;
    } while (places > 0);

    if (rest == 0u) return kw_copysign(0.0, a);
    int shift = min(23 - findMSB(rest), low - 1);
    return kw_copysign(uintBitsToFloat((rest << shift) + (uint(low - 1 - shift) << 23)), a);
}
