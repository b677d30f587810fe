// Rounding to whole numbers, halves to the even one. Some drivers emulate it for doubles, and
// then lose the sign of zero.
#include "lib/math/bits.glsl"

float kw_round(float x) {
    precise float rounded = roundEven(x);
    return rounded;
}

// From 2^52 on every double is whole, so adding that much lets the hardware round.
double kw_round(double x) {
    const double whole = 4503599627370496.0lf;
    precise double rounded = abs(x) < whole ? (abs(x) + whole) - whole : x;
    return kw_copysign(rounded, x);
}

float kw_ceil(float x) {
    return ceil(x);
}

double kw_ceil(double x) {
    return kw_copysign(ceil(x), x);
}

float kw_trunc(float x) {
    return trunc(x);
}

double kw_trunc(double x) {
    return kw_copysign(trunc(x), x);
}
