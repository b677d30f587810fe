// Integer sums or maxima at a few positions. A workgroup gathers its values in shared memory, where
// atomics that meet cost little, and then hands on one total for each position.
{% set is_wide = kind in ("int64", "uint64") %}
{% set start = "int(0x80000000)" if op == "max" and kind == "int32" else 0 %}
#define Word {{ "int" if kind == "int32" else "uint" }}

shared Word tally[{{ room }}];

{% macro combine(array, at, value) %}
{% if is_wide %}
    // Whoever makes the low word wrap around adds the carry.
    uint before = atomicAdd({{ array }}[2 * {{ at }}], {{ value }}.x);
    uint high = {{ value }}.y + uint(before + {{ value }}.x < before);
    if (high != 0u) atomicAdd({{ array }}[2 * {{ at }} + 1], high);
{% elif op == "max" %}
    // Totals only grow, so a stale read cannot skip a value that matters.
    if ({{ value }} > {{ array }}[{{ at }}]) atomicMax({{ array }}[{{ at }}], {{ value }});
{% else %}
    atomicAdd({{ array }}[{{ at }}], {{ value }});
{% endif %}
{% endmacro %}
void gather(int at, {{ type }} value) {
{% if is_wide %}
    uvec2 words = uvec2(uint(value), uint(value >> 32));
{% endif %}
{{ combine("tally", "at", "words" if is_wide else "value") -}}
}

void hand_on(int at) {
{% if is_wide %}
    uvec2 total = uvec2(tally[2 * at], tally[2 * at + 1]);
    if (total == uvec2(0u)) return;
{% else %}
    Word total = tally[at];
    if (total == Word({{ start }})) return;
{% endif %}
{{ combine("totals", "at", "total") -}}
}

void main() {
    for (int at = int(kw_local); at < {{ room }}; at += KW_THREADS) tally[at] = Word({{ start }});
    barrier();
    int first = int(min(kw_group * uint(KW_THREADS * KW_ITEMS), uint(count)));
    int end = first + min(KW_THREADS * KW_ITEMS, count - first);
    int own = first + int(kw_local);
    // Drivers move no load above an atomic, so a batch of loads comes first.
    for (; end - own > 3 * KW_THREADS; own += 4 * KW_THREADS) {
{% for k in range(4) %}
        int at{{ k }} = load_positions(own + {{ k }} * KW_THREADS);
        {{ type }} value{{ k }} = load_values(own + {{ k }} * KW_THREADS);
{% endfor %}
{% for k in range(4) %}
        gather(at{{ k }}, value{{ k }});
{% endfor %}
    }
    for (; end - own > 0; own += KW_THREADS) gather(load_positions(own), load_values(own));
    barrier();
    for (int at = int(kw_local); at < places; at += KW_THREADS) hand_on(at);
}
