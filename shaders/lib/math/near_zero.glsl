// Functions that keep the digits of a small argument, which a sum with 1 would lose.
#include "lib/math/bits.glsl"
#include "lib/math/divide.glsl"
#include "lib/math/exp.glsl"
#include "lib/math/log.glsl"

// log(u) / (u - 1) changes slowly, so it hardly matters that u is 1 + x rounded.
float kw_log1p(float x) {
    precise float u = 1.0 + x;
    precise float logarithm = kw_log(u);
    precise float corrected = logarithm * kw_divide(x, u - 1.0);
    return u == 1.0 ? x : abs(x) < 1.0 ? corrected : logarithm;
}

float kw_expm1(float x) {
    precise float near = fma(fma(1.0 / 5040.0, x, 1.0 / 720.0), x, 1.0 / 120.0);
    near = fma(fma(fma(near, x, 1.0 / 24.0), x, 1.0 / 6.0), x, 0.5);
    near = fma(near, x * x, x);
    precise float far = kw_exp(x) - 1.0;
    return kw_copysign(abs(x) < 0.35 ? near : far, x);
}

// Taylor's series near zero, and beyond it formula 7.1.26 of Abramowitz and Stegun.
float kw_erf(float x) {
    precise float z = x * x;
    precise float near = fma(fma(-1.0 / 1320.0, z, 1.0 / 216.0), z, -1.0 / 42.0);
    near = fma(fma(fma(near, z, 0.1), z, -1.0 / 3.0), z, 1.0) * (1.12837917 * x);
    precise float t = 1.0 / fma(0.3275911, abs(x), 1.0);
    precise float tail = fma(fma(1.061405429, t, -1.453152027), t, 1.421413741);
    tail = fma(fma(tail, t, -0.284496736), t, 0.254829592) * t;
    precise float far = 1.0 - tail * kw_exp(-z);
    return kw_copysign(z < 0.25 ? near : far, x);
}
