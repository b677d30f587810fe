// Sine, cosine and tangent to about two units in the last place, for every float. A GPU's own lose
// three digits by 1e4. The polynomials are minimax fits on -pi/4 to pi/4.
#include "lib/math/bits.glsl"

// What is left of a non-negative angle after the nearest number of right angles. That number is in
// the low bits of `quadrant`.
float kw_reduce_angle(float angle, out uint quadrant) {
    if (angle > 12000.0) {
        // 1 / (2 pi) in pieces of 29 bits, whose products with a float are exact in a double.
        double wide = double(angle);
        precise double turns = fract(wide * 0.15915494272485375lf)
            + fract(wide * 3.6704158115630214e-10lf) + fract(wide * 5.690025167992954e-19lf)
            + fract(wide * 1.4703036846932608e-27lf) + fract(wide * 2.5867171752090537e-36lf)
            + wide * 9.458140970740169e-46lf;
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
