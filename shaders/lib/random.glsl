// Random numbers from a counter, with no state to keep.
#include "lib/math/log.glsl"
#include "lib/math/trigonometry.glsl"

// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
uvec4 kw_philox(uvec4 counter, uvec2 key) {
    for (int done = 0; done < 10; done++) {
        uvec2 high, low;
        umulExtended(uvec2(0xd2511f53u, 0xcd9e8d57u), counter.xz, high, low);
        counter = uvec4(high.y ^ counter.y ^ key.x, low.y, high.x ^ counter.w ^ key.y, low.x);
        key += uvec2(0x9e3779b9u, 0xbb67ae85u);
    }
    return counter;
}

// From 0 up to but not including 1. A float holds 24 bits; more could round up to 1.
vec4 kw_uniform(uvec4 bits) {
    return vec4(bits >> 8) * (1.0 / 16777216.0);
}

// Box and Muller's transform of two uniform numbers to two normal ones.
vec2 kw_normal_pair(vec2 pair) {
    precise float radius = sqrt(-2.0 * kw_log(1.0 - pair.x));
    uint quadrant = uint(4.0 * pair.y + 0.5);
    precise float rest = (4.0 * pair.y - float(quadrant)) * (0.5 * KW_PI);
    precise vec2 point =
        radius * vec2(kw_quadrant_sine(rest, quadrant + 1u), kw_quadrant_sine(rest, quadrant));
    return point;
}

vec4 kw_normal(uvec4 bits) {
    vec4 pairs = kw_uniform(bits);
    return vec4(kw_normal_pair(pairs.xy), kw_normal_pair(pairs.zw));
}
