// Combines each value with the total at its position, atomically.
{% if native %}
#extension GL_NV_shader_atomic_float : require
{% endif %}
{% if crowds %}
#include "array/crowds.glsl"
{% endif %}
{% if kind == "float32" %}

void combine(int at, float value) {
{% if native %}
    atomicAdd(totals[at], value);
{% else %}
    // A swap fails only because another thread's succeeded, so nobody waits on anybody.
    uint seen = totals[at], expected;
    do {
        expected = seen;
{% if op == "add" %}
        uint wanted = floatBitsToUint(uintBitsToFloat(expected) + value);
{% else %}
        uint wanted = floatBitsToUint(kw_{{ op }}(uintBitsToFloat(expected), value));
        if (wanted == expected) break;
{% endif %}
        seen = atomicCompSwap(totals[at], expected, wanted);
    } while (seen != expected);
{% endif %}
}
{% endif %}

void main() {
    KW_EACH(i) {
        int at = load_positions(i);
        {{ type }} value = load_values(i);
{% if crowds %}
        // A value at a crowded position is added later, at a scale that its peak sets.
        int row = crowded_row(at, value);
        uint size = floatBitsToUint(value) & 0x7fffffffu;
        if (row == 0) combine(at, value);
        else if (crowds[row + PEAK] < size) atomicMax(crowds[row + PEAK], size);
{% elif kind == "float32" %}
        combine(at, value);
{% elif kind in ("int64", "uint64") %}
        // Whoever makes the low word wrap around adds the carry.
        uvec2 words = uvec2(uint(value), uint(value >> 32));
        uint before = atomicAdd(totals[2 * at], words.x);
        atomicAdd(totals[2 * at + 1], words.y + uint(before + words.x < before));
{% else %}
{% if op != "add" %}
        // Totals move only one way, so a stale read cannot skip a value that matters.
        if ({{ op }}(totals[at], value) == totals[at]) continue;
{% endif %}
        atomic{{ op | capitalize }}(totals[at], value);
{% endif %}
    }
}
