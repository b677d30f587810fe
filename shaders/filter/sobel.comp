// Sobel's derivative down or across, or the length of both.
{% include "filter/edges.glsl" %}

// SciPy weighs the middle by 0, which spreads a NaN there. A literal 0 would be optimised away.
float slope(float before, float middle, float after) {
    precise float difference = fma(middle, zero, after - before);
    return difference;
}

float smoothed(float before, float middle, float after) {
    precise float sum = fma(middle, 2.0, before + after);
    return sum;
}

float filtered(float w[9]) {
    float down =
        smoothed(slope(w[0], w[3], w[6]), slope(w[1], w[4], w[7]), slope(w[2], w[5], w[8]));
    float across =
        smoothed(slope(w[0], w[1], w[2]), slope(w[3], w[4], w[5]), slope(w[6], w[7], w[8]));
{% if direction == "both" %}
    precise float squares = down * down + across * across;
    return kw_sqrt(squares);
{% else %}
    return {{ direction }};
{% endif %}
}

{% include "filter/block.glsl" %}
