// Exponentials, logarithms and powers of complex numbers, on the principal branch.
#include "lib/math/angles.glsl"
#include "lib/math/complex.glsl"
#include "lib/math/exp.glsl"
#include "lib/math/log.glsl"
#include "lib/math/trigonometry.glsl"

vec2 kw_complex_exp(vec2 z) {
    if (z.x == -KW_INFINITY) return vec2(0.0);
    uint quadrant;
    float rest = kw_reduce_angle(abs(z.y), quadrant);
    float sine = kw_quadrant_sine(rest, kw_signbit(z.y) ? quadrant + 2u : quadrant);
    float cosine = kw_quadrant_sine(rest, quadrant + 1u);
    if (z.x == KW_INFINITY && isnan(rest)) cosine = 1.0;
    return vec2(kw_scaled_exp(z.x, cosine), z.y == 0.0 ? z.y : kw_scaled_exp(z.x, sine));
}

vec2 kw_complex_log(vec2 z) {
    return vec2(kw_log(kw_modulus(z)), kw_atan2(z.y, z.x));
}

vec2 kw_complex_pow(vec2 base, vec2 exponent) {
    if (exponent == vec2(0.0)) return vec2(1.0, 0.0);
    if (base == vec2(0.0)) return vec2(exponent.x > 0.0 ? 0.0 : KW_NAN);
    if (exponent.y != 0.0 || exponent.x != floor(exponent.x) || abs(exponent.x) >= 100.0) {
        return kw_complex_exp(kw_product(exponent, kw_complex_log(base)));
    }
    // Like NumPy, multiply out small whole powers, so that z^2 is z * z.
    vec2 power = base;
    int count = int(abs(exponent.x));
    for (int bit = findMSB(count) - 1; bit >= 0; bit--) {
        power = kw_product(power, power);
        if ((count >> bit & 1) != 0) power = kw_product(power, base);
    }
    return exponent.x < 0.0 ? kw_ratio(vec2(1.0, 0.0), power) : power;
}
