// GLSL's smoothstep, but keeping NaN, and defined for edges in either order.
#include "lib/math/divide.glsl"
#include "lib/math/order.glsl"

float kw_smoothstep(float low, float high, float x) {
    precise float t = kw_min(kw_max(kw_divide(x - low, high - low), 0.0), 1.0);
    precise float eased = t * t * (3.0 - 2.0 * t);
    return eased;
}
