// Hyperbolic functions. Near zero the exponentials cancel, so minimax polynomials stand in there.
#include "lib/math/exp.glsl"

float kw_sinh(float x) {
    precise float z = x * x;
    precise float near = fma(fma(fma(2.0377406e-4, z, 8.3302114e-3), z, 0.166667182), z * x, x);
    precise float rising = kw_scaled_exp(abs(x), 0.5);
    precise float far = rising - 0.25 / rising;
    return kw_copysign(z < 1.0 ? near : far, x);
}

float kw_cosh(float x) {
    precise float rising = kw_scaled_exp(abs(x), 0.5);
    precise float result = rising + 0.25 / rising;
    return result;
}

float kw_tanh(float x) {
    precise float z = x * x;
    precise float near = fma(fma(-5.90523116e-3, z, 0.0208048823), z, -0.0537865488);
    near = fma(fma(fma(near, z, 0.133319568), z, -0.333332992), z * x, x);
    precise float far = 1.0 - 2.0 / (kw_exp(2.0 * abs(x)) + 1.0);
    return kw_copysign(z < 0.36 ? near : far, x);
}
