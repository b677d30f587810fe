// Hyperbolic functions of complex numbers, and through sin(z) = -i sinh(iz) the circular ones.
#include "lib/math/hyperbolic.glsl"
#include "lib/math/trigonometry.glsl"

vec2 kw_complex_sinh(vec2 z) {
    precise vec2 result = vec2(kw_sinh(z.x) * kw_cos(z.y), kw_cosh(z.x) * kw_sin(z.y));
    return vec2(z.x == 0.0 ? z.x : result.x, z.y == 0.0 ? z.y : result.y);
}

vec2 kw_complex_cosh(vec2 z) {
    precise vec2 result = vec2(kw_cosh(z.x) * kw_cos(z.y), kw_sinh(z.x) * kw_sin(z.y));
    return vec2(result.x, z.x == 0.0 || z.y == 0.0 ? 0.0 : result.y);
}

// Kahan's form, which has no difference that could cancel near a pole.
vec2 kw_complex_tanh(vec2 z) {
    if (abs(z.x) > 15.0) return vec2(sign(z.x), 0.0);
    precise float tangent = kw_tan(z.y), rise = kw_sinh(z.x);
    precise float grown = (1.0 + tangent * tangent) * rise;
    precise vec2 result = vec2(grown * kw_cosh(z.x), tangent) / (1.0 + grown * rise);
    return vec2(z.x == 0.0 ? z.x : result.x, z.y == 0.0 ? z.y : result.y);
}

vec2 kw_complex_sin(vec2 z) {
    return kw_complex_sinh(z.yx).yx;
}

vec2 kw_complex_cos(vec2 z) {
    return kw_complex_cosh(vec2(-z.y, z.x));
}

vec2 kw_complex_tan(vec2 z) {
    return kw_complex_tanh(z.yx).yx;
}
