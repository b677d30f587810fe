// Inverse trigonometric functions, all from one minimax fit of the arctangent on 0 to 1.
// llvmpipe's own asin is off by 3e-4.
#include "lib/math/bits.glsl"
#include "lib/math/divide.glsl"
#include "lib/math/sqrt.glsl"

float kw_atan2(float y, float x) {
    float rise = abs(y), run = abs(x);
    precise float slope = kw_divide(min(rise, run), max(rise, run));
    // Two zeros and two infinities have an angle too.
    if (rise == run) slope = rise == 0.0 ? 0.0 : 1.0;
    precise float z = slope * slope;
    precise float angle = fma(fma(2.97454319e-3, z, -0.0165809974), z, 0.0435532404);
    angle = fma(fma(fma(angle, z, -0.0758055329), z, 0.106789289), z, -0.142142063);
    angle = fma(fma(angle, z, 0.199941369), z, -0.33333167);
    angle = fma(angle, z * slope, slope);
    if (rise > run) angle = 0.5 * KW_PI - angle;
    if (kw_signbit(x)) angle = KW_PI - angle;
    return isnan(x) || isnan(y) ? KW_NAN : kw_copysign(angle, y);
}

float kw_atan(float x) {
    return kw_atan2(x, 1.0);
}

// The other leg of a right triangle whose hypotenuse is 1. The factors keep the digits near 1.
float kw_other_leg(float leg) {
    precise float square = (1.0 - leg) * (1.0 + leg);
    return kw_sqrt(square);
}

float kw_asin(float x) {
    return kw_atan2(x, kw_other_leg(x));
}

float kw_acos(float x) {
    return kw_atan2(kw_other_leg(x), x);
}
