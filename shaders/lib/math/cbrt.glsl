// Cube roots. One step of Newton's method mends what the logarithm lost.
#include "lib/math/bits.glsl"
#include "lib/math/divide.glsl"
#include "lib/math/exp.glsl"
#include "lib/math/finite.glsl"
#include "lib/math/log.glsl"

float kw_cbrt(float x) {
    precise float root = kw_exp2(kw_log2(abs(x)) * (1.0 / 3.0));
    root = fma(kw_divide(abs(x), root * root) - root, 1.0 / 3.0, root);
    return x != 0.0 && kw_isfinite(x) ? kw_copysign(root, x) : x;
}
