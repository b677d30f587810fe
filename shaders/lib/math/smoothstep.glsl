// GLSL's smoothstep, but keeping NaN, and defined for edges in either order.
#include "lib/math/divide.glsl"
#include "lib/math/order.glsl"

float kw_smoothstep(float low, float high, float x) {
    // On Mesa 26, `precise` does not reach the arguments of a call.
    precise float along = x - low, span = high - low;
    precise float t = kw_min(kw_max(kw_divide(along, span), 0.0), 1.0);
    precise float eased = t * t * (3.0 - 2.0 * t);
    return eased;
}
