// A weighted sum over a small window. As in SciPy, a NaN under a weight of 0 does not spread.
{% include "filter/edges.glsl" %}

float filtered(float window[{{ lines * columns }}]) {
    precise float sum = 0.0;
{% if used is none %}
{% for tap in range(lines * columns) %}
    float weight{{ tap }} = load4_weights({{ tap // 4 * 4 }})[{{ tap % 4 }}];
    if (weight{{ tap }} != 0.0) sum = fma(weight{{ tap }}, window[{{ tap }}], sum);
{% endfor %}
{% else %}
{% for tap in used %}
    sum = fma(weights({{ tap }}), window[{{ tap }}], sum);
{% endfor %}
{% endif %}
    return sum;
}

{% include "filter/block.glsl" %}
