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

void accumulate(int at, {{ type }} value) {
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
    uint high = words.y + uint(before + words.x < before);
    if (high != 0u) atomicAdd(totals[2 * at + 1], high);
{% else %}
{% if op != "add" and reads_first %}
    // Totals move only one way, so a stale read cannot skip a value that matters.
    if ({{ op }}(totals[at], value) == totals[at]) return;
{% endif %}
    atomic{{ op | capitalize }}(totals[at], value);
{% endif %}
}

void main() {
{% if not sweeps %}
    KW_EACH(i) accumulate(load_positions(i), load_values(i));
{% else %}
    // The groups go through the values once for each window of the totals. Drivers move no load
    // above an atomic, so a thread's loads come first.
    uint first = kw_group % uint(sweep_groups) * uint(4 * KW_THREADS) + kw_local;
    uint low = kw_group / uint(sweep_groups) * uint(window);
    uvec4 i = first + uvec4(0, 1, 2, 3) * uint(KW_THREADS);
{% for k in range(4) %}
    int at{{ k }} = load_positions(int(min(i[{{ k }}], uint(count - 1))));
    {{ type }} value{{ k }} = load_values(int(min(i[{{ k }}], uint(count - 1))));
{% endfor %}
{% for k in range(4) %}
    if (i[{{ k }}] < uint(count) && uint(at{{ k }}) - low < uint(window)) accumulate(at{{ k }}, value{{ k }});
{% endfor %}
{% endif %}
}
