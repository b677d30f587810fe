{# What codegen/emulation.py turns operators, conversions and built-in functions into calls of. #}
// GLSL's 64-bit types as two words each, which lie in a buffer as those types do.
struct KwInt64 { uvec2 words; };
struct KwUint64 { uvec2 words; };
struct KwDouble { uvec2 words; };

{% include "emulation/words.glsl" %}

{% include "emulation/binary64.glsl" %}

// Only integers turn into 64-bit integers unasked.
int kw64_integer(int x) { return x; }
uint kw64_integer(uint x) { return x; }

KwDouble kw64_KwDouble(float x) { return KwDouble(kw_binary64_of_float(x)); }
KwDouble kw64_KwDouble(bool x) { return KwDouble(uvec2(0u, 0x3ff00000u * uint(x))); }
KwDouble kw64_KwDouble(uint x) { return KwDouble(kw_binary64_of_integer(uvec2(x, 0u), false)); }
KwDouble kw64_KwDouble(int x) { return KwDouble(kw_binary64_of_integer(uvec2(x, x >> 31), x < 0)); }
KwDouble kw64_KwDouble(KwDouble x) { return x; }
float kw64_float(KwDouble x) { return kw_binary64_to_float(x.words); }
int kw64_int(KwDouble x) { return int(kw_binary64_to_integer(x.words).x); }
uint kw64_uint(KwDouble x) { return kw_binary64_to_integer(x.words).x; }
bool kw64_bool(KwDouble x) { return !kw_binary64_is_zero(x.words); }
KwDouble kw64_packDouble2x32(uvec2 words) { return KwDouble(words); }
KwUint64 kw64_packUint2x32(uvec2 words) { return KwUint64(words); }
KwInt64 kw64_packInt2x32(ivec2 words) { return KwInt64(uvec2(words)); }
uvec2 kw64_unpackDouble2x32(KwDouble x) { return x.words; }
uvec2 kw64_unpackUint2x32(KwUint64 x) { return x.words; }
ivec2 kw64_unpackInt2x32(KwInt64 x) { return ivec2(x.words); }

KwDouble kw64_negate(KwDouble x) { return KwDouble(x.words ^ uvec2(0u, KW_TOP_BIT)); }
{% for name in ("add", "multiply", "divide") %}
KwDouble kw64_{{ name }}(KwDouble a, KwDouble b) { return KwDouble(kw_binary64_{{ name }}(a.words, b.words)); }
{% endfor %}
KwDouble kw64_subtract(KwDouble a, KwDouble b) { return kw64_add(a, kw64_negate(b)); }
KwDouble kw64_abs(KwDouble x) { return KwDouble(kw_binary64_abs(x.words)); }
KwDouble kw64_sqrt(KwDouble x) { return KwDouble(kw_binary64_sqrt(x.words)); }
KwDouble kw64_trunc(KwDouble x) { return KwDouble(kw_binary64_whole(x.words, false)); }
KwDouble kw64_floor(KwDouble x) { return KwDouble(kw_binary64_whole(x.words, x.words.y >= KW_TOP_BIT)); }
KwDouble kw64_ceil(KwDouble x) { return KwDouble(kw_binary64_whole(x.words, x.words.y < KW_TOP_BIT)); }
KwDouble kw64_fract(KwDouble x) { return kw64_subtract(x, kw64_floor(x)); }
bool kw64_isnan(KwDouble x) { return kw_binary64_is_nan(x.words); }
bool kw64_isinf(KwDouble x) { return kw_binary64_abs(x.words) == KW_BINARY64_INFINITY; }

// It rounds twice, as GLSL allows.
KwDouble kw64_fma(KwDouble a, KwDouble b, KwDouble c) { return kw64_add(kw64_multiply(a, b), c); }

KwDouble kw64_mix(KwDouble a, KwDouble b, KwDouble t) {
    return kw64_fma(a, kw64_subtract(kw64_KwDouble(1.0), t), kw64_multiply(b, t));
}

bool kw64_less(KwDouble a, KwDouble b) {
    bool less = kw_words_less_signed(kw_binary64_rank(a.words), kw_binary64_rank(b.words));
    return all(bvec2(less, kw_binary64_ordered(a.words, b.words)));
}

bool kw64_equal(KwDouble a, KwDouble b) {
    bool equal_ranks = kw_binary64_rank(a.words) == kw_binary64_rank(b.words);
    return all(bvec2(equal_ranks, kw_binary64_ordered(a.words, b.words)));
}
{% for T, signed in (("KwInt64", true), ("KwUint64", false)) %}

bool kw64_is_negative({{ T }} x) { return {{ "x.words.y >= KW_TOP_BIT" if signed else "false" }}; }
{{ T }} kw64_abs({{ T }} x) { return {{ T }}(kw_words_negated_if(kw64_is_negative(x), x.words)); }

{{ T }} kw64_{{ T }}(bool x) { return {{ T }}(uvec2(x, 0u)); }
{{ T }} kw64_{{ T }}(uint x) { return {{ T }}(uvec2(x, 0u)); }
{{ T }} kw64_{{ T }}(int x) { return {{ T }}(uvec2(x, x >> 31)); }
{{ T }} kw64_{{ T }}(float x) { return {{ T }}(kw_binary64_to_integer(kw_binary64_of_float(x))); }
{{ T }} kw64_{{ T }}(KwDouble x) { return {{ T }}(kw_binary64_to_integer(x.words)); }
{{ T }} kw64_{{ T }}(KwInt64 x) { return {{ T }}(x.words); }
{{ T }} kw64_{{ T }}(KwUint64 x) { return {{ T }}(x.words); }
KwDouble kw64_KwDouble({{ T }} x) { return KwDouble(kw_binary64_of_integer(x.words, kw64_is_negative(x))); }
int kw64_int({{ T }} x) { return int(x.words.x); }
uint kw64_uint({{ T }} x) { return x.words.x; }
bool kw64_bool({{ T }} x) { return x.words != uvec2(0u); }

float kw64_float({{ T }} x) {
    uvec2 size = kw64_abs(x).words;
    int shift = max(kw_words_top(size) - 30, 0);
    uint power = uint(kw64_is_negative(x)) << 31 | uint(127 + shift) << 23;
    return float(kw_words_right_sticky(size, shift).x) * uintBitsToFloat(power);
}

{{ T }} kw64_negate({{ T }} x) { return {{ T }}(kw_words_negated_if(true, x.words)); }
{{ T }} kw64_not({{ T }} x) { return {{ T }}(~x.words); }
{% for name in ("add", "subtract", "multiply") %}
{{ T }} kw64_{{ name }}({{ T }} a, {{ T }} b) { return {{ T }}(kw_words_{{ name }}(a.words, b.words)); }
{% endfor %}
{% for name, sign in (("and", "&"), ("or", "|"), ("xor", "^")) %}
{{ T }} kw64_{{ name }}({{ T }} a, {{ T }} b) { return {{ T }}(a.words {{ sign }} b.words); }
{% endfor %}
bool kw64_less({{ T }} a, {{ T }} b) { return kw_words_less{{ "_signed" if signed }}(a.words, b.words); }
bool kw64_equal({{ T }} a, {{ T }} b) { return a.words == b.words; }
{{ T }} kw64_shift_left({{ T }} x, int count) { return {{ T }}(kw_words_left(x.words, count)); }

{{ T }} kw64_shift_right({{ T }} x, int count) {
    uvec2 ones = uvec2(0u - uint(kw64_is_negative(x)));
    return {{ T }}(kw_words_right(x.words ^ ones, count) ^ ones);
}

{{ T }} kw64_divide({{ T }} a, {{ T }} b) {
    uvec2 rest = kw64_abs(a).words, quotient = kw_words_divide(rest, kw64_abs(b).words);
    return {{ T }}(kw_words_negated_if(kw64_is_negative(a) != kw64_is_negative(b), quotient));
}

{{ T }} kw64_remainder({{ T }} a, {{ T }} b) { return kw64_subtract(a, kw64_multiply(kw64_divide(a, b), b)); }
{% endfor %}
{% for T in ("KwInt64", "KwUint64", "KwDouble") %}

bool kw64_not_equal({{ T }} a, {{ T }} b) { return !kw64_equal(a, b); }
bool kw64_less_equal({{ T }} a, {{ T }} b) { return any(bvec2(kw64_less(a, b), kw64_equal(a, b))); }
bool kw64_greater({{ T }} a, {{ T }} b) { return kw64_less(b, a); }
bool kw64_greater_equal({{ T }} a, {{ T }} b) { return kw64_less_equal(b, a); }
{{ T }} kw64_min({{ T }} a, {{ T }} b) { return {{ T }}(kw64_less(b, a) ? b.words : a.words); }
{{ T }} kw64_max({{ T }} a, {{ T }} b) { return {{ T }}(kw64_less(a, b) ? b.words : a.words); }
{{ T }} kw64_clamp({{ T }} x, {{ T }} low, {{ T }} high) { return kw64_min(kw64_max(x, low), high); }
{% endfor %}
