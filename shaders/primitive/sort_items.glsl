// What a sorting network moves: an ITEM of one to three words, the least significant first. It is a
// key that gives the value back, and if the sort is `ordered`, the value's position below that.
//
// Floats that tie without being the same, the zeros and NaNs, must keep their order. Their keys hold
// their index in the line, which takes 22 bits at most, and a NaN is loaded again from there.
{% set long = type in ("double", "int64_t", "uint64_t") %}
{% set floats = type in ("float", "double") %}
#define VALUE {{ type }}
#define KEY {{ "uvec2" if long else "uint" }}
#define ITEM {{ ["uint", "uvec2", "uvec3"][words - 1] }}
#define SIGN 0x80000000u

// A value's bits, with some flipped for its type and the direction, and back.
{% if type == "double" %}
KEY bits_of(VALUE value) { return unpackDouble2x32(value) ^ uvec2(0u, high_flips); }
VALUE from_bits(KEY bits) { return packDouble2x32(bits ^ uvec2(0u, high_flips)); }
{% elif long %}
KEY bits_of(VALUE value) { return uvec2(uint(value), uint(value >> 32)) ^ uvec2(low_flips, high_flips); }
VALUE from_bits(KEY bits) {
    return VALUE(uint64_t(bits.y ^ high_flips) << 32 | uint64_t(bits.x ^ low_flips));
}
{% elif floats %}
KEY bits_of(VALUE value) { return floatBitsToUint(value) ^ high_flips; }
VALUE from_bits(KEY bits) { return uintBitsToFloat(bits ^ high_flips); }
{% else %}
KEY bits_of(VALUE value) { return uint(value) ^ high_flips; }
VALUE from_bits(KEY bits) { return VALUE(bits ^ high_flips); }
{% endif %}

{% if type == "double" %}
KEY key_of(VALUE value, uint index) { return kw_placed_key(bits_of(value), index); }

VALUE value_of(KEY key, int line_start) {
    if (key.y > 0xfff00000u) return load_x(line_start + int(key.x));
    return from_bits(kw_placed_bits(key));
}
{% elif floats %}
#define INFINITE 0x7f800000u

KEY key_of(VALUE value, uint index) {
    uint bits = bits_of(value), size = bits & ~SIGN;
    uint key = bits < SIGN ? bits + SIGN : INFINITE - size;
    key = size == 0u ? INFINITE + 2u * index + (bits >> 31) : key;
    return size > INFINITE ? SIGN + INFINITE + 1u + index : key;
}

VALUE value_of(KEY key, int line_start) {
    if (key > SIGN + INFINITE) return load_x(line_start + int(key - SIGN - INFINITE - 1u));
    return from_bits(key >= SIGN ? key - SIGN : key >= INFINITE ? key << 31 : SIGN + INFINITE - key);
}
{% else %}
KEY key_of(VALUE value, uint index) { return bits_of(value); }
VALUE value_of(KEY key, int line_start) { return from_bits(key); }
{% endif %}

void put_in_order(inout ITEM low, inout ITEM high) {
{% if words == 1 %}
    ITEM least = min(low, high);
    high = max(low, high);
{% else %}
    bool swap = high.x < low.x;
{% for word in "yz"[:words - 1] %}
    swap = high.{{ word }} < low.{{ word }} || (high.{{ word }} == low.{{ word }} && swap);
{% endfor %}
    ITEM least = swap ? high : low;
    high = swap ? low : high;
{% endif %}
    low = least;
}
