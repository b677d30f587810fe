// Unsigned arithmetic on two words, the low one first. It wraps at 2^64.

const uint KW_TOP_BIT = 0x80000000u;

uvec2 kw_words_add(uvec2 a, uvec2 b) {
    uint low = a.x + b.x;
    return uvec2(low, a.y + b.y + uint(low < a.x));
}

uvec2 kw_words_subtract(uvec2 a, uvec2 b) {
    return uvec2(a.x - b.x, a.y - b.y - uint(a.x < b.x));
}

uvec2 kw_words_negated_if(bool negative, uvec2 a) {
    uvec2 ones = uvec2(0u - uint(negative));
    return kw_words_subtract(a ^ ones, ones);
}

// The whole product of two words.
uvec2 kw_words_product(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return uvec2(low, high);
}

uvec2 kw_words_multiply(uvec2 a, uvec2 b) {
    return kw_words_product(a.x, b.x) + uvec2(0u, a.x * b.y + a.y * b.x);
}

bool kw_words_less(uvec2 a, uvec2 b) {
    return bool(uint(a.y < b.y) | uint(a.y == b.y) & uint(a.x < b.x));
}

// The same in two's complement.
bool kw_words_less_signed(uvec2 a, uvec2 b) {
    return kw_words_less(a ^ uvec2(0u, KW_TOP_BIT), b ^ uvec2(0u, KW_TOP_BIT));
}

// Shifts by 0 to 63.
uvec2 kw_words_left(uvec2 a, int count) {
    int part = count & 31;
    uint low = a.x << part, high = a.y << part | a.x >> 1 >> (31 - part);
    return uvec2(count < 32 ? low : 0u, count < 32 ? high : low);
}

uvec2 kw_words_right(uvec2 a, int count) {
    int part = count & 31;
    uint high = a.y >> part, low = a.x >> part | a.y << 1 << (31 - part);
    return uvec2(count < 32 ? low : high, count < 32 ? high : 0u);
}

// A shift that sets the lowest bit if any 1 falls off, which is all that rounding needs to know.
uvec2 kw_words_right_sticky(uvec2 a, int count) {
    uvec2 kept = kw_words_right(a, count);
    return kept | uvec2(kw_words_left(kept, count) != a, 0u);
}

// The place of the highest 1, or -1.
int kw_words_top(uvec2 a) {
    int high = findMSB(a.y), low = findMSB(a.x);
    return high < 0 ? low : high + 32;
}

// Within 2^-23 of the value.
float kw_words_estimate(uvec2 a) {
    return float(a.y) * 4294967296.0 + float(a.x);
}

// The quotient; `a` becomes the remainder. Each round takes off a float's guess at the quotient,
// which is made a little too small, and is right to 19 bits.
uvec2 kw_words_divide(inout uvec2 a, uvec2 b) {
    float reciprocal = 0.999999 / kw_words_estimate(b);
    uvec2 quotient = uvec2(0u);
    for (int rounds = 0; rounds < 4; rounds++) {
        precise float guess = kw_words_estimate(a) * reciprocal;
        uint high = uint(guess * (1.0 / 4294967296.0));
        precise float low = guess - float(high) * 4294967296.0;
        uvec2 digits = uvec2(uint(low), high);
        quotient = kw_words_add(quotient, digits);
        a = kw_words_subtract(a, kw_words_multiply(digits, b));
    }
    uint short_by = uint(!kw_words_less(a, b));
    a = kw_words_subtract(a, b * short_by);
    return kw_words_add(quotient, uvec2(short_by, 0u));
}
