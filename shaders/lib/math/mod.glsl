// NumPy's floor_divide and mod for floats: the quotient rounds down, and the remainder has the sign
// of the divisor.
#include "lib/math/divide.glsl"
#include "lib/math/fmod.glsl"

float kw_mod(float a, float b) {
    precise float rest = kw_fmod(a, b);
    if (rest != 0.0 && (rest < 0.0) != (b < 0.0)) rest += b;
    return kw_copysign(rest, b);
}

double kw_mod(double a, double b) {
    precise double rest = kw_fmod(a, b);
    if (rest != 0.0 && (rest < 0.0) != (b < 0.0)) rest += b;
    return kw_copysign(rest, b);
}

// floor(a / b) would be one too large where the quotient rounds up to a whole number, as 1 / 0.1
// does. Without its remainder, the dividend is a multiple of the divisor but for rounding.
float kw_floor_divide(float a, float b) {
    precise float rest = kw_fmod(a, b);
    precise float quotient = kw_divide(b == 0.0 ? a : a - rest, b);
    if (abs(rest) > 0.0 && (rest < 0.0) != (b < 0.0)) quotient -= 1.0;
    precise float whole = floor(quotient);
    if (quotient - whole > 0.5) whole += 1.0;
    return kw_copysign(whole, kw_copysign(1.0, a) * b);
}

double kw_floor_divide(double a, double b) {
    precise double rest = kw_fmod(a, b);
    precise double quotient = kw_divide(b == 0.0 ? a : a - rest, b);
    if (abs(rest) > 0.0 && (rest < 0.0) != (b < 0.0)) quotient -= 1.0;
    precise double whole = floor(quotient);
    if (quotient - whole > 0.5) whole += 1.0;
    return kw_copysign(whole, kw_copysign(1.0lf, a) * b);
}
