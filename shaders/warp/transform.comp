// Each output lies at `matrix` times its own position. The last column is the offset.
//
// Entries are split into 256ths, whose products and sums are exact up to 65,536, and a small rest.
{% set axes, affine = modes | length, true %}

// A float32 matrix that is meant to reach the last element may pass it by this much.
const float SLACK = 2.4e-7;

void add_product(float entry, int coordinate, inout float whole, inout float part) {
    precise float coarse = roundEven(entry * 256.0) * (1.0 / 256.0), fine = entry - coarse;
    whole = fma(coarse, float(coordinate), whole);
    part = fma(fine, float(coordinate), part);
}

void locate(int point, ivec3 at, out vec3 whole, out vec3 part) {
    whole = part = vec3(0.0);
{% for row in range(axes) %}
{% for column in [axes] + range(axes) | reverse | list %}
{% set factor = 1 if column == axes else "at[%d]" % (3 - axes + column) %}
    add_product(matrix[{{ row * (axes + 1) + column }}], {{ factor }}, whole[{{ row }}], part[{{ row }}]);
{% endfor %}
{% endfor %}
}

vec3 downwards() {
    vec3 way = vec3(0.0);
{% for row in range(axes) if axes > 1 %}
    way[{{ row }}] = matrix[{{ row * (axes + 1) + axes - 2 }}];
{% endfor %}
    return way;
}

{% include "warp/spline.glsl" %}
