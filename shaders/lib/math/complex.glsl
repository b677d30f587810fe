// Arithmetic on complex numbers, each a vec2 of its real and imaginary parts.
#include "lib/math/bits.glsl"
#include "lib/math/divide.glsl"
#include "lib/math/sqrt.glsl"

vec2 kw_product(vec2 a, vec2 b) {
    precise vec2 product = vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
    return product;
}

// Smith's method, which never squares the divisor and so overflows only if the result does.
vec2 kw_ratio(vec2 a, vec2 b) {
    if (abs(b.x) < abs(b.y)) {
        a = vec2(a.y, -a.x);
        b = vec2(b.y, -b.x);
    }
    precise float slope = kw_divide(b.y, b.x);
    precise float divisor = b.x + b.y * slope;
    precise vec2 dividend = vec2(a.x + a.y * slope, a.y - a.x * slope);
    if (b.x == 0.0 && b.y == 0.0) {
        dividend = a;
        divisor = 0.0;
    }
    return vec2(kw_divide(dividend.x, divisor), kw_divide(dividend.y, divisor));
}

float kw_modulus(vec2 z) {
    // A power of two keeps the squares in range and changes no digit.
    float larger = max(abs(z.x), abs(z.y));
    float scale = larger > 1e18 ? exp2(-80.0) : larger < 1e-15 ? exp2(80.0) : 1.0;
    precise vec2 scaled = z * scale;
    precise float modulus = kw_divide(kw_sqrt(scaled.x * scaled.x + scaled.y * scaled.y), scale);
    return any(isinf(z)) ? KW_INFINITY : modulus;
}

// The root whose real part is not negative.
vec2 kw_complex_sqrt(vec2 z) {
    if (isinf(z.y)) return vec2(KW_INFINITY, z.y);
    precise float larger = kw_sqrt(0.5 * abs(z.x) + kw_modulus(0.5 * z));
    precise float smaller = larger == 0.0 ? 0.0 : kw_divide(abs(z.y), 2.0 * larger);
    vec2 root = z.x < 0.0 ? vec2(smaller, larger) : vec2(larger, smaller);
    return vec2(root.x, kw_copysign(root.y, z.y));
}

vec2 kw_complex_sign(vec2 z) {
    float modulus = kw_modulus(z);
    return modulus == 0.0 ? vec2(0.0) : vec2(kw_divide(z.x, modulus), kw_divide(z.y, modulus));
}
