#include "lib/random.glsl"

// The block of four numbers that element i belongs to.
{{ "uvec4" if distribution == "bits" else "vec4" }} block_of(int i) {
    uvec4 bits = kw_philox(uvec4(i >> 2, 0u, load_stream(0), 0u), uvec2(load_seed(0), 0u));
{% if distribution == "bits" %}
    return bits;
{% else %}
    return kw_{{ distribution }}(bits);
{% endif %}
}

void main() {
{% if geometry.flat and geometry.items % 4 == 0 %}
    KW_EVERY(i, 4) store4_numbers(i, block_of(i));
{% else %}
    KW_EACH(i) store_numbers(i, block_of(i)[i & 3]);
{% endif %}
}
