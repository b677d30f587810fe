// IEEE 754 arithmetic on the two words of a double, rounded to the nearest and ties to even, with
// subnormals. It has no early returns: a compiler inlines every call, and branches make it slow.
//
// A finite value is `mantissa * 2^(exponent - 1075)`.

const uvec2 KW_BINARY64_INFINITY = uvec2(0u, 0x7ff00000u);
const uvec2 KW_BINARY64_NAN = uvec2(0u, 0x7ff80000u);

uvec2 kw_binary64_abs(uvec2 x) { return x & uvec2(~0u, ~KW_TOP_BIT); }
uvec2 kw_binary64_sign(uvec2 x) { return x & uvec2(0u, KW_TOP_BIT); }
bool kw_binary64_is_zero(uvec2 x) { return (x.x | x.y << 1) == 0u; }
bool kw_binary64_is_finite(uvec2 x) { return x.y << 1 < 0xffe00000u; }
bool kw_binary64_is_nan(uvec2 x) { return (x.y << 1 | uint(x.x != 0u)) > 0xffe00000u; }
int kw_binary64_exponent(uvec2 x) { return max(int(x.y >> 20 & 0x7ffu), 1); }

uvec2 kw_binary64_mantissa(uvec2 x) {
    return uvec2(x.x, x.y & 0xfffffu | min(x.y & 0x7ff00000u, 0x100000u));
}

// The mantissa with its highest 1 in bit 52, even if x is subnormal.
uvec2 kw_binary64_normalized(uvec2 x, out int exponent) {
    uvec2 mantissa = kw_binary64_mantissa(x);
    int shift = 52 - kw_words_top(mantissa);
    exponent = kw_binary64_exponent(x) - shift;
    return kw_words_left(mantissa, shift);
}

// The nearest double, for a mantissa below 2^63 and an exponent from -9. An inexact mantissa has
// its lowest bit set, and at least 55 bits.
uvec2 kw_binary64_rounded(uvec2 mantissa, int exponent) {
    int shift = min(62 - kw_words_top(mantissa), exponent + 9);
    int field = exponent + 9 - shift;
    uvec2 long_form = kw_words_left(mantissa, shift);
    uvec2 nudged = kw_words_add(long_form, uvec2(0x1ffu + (long_form.x >> 10 & 1u), 0u));
    // The mantissa's leading 1 adds itself to the exponent's field, as does a carry out of it.
    uvec2 bits = kw_words_right(nudged, 10) + uvec2(0u, field << 20);
    bits = field >= 2046 ? KW_BINARY64_INFINITY : bits;
    return mantissa == uvec2(0u) ? mantissa : bits;
}

// The same for any exponent.
uvec2 kw_binary64_underflowed(uvec2 mantissa, int exponent) {
    int shift = clamp(-9 - exponent, 0, 63);
    return kw_binary64_rounded(kw_words_right_sticky(mantissa, shift), max(exponent, -9));
}

uvec2 kw_binary64_add(uvec2 a, uvec2 b) {
    bool swapped = kw_words_less(kw_binary64_abs(a), kw_binary64_abs(b));
    bool opposed = (a.y ^ b.y) >= KW_TOP_BIT;
    uvec2 large = swapped ? b : a, small = a ^ b ^ large;
    int exponent = kw_binary64_exponent(large);
    int apart = min(exponent - kw_binary64_exponent(small), 63);
    uvec2 aligned = kw_words_right_sticky(kw_words_left(kw_binary64_mantissa(small), 9), apart);
    uvec2 mantissa = kw_words_add(kw_words_left(kw_binary64_mantissa(large), 9),
                                  kw_words_negated_if(opposed, aligned));
    bool cancels = (a ^ b) == uvec2(0u, KW_TOP_BIT);
    uvec2 sum = kw_binary64_rounded(mantissa, exponent - 9) | kw_binary64_sign(large);
    uvec2 finite = sum * uint(!cancels), special = cancels ? KW_BINARY64_NAN : large;
    return kw_binary64_is_finite(large) ? finite : special;
}

uvec2 kw_binary64_multiply(uvec2 a, uvec2 b) {
    int a_exponent, b_exponent;
    uvec2 x = kw_words_left(kw_binary64_normalized(a, a_exponent), 10);
    uvec2 y = kw_words_left(kw_binary64_normalized(b, b_exponent), 11);
    uvec2 low = kw_words_product(x.x, y.x);
    uvec2 first = kw_words_add(kw_words_product(x.x, y.y), uvec2(low.y, 0u));
    uvec2 second = kw_words_add(kw_words_product(x.y, y.x), uvec2(first.x, 0u));
    uvec2 high = kw_words_add(kw_words_product(x.y, y.y), uvec2(first.y, 0u));
    high = kw_words_add(high, uvec2(second.y, 0u)) | uvec2((low.x | second.x) != 0u, 0u);
    uvec2 product = kw_binary64_underflowed(high, a_exponent + b_exponent - 1032);

    bool undefined = any(bvec3(kw_binary64_is_nan(a), kw_binary64_is_nan(b), high == uvec2(0u)));
    uvec2 special = undefined ? KW_BINARY64_NAN : KW_BINARY64_INFINITY;
    bool finite = all(bvec2(kw_binary64_is_finite(a), kw_binary64_is_finite(b)));
    return (finite ? product : special) | kw_binary64_sign(a ^ b);
}

uvec2 kw_binary64_divide(uvec2 a, uvec2 b) {
    int a_exponent, b_exponent;
    uvec2 rest = kw_binary64_normalized(a, a_exponent);
    uvec2 divisor = kw_binary64_normalized(b, b_exponent);
    int raised = int(kw_words_less(rest, divisor));
    rest = kw_words_left(rest, raised);
    // Long division, 18 bits a round. A float guesses each digit, at most one too small, so the
    // remainder stays below twice the divisor: it is right even though its terms wrap around.
    float scale = 262144.0 / kw_words_estimate(divisor);
    uvec2 digits = uvec2(0u);
    for (int rounds = 0; rounds < 3; rounds++) {
        uvec2 digit = uvec2(uint(max(kw_words_estimate(rest) * scale - 0.5, 0.0)), 0u);
        rest = kw_words_subtract(kw_words_left(rest, 18), kw_words_multiply(digit, divisor));
        digits = kw_words_add(kw_words_left(digits, 18), digit);
    }
    uint short_by = uint(!kw_words_less(rest, divisor));
    digits = kw_words_left(kw_words_add(digits, uvec2(short_by, 0u)), 1);
    digits.x |= uint(rest != divisor * short_by);
    uvec2 quotient = kw_binary64_underflowed(digits, a_exponent - b_exponent - raised + 1020);

    bool vanishes = any(bvec2(kw_binary64_is_zero(a), !kw_binary64_is_finite(b)));
    bool explodes = any(bvec2(kw_binary64_is_zero(b), !kw_binary64_is_finite(a)));
    bool undefined = any(bvec3(kw_binary64_is_nan(a), kw_binary64_is_nan(b), vanishes && explodes));
    quotient = explodes ? KW_BINARY64_INFINITY : quotient * uint(!vanishes);
    return undefined ? KW_BINARY64_NAN : quotient | kw_binary64_sign(a ^ b);
}

uvec2 kw_binary64_sqrt(uvec2 x) {
    int exponent;
    uvec2 square = kw_binary64_normalized(x, exponent);
    square = kw_words_left(square, (exponent - 1075) & 1);
    // Two of Newton's steps on the exact remainder add 14 bits each, and end within 1 of the root.
    uvec2 root = uvec2(uint(sqrt(kw_words_estimate(square))), 0u);
    uvec2 rest = kw_words_subtract(square, kw_words_multiply(root, root));
    for (int rounds = 0; rounds < 2; rounds++) {
        bool over = rest.y >= KW_TOP_BIT;
        float ratio = kw_words_estimate(kw_words_negated_if(over, rest)) / kw_words_estimate(root);
        uvec2 change = kw_words_negated_if(over, uvec2(uint(ratio * 8192.0 + 0.5), 0u));
        root = kw_words_add(kw_words_left(root, 14), change);
        square = kw_words_left(square, 28);
        rest = kw_words_subtract(square, kw_words_multiply(root, root));
    }
    root = kw_words_left(kw_words_subtract(root, uvec2(rest.y >> 31, 0u)), 1);
    root.x |= uint(rest != uvec2(0u));
    root = kw_binary64_rounded(root, ((exponent - 1075) >> 1) + 1046);
    root = x.y >= KW_TOP_BIT ? KW_BINARY64_NAN : kw_binary64_is_finite(x) ? root : x;
    return kw_binary64_is_zero(x) ? x : root;
}

// A number in two's complement that orders as x does, if that is not NaN. Both zeros give 0.
uvec2 kw_binary64_rank(uvec2 x) {
    return kw_words_negated_if(x.y >= KW_TOP_BIT, kw_binary64_abs(x));
}

bool kw_binary64_ordered(uvec2 a, uvec2 b) {
    return !any(bvec2(kw_binary64_is_nan(a), kw_binary64_is_nan(b)));
}

// The next whole number towards zero, or `away` from it.
uvec2 kw_binary64_whole(uvec2 x, bool away) {
    int fraction_bits = 1075 - kw_binary64_exponent(x);
    uvec2 kept = kw_words_left(uvec2(~0u), clamp(fraction_bits, 0, 52));
    uvec2 whole = kw_words_add(x, ~kept * uint(away)) & kept;
    uint one = 0x3ff00000u * uint(away) * uint(!kw_binary64_is_zero(x));
    uvec2 below_one = kw_binary64_sign(x) | uvec2(0u, one);
    return fraction_bits > 52 ? below_one : whole;
}

uvec2 kw_binary64_of_float(float x) {
    uint bits = floatBitsToUint(x), field = bits >> 23 & 0xffu;
    uint mantissa = bits & 0x7fffffu | min(field, 1u) << 23;
    int shift = 23 - findMSB(mantissa);
    uint fraction = mantissa << shift & 0x7fffffu;
    int exponent = (max(int(field), 1) - shift + 896) * int(mantissa != 0u);
    exponent = field == 0xffu ? 0x7ff : exponent;
    return uvec2(fraction << 29, bits & KW_TOP_BIT | uint(exponent) << 20 | fraction >> 3);
}

float kw_binary64_to_float(uvec2 x) {
    int field = kw_binary64_exponent(x) - 897;
    uint long_form = kw_words_right_sticky(kw_binary64_mantissa(x), 22 + clamp(-field, 0, 41)).x;
    uint mantissa = (long_form + 0x3fu + (long_form >> 7 & 1u)) >> 7;
    uint bits = min(mantissa + (uint(clamp(field, 0, 255)) << 23), 0x7f800000u);
    return uintBitsToFloat(bits | x.y & KW_TOP_BIT | uint(kw_binary64_is_nan(x)) << 22);
}

uvec2 kw_binary64_of_integer(uvec2 x, bool negative) {
    uvec2 size = kw_words_negated_if(negative, x);
    int shift = int(size.y >> 31);
    uvec2 bits = kw_binary64_rounded(kw_words_right_sticky(size, shift), 1075 + shift);
    return bits | uvec2(0u, uint(negative) << 31);
}

// Towards zero, in two's complement.
uvec2 kw_binary64_to_integer(uvec2 x) {
    int power = clamp(kw_binary64_exponent(x) - 1075, -63, 63);
    uvec2 size = kw_words_left(kw_binary64_mantissa(x), max(power, 0));
    return kw_words_negated_if(x.y >= KW_TOP_BIT, kw_words_right(size, max(-power, 0)));
}
