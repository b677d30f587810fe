// Powers, with C's special cases. exp2(y * log2(x)) in floats loses two digits when the result is
// large and misses 3^3 = 27. So values here are pairs: a head of 12 bits, whose products with other
// heads are exact, and a small tail. That makes about 34 bits, with no doubles.
#include "lib/math/log.glsl"
#include "lib/math/split.glsl"

// large + middle + small as a pair, where each may be far smaller than the one before.
vec2 kw_pair(float large, float middle, float small) {
    precise float sum = (large + middle) + small;
    float head = kw_head(sum);
    precise float tail = ((large - head) + middle) + small;
    return vec2(head, tail);
}

// The product of two pairs: that of the heads, and all the rest.
vec2 kw_pair_product(vec2 a, vec2 b) {
    precise vec2 product = vec2(a.x * b.x, fma(a.x, b.y, a.y * (b.x + b.y)));
    return product;
}

// log2 of a positive, finite x, from log(1 + f) = 2 atanh(f / (2 + f)).
vec2 kw_pair_log2(float x) {
    int exponent;
    precise float f = kw_split_mantissa(x, exponent) - 1.0;
    // That quotient's atanh is atanh(s) + atanh(t), where s is its head and atanh(t) is all but t.
    precise float quotient = f / (2.0 + f);
    float s = kw_head(quotient), f_head = kw_head(f);
    precise float missed = fma(-s, f - f_head, fma(-s, f_head, fma(-2.0, s, f)));
    precise float t = missed / fma(-s, f, 2.0 + f);

    // Three times the series of atanh, 3 s + s^3 + ..., starts with terms that are exact.
    precise float z = s * s;
    float z_head = kw_head(z);
    precise float series = fma(fma(fma(3.0 / 11.0, z, 3.0 / 9.0), z, 3.0 / 7.0), z, 0.6);
    precise float first = 3.0 * s, second = z_head * s;
    precise float rest = fma(fma(series, z * z, z - z_head), s, 3.0 * t);
    // Times 2 / (3 log(2)).
    vec2 part = kw_pair_product(kw_pair(first, second, rest), vec2(0.9619140625, -1.17368574e-4));
    return kw_pair(float(exponent), part.x, part.y);
}

// 2^(x.x + x.y), for up to 200 either way.
float kw_pair_exp2(vec2 x) {
    precise float rounded = (x.x + x.y) + KW_ROUNDER;
    precise float fraction = x.x - (rounded - KW_ROUNDER);
    // Times log(2), for a minimax fit of e^w.
    vec2 part = kw_pair_product(kw_pair(fraction, x.y, 0.0), vec2(0.693115234375, 3.19461849e-5));
    precise float w = part.x + part.y;
    precise float series = fma(fma(1.98996284e-4, w, 1.39339207e-3), w, 8.33329806e-3);
    series = fma(fma(fma(series, w, 0.0416664625), w, 0.166666667), w, 0.5);
    precise float sum = 1.0 + part.x;
    precise float lost = (1.0 - sum) + part.x;
    precise float mantissa = sum + fma(series, w * w, lost + part.y);

    // In two factors, because the whole power of two may not be a float.
    int whole = floatBitsToInt(rounded) - floatBitsToInt(KW_ROUNDER);
    vec2 factors = intBitsToFloat((ivec2(whole, whole + 1) >> 1) + 127 << 23);
    precise float power = (mantissa * factors.x) * factors.y;
    return power;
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

    vec2 logarithm = kw_pair_log2(base);
    precise vec2 exponent = vec2(kw_head(y), y - kw_head(y));
    float power = kw_pair_exp2(kw_pair_product(exponent, logarithm));
    if (extreme || abs(y * logarithm.x) > 190.0) {
        power = (base < 1.0) == (y < 0.0) ? KW_INFINITY : 0.0;
    }
    bool odd = whole && 0.5 * y != floor(0.5 * y);
    return odd ? kw_copysign(power, x) : power;
}
