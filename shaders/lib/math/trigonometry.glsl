// Sine, cosine and tangent to about two units in the last place, for every float. A GPU's own lose
// three digits by 1e4. The polynomials are minimax fits on -pi/4 to pi/4.
#include "lib/math/bits.glsl"

// The fraction of a turn that an angle of at least 2^13 makes, in 64 bits with the low word first.
// This is Payne and Hanek's method: the leading bits of 1 / (2 pi) only add whole turns, so the
// angle's significand is multiplied by the 96 that follow them.
uvec2 kw_turns(float angle) {
    uint bits = floatBitsToUint(angle), significand = bits & 0x007fffffu | 0x00800000u;
    uint start = (bits >> 23) - 118u, shift = start & 31u;
    uvec4 words = start < 32u ? uvec4(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u)
        : start < 64u ? uvec4(0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u)
        : start < 96u ? uvec4(0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u)
        : start < 128u ? uvec4(0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u)
        : uvec4(0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau);
    uvec3 window = words.xyz << shift | words.yzw >> 1 >> 31u - shift;
    uvec2 highs, lows;
    umulExtended(window.yz, uvec2(significand), highs, lows);
    uint low = lows.x + highs.y;
    return uvec2(low, window.x * significand + highs.x + uint(low < highs.y));
}

// kw_reduce_angle for a large angle, in integers.
float kw_reduce_large_angle(float angle, out uint quadrant) {
    uvec2 turns = kw_turns(angle);
    quadrant = turns.y + 0x20000000u >> 30;
    // The rest in right angles, as a sign and a magnitude. No float is within 2^-30 of a whole
    // number of them, so the high word is never 0.
    uint negative = uint(int(turns.y << 2) >> 31);
    uvec2 rest = uvec2(turns.x << 2, turns.y << 2 | turns.x >> 30) ^ negative;
    int top = findMSB(rest.y);
    // Its leading 32 bits, times pi / 2.
    uint product, unused;
    umulExtended(rest.y << 31 - top | rest.x >> top + 1, 0xc90fdaa2u, product, unused);
    precise float reduced = float(product) * uintBitsToFloat(uint(top + 65) << 23 | negative << 31);
    return floatBitsToUint(angle) < 0x7f800000u ? reduced : KW_NAN;
}

// What is left of a non-negative angle after the nearest number of right angles. That number is in
// the low bits of `quadrant`.
float kw_reduce_angle(float angle, out uint quadrant) {
    if (angle > 12000.0) return kw_reduce_large_angle(angle, quadrant);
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
