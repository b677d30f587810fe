{# One pass of a separable filter, in registers. #}

{% macro declare(kind, name, count) %}
{{ kind }} {{ name }}{{ range(count) | join(", " ~ name) }};
{%- endmacro %}

{# Sets out0 … from v0 …, with the symmetric weights `axis(tap)`. Those of the last `spare` taps
   count only within `axis_radius`. Each value is used up at once, so few stay in registers. #}
{% macro weigh(kind, count, size, axis, spare) %}
{% for k in range(count) %}
    out{{ k }} = {{ kind }}(0.0);
{% endfor %}
{% for at in range(count + size - 1) %}
{% for k in range([at - size + 1, 0] | max, [at + 1, count] | min) %}
{% set tap = (at - k - size // 2) | abs %}
    {{ "if (%d <= %s_radius) " % (tap, axis) if tap > size // 2 - spare -}}
    out{{ k }} = fma({{ kind }}({{ axis }}({{ tap }})), v{{ at }}, out{{ k }});
{% endfor %}
{% endfor %}
{% endmacro %}

{# The same for `op`, min or max. Up to `size` neighbouring windows share their middle, and differ
   by a few taps before it and after it. #}
{% macro compare(kind, count, size, op) %}
{% for first in range(0, count, size) %}
{% set last = [first + size, count] | min - 1 %}
    out{{ last }} = v{{ last }};
{% for tap in range(last + 1, first + size) %}
    out{{ last }} = {{ op }}(out{{ last }}, v{{ tap }});
{% endfor %}
{% for k in range(first, last) | reverse %}
    out{{ k }} = {{ op }}(out{{ k + 1 }}, v{{ k }});
{% endfor %}
    {{ kind }} after{{ first }} = v{{ first + size - 1 }};
{% for k in range(first + 1, last + 1) %}
    after{{ first }} = {{ op }}(after{{ first }}, v{{ k + size - 1 }});
    out{{ k }} = {{ op }}(out{{ k }}, after{{ first }});
{% endfor %}
{% endfor %}
{% endmacro %}
