// Sine, cosine and tangent to about two units in the last place, for every float. A GPU's own lose
// three digits by 1e4. The polynomials are minimax fits on -pi/4 to pi/4.
#include "lib/math/bits.glsl"

// The part of a turn that a large angle makes with one digit of 1 / (2 pi) in base 2^29. The product
// is exact in a double. The digit is an integer because NVIDIA's compiler rounds the constants of
// doubles to 16 digits.
double kw_turns(float angle, int place, int digit) {
    uvec2 words = unpackDouble2x32(double(angle)) - uvec2(0, (29 * place) << 20);
    precise double turns = fract(packDouble2x32(words) * double(digit));
    return turns;
}

// What is left of a non-negative angle after the nearest number of right angles. That number is in
// the low bits of `quadrant`.
float kw_reduce_angle(float angle, out uint quadrant) {
    if (angle > 12000.0) {
        precise double turns = kw_turns(angle, 1, 85445659) + kw_turns(angle, 2, 240010261)
            + kw_turns(angle, 3, 88048874) + kw_turns(angle, 4, 524801235)
            + kw_turns(angle, 5, 249589169) + kw_turns(angle, 6, 156865476);
        int nearest = int(4.0lf * turns + 0.5lf);
        quadrant = uint(nearest);
        precise float rest = float((4.0lf * turns - double(nearest)) * 1.5707963267948966lf);
        return isinf(angle) ? KW_NAN : rest;
    }
    precise float rounded = fma(angle, 0.636619772, KW_ROUNDER);
    precise float count = rounded - KW_ROUNDER;
    quadrant = floatBitsToUint(rounded);
    // Cody and Waite: pi / 2 in pieces of 11 bits, whose products with a count of 13 are exact.
    precise float rest = fma(count, -1.5703125, angle);
    rest = fma(count, -4.837512969970703e-4, rest);
    rest = fma(count, -7.549533620476723e-8, rest);
    rest = fma(count, -2.5633440682570896e-12, rest);
    return rest;
}

// The sine of so many right angles and a small rest.
float kw_quadrant_sine(float rest, uint quadrant) {
    precise float z = rest * rest;
    precise float sine = fma(fma(-1.95156567e-4, z, 8.33216637e-3), z, -0.166666548);
    sine = fma(sine, z * rest, rest);
    precise float cosine = fma(fma(2.43883665e-5, z, -1.38867421e-3), z, 0.0416666227);
    cosine = fma(fma(cosine, z, -0.5), z, 1.0);
    float value = (quadrant & 1u) == 0u ? sine : cosine;
    return uintBitsToFloat(floatBitsToUint(value) ^ ((quadrant << 30) & 0x80000000u));
}

float kw_sin(float x) {
    uint quadrant;
    float rest = kw_reduce_angle(abs(x), quadrant);
    uint sine = floatBitsToUint(kw_quadrant_sine(rest, quadrant));
    return uintBitsToFloat(sine ^ (floatBitsToUint(x) & 0x80000000u));
}

float kw_cos(float x) {
    uint quadrant;
    float rest = kw_reduce_angle(abs(x), quadrant);
    return kw_quadrant_sine(rest, quadrant + 1u);
}

float kw_tan(float x) {
    uint quadrant;
    float rest = kw_reduce_angle(abs(x), quadrant);
    precise float ratio = kw_quadrant_sine(rest, quadrant) / kw_quadrant_sine(rest, quadrant + 1u);
    return uintBitsToFloat(floatBitsToUint(ratio) ^ (floatBitsToUint(x) & 0x80000000u));
}
