// The median of a small window, by a network of exchanges that has no branches.
{% include "filter/edges.glsl" %}

void order(inout VALUE low, inout VALUE high) {
{% if "64" in type %}
    VALUE least = kw_min(low, high);
    high = kw_max(low, high);
{% else %}
    VALUE least = min(low, high);
    high = max(low, high);
{% endif %}
    low = least;
}

VALUE filtered(VALUE window[{{ lines * columns }}]) {
{% if type in ("float", "double") %}
    // min and max drop NaN. A sum of magnitudes is NaN exactly when one of them is.
{% for line in range(lines) %}
    precise VALUE sum{{ line }} = abs(window[{{ line * columns }}]);
{% for c in range(1, columns) %}
    sum{{ line }} += abs(window[{{ line * columns + c }}]);
{% endfor %}
{% endfor %}
    precise VALUE magnitudes = sum{{ range(lines) | join(" + sum") }};
{% endif %}
{% for low, high in exchanges %}
    order(window[{{ low }}], window[{{ high }}]);
{% endfor %}
{% if type in ("float", "double") %}
    if (isnan(magnitudes)) return magnitudes;
{% endif %}
    return window[{{ middle }}];
}

{% include "filter/block.glsl" %}
