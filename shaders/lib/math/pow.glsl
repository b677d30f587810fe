// Powers, with C's special cases. exp2(y * log2(x)) in floats loses two digits when the result is
// large and misses 3^3 = 27, so the general case works in doubles.
#include "lib/math/log.glsl"

// log2 of a positive, finite x, to 1e-11, from the series of atanh.
double kw_wide_log2(float x) {
    int exponent;
    float mantissa = kw_split_mantissa(x, exponent);
    // One Newton step on a float's reciprocal is much cheaper than a division of doubles.
    precise double reciprocal = double(1.0 / (mantissa + 1.0));
    reciprocal *= fma(-(double(mantissa) + 1.0lf), reciprocal, 2.0lf);
    precise double s = (double(mantissa) - 1.0lf) * reciprocal;
    precise double z = s * s;
    precise double series = fma(fma(1.0lf / 13.0lf, z, 1.0lf / 11.0lf), z, 1.0lf / 9.0lf);
    series = fma(fma(fma(series, z, 1.0lf / 7.0lf), z, 0.2lf), z, 1.0lf / 3.0lf);
    series = fma(fma(series, z, 1.0lf) * s, 2.8853900817779268lf, double(exponent));
    return series;
}

// 2^x, to 2e-9 before it is rounded to a float.
float kw_wide_exp2(double x) {
    precise double bounded = clamp(x, -200.0lf, 200.0lf);
    int whole = int(bounded + 200.5lf) - 200;
    precise double f = bounded - double(whole);
    precise double series = fma(fma(1.53533606e-4lf, f, 1.33988749e-3lf), f, 9.61843737e-3lf);
    series = fma(fma(fma(series, f, 0.0555033247lf), f, 0.240226479lf), f, 0.693147203lf);
    precise float result = float(fma(series, f, 1.0lf) * kw_power_of_two(whole));
    return result;
}

float kw_pow(float x, float y) {
    precise float square = x * x;
    if (y == 2.0) return square;
    precise float cube = square * x;
    if (y == 3.0) return cube;

    float base = abs(x);
    if (y == 0.0 || x == 1.0 || (base == 1.0 && isinf(y))) return 1.0;
    if (isnan(x) || isnan(y)) return KW_NAN;
    bool extreme = base == 0.0 || isinf(base);
    bool whole = y == floor(y);
    if (x < 0.0 && !whole && !extreme) return KW_NAN;

    precise float power = kw_wide_exp2(double(y) * kw_wide_log2(base));
    if (extreme) power = (base == 0.0) == (y < 0.0) ? KW_INFINITY : 0.0;
    bool odd = whole && 0.5 * y != floor(0.5 * y);
    return odd ? kw_copysign(power, x) : power;
}
