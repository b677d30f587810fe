// One bit for each element: whether it is foreground, and whether it differs from the one before.
// A thread looks at four elements, so that loads stay side by side, and eight make a word.
shared uint nibbles[KW_THREADS];

uint bits_of(bvec4 flags) {
    uvec4 bits = uvec4(flags) << uvec4(0, 1, 2, 3);
    return bits.x | bits.y | bits.z | bits.w;
}

void main() {
    int i = int(kw_thread) * 4;
    uint found = 0u;
    if (kw_thread < uint(size + 3) / 4u) {
{% if quads %}
        {{ quads }} values = load4_x(i);
{% for lane in range(4) %}
        {{ type }} value{{ lane }} = values[{{ lane }}];
{% endfor %}
{% else %}
{% for lane in range(4) %}
        {{ type }} value{{ lane }} = load_x(min(i + {{ lane }}, size - 1));
{% endfor %}
{% endif %}
        const {{ type }} none = {{ type }}(0);
        found = bits_of(bvec4(value0 != none, value1 != none, value2 != none, value3 != none));
        found &= (1u << min(size - i, 4)) - 1u;
{% if not mask %}
        bool first = value0 != load_x(max(i - 1, 0));
        found |= bits_of(bvec4(first, value1 != value0, value2 != value1, value3 != value2)) << 4;
{% endif %}
    }
    nibbles[kw_local] = found;
    barrier();

    uint word = kw_group * uint(KW_THREADS / 8) + kw_local;
    if (kw_local >= uint(KW_THREADS / 8) || word >= uint(words)) return;
    uvec2 bits = uvec2(0u);
    for (uint part = 0u; part < 8u; part++) {
        uint both = nibbles[8u * kw_local + part];
        bits |= uvec2(both & 15u, both >> 4) << (4u * part);
    }
    filled[word] = bits.x;
    changes[word] = bits.y;
}
