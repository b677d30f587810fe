// The value of one rank in a small window of any outline, by minima and maxima that have no
// branches. The windows of a thread's run share their loads and most of the steps.
{% include "filter/lines.glsl" %}
{% set floats = type in ("float", "double") %}
{% set network = selection.network(run, floats) %}
{% set loads = network.steps.values() | selectattr("op", "eq", "load") | map(attribute="operands") | list %}

void filter_run(int i, int count) {
    // The way from i to each coordinate of the window, on each axis.
{% for axis in range(axis_count) %}
    int own{{ axis }} = coordinate(i, {{ axis }}), first{{ axis }} = own{{ axis }} - BEFORE({{ axis }});
{% for tap in loads | map(attribute=axis) | unique | sort %}
    int way{{ axis }}_{{ tap }} =
        (folded(first{{ axis }} + {{ tap }}, LENGTH({{ axis }})) - own{{ axis }}) * STRIDE({{ axis }});
    bool inside{{ axis }}_{{ tap }} = within(first{{ axis }} + {{ tap }}, LENGTH({{ axis }}));
{% endfor %}
{% endfor %}

{% for number, (op, operands) in network.steps.items() %}
{% if op == "load" %}
    VALUE v{{ number }} = fetch(
        i{% for tap in operands %} + way{{ loop.index0 }}_{{ tap }}{% endfor %},
        {% for tap in operands %}inside{{ loop.index0 }}_{{ tap }}{{ " && " if not loop.last }}{% endfor %});
{% elif op == "add" %}
    precise VALUE v{{ number }} = abs(v{{ operands[0] }}) + abs(v{{ operands[1] }});
{% else %}
    VALUE v{{ number }} = {{ "kw_" if "64" in type }}{{ op }}(v{{ operands[0] }}, v{{ operands[1] }});
{% endif %}
{% endfor %}

{% for result in network.results %}
    VALUE out{{ loop.index0 }} = v{{ result }};
{% endfor %}
{% for sum in network.magnitudes %}
{# min and max drop NaN. A sum of magnitudes is NaN exactly when one of them is. #}
    if (isnan(v{{ sum }})) out{{ loop.index0 }} = v{{ sum }};
{% endfor %}
{% for k in range(run) %}
    if ({{ k }} < count) store_result(i + {{ k }} * STRIDE(LAST), out{{ k }});
{% endfor %}
}
