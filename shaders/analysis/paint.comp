// Gives each element the label at its root.
#include "analysis/runs.glsl"

int label_at(int i, uint filled_bits, uint start_bits) {
    if ((filled_bits >> (i & 31) & 1u) == 0u) return 0;
    int above = parents[piece_at(i, start_bits)];
    return ~(above >= 0 ? parents[above] : above);
}

void main() {
{% if wide %}
    KW_EVERY(i, 4) {
        uint filled_bits = filled[i >> 5], start_bits = starts[i >> 5];
        ivec4 found;
{% for lane in range(4) %}
        found[{{ lane }}] = label_at(i + {{ lane }}, filled_bits, start_bits);
{% endfor %}
        store4_labels(i, found);
    }
{% else %}
    KW_EACH(i) store_labels(i, label_at(i, filled[i >> 5], starts[i >> 5]));
{% endif %}
}
