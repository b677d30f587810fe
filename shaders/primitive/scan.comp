// One pass of the portable scan. Each thread takes a run of one line. The pass gives either each
// tile's total, or the scan within each tile after its `carry`: the total of the tiles before it.
{% include "primitive/operation.glsl" %}
{% if together %}
#include "lib/workgroup.glsl"
{% endif %}

// Move past one element, and give its result.
{{ result }} advance(inout State state, State value) {
    State before = state;
    state = combine(state, value);
    return {{ result }}({{ "before" if exclusive else "state" }});
}

{% macro walk(store) %}
    {
        int at = first;
        int left = count;
{% if wide %}
        for (; left >= 4; left -= 4, at += 4) {
            {{ wide }} four = load4_x(at);
{% for lane in "xyzw" %}
            {{ result }} {{ lane }}_result = advance(state, State(four.{{ lane }}));
{% endfor %}
{% if store %}
            store4_result(at, {{ wide_result }}(x_result, y_result, z_result, w_result));
{% endif %}
        }
{% elif batch > 1 %}
        // Drivers move no load above a store, so a batch of loads comes first.
        for (; left >= {{ batch }}; left -= {{ batch }}, at += {{ batch }} * inner) {
{% for k in range(batch) %}
            State next{{ k }} = State(load_x(at + {{ k }} * inner));
{% endfor %}
{% for k in range(batch) %}
{% if store %}
            store_result(at + {{ k }} * inner, advance(state, next{{ k }}));
{% else %}
            advance(state, next{{ k }});
{% endif %}
{% endfor %}
        }
{% endif %}
        for (; left > 0; left--, at += inner) {
{% if store %}
            store_result(at, advance(state, State(load_x(at))));
{% else %}
            advance(state, State(load_x(at)));
{% endif %}
        }
    }
{% endmacro %}
void main() {
    // A tile is a workgroup's runs{{ "" if together else ", or as here one thread's" }}.
    uint number = {{ "kw_group" if together else "kw_thread" }};
    if (number >= uint(results)) return;
    uint row = number / uint(inner) / uint(tiles);
    int index = int(number / uint(inner) % uint(tiles)) * tile_length;
{% if together %}
    index += min(int(kw_local) * KW_ITEMS, line_length - index);
{% endif %}
    int first = (int(row) * line_length + index) * inner + int(number % uint(inner));
    int count = min(KW_ITEMS, line_length - index);

    State state = IDENTITY;
{% if together or totals %}
{{ walk(false) -}}
{% endif %}
{% if together %}
    State total;
    state = kw_workgroup_exclusive(state, total);
{% endif %}
{% if totals and together %}
    if (kw_local == 0u) store_result(int(number), total);
{% elif totals %}
    store_result(int(number), state);
{% else %}
{% if carried %}
    state = combine(carry[number], state);
{% endif %}
{{ walk(true) -}}
{% endif %}
}
