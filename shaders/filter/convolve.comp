// A weighted sum over a small window. As in SciPy, a NaN under a weight of 0 does not spread.
{% include "filter/edges.glsl" %}
{% set size = lines * columns %}

{% if used is not none %}
float filtered(float window[{{ size }}]) {
    precise float sum = 0.0;
{% for tap in used %}
    sum = fma(weights({{ tap }}), window[{{ tap }}], sum);
{% endfor %}
    return sum;
}
{% else %}
// The weights are on the GPU, so any of them may be 0.
float weight{{ range(size) | join(", weight") }};

// Loads them, and tells whether none is.
bool prepare() {
    bool dense = true;
{% for tap in range(size) %}
    weight{{ tap }} = load_weights({{ tap }});
    dense = dense && weight{{ tap }} != 0.0;
{% endfor %}
    return dense;
}
{% for name in ("filtered", "filtered_quickly") %}

float {{ name }}(float window[{{ size }}]) {
    precise float sum = 0.0;
{% for tap in range(size) %}
    {{ "if (weight%d != 0.0) " % tap if name == "filtered" -}}
    sum = fma(weight{{ tap }}, window[{{ tap }}], sum);
{% endfor %}
    return sum;
}
{% endfor %}
{% endif %}

{% set prepares = used is none %}
{% include "filter/block.glsl" %}
