// The mean of a window, weighted by Gaussians of the distance in space and in colour. It sums the
// differences from the centre, so that a level region stays exactly as it is.
{% include "filter/edges.glsl" %}
{% set channels = range(cell) %}

int reflected(int at, int size) {
    return within(at, size) ? at : folded(at, size);
}

// All channels of a point share their weights. A setting's thread wants only some.
void filter_point(int point, int first, int last) {
    float sharpness = 1.0 / max(abs(load_sigma_color(0)), 1e-18);
    ivec3 at = ivec3(point % grid.x, point / grid.x % grid.y, point / grid.x / grid.y);
{% for c in channels %}
    precise float own{{ c }} = load_x(point * {{ cell }} + {{ c }}), total{{ c }} = 0.0;
{% endfor %}
    precise float weights = 0.0;
    for (int deep = -radius.z; deep <= radius.z; deep++) {
        int slice = reflected(at.z + deep, grid.z) * grid.y;
        for (int down = -radius.y; down <= radius.y; down++) {
            int row = (slice + reflected(at.y + down, grid.y)) * grid.x;
            for (int across = -radius.x; across <= radius.x; across++) {
                int other = (row + reflected(at.x + across, grid.x)) * {{ cell }};
                float exponent = falloff * float(deep * deep + down * down + across * across);
{% for c in channels %}
                float change{{ c }} = load_x(other + {{ c }}) - own{{ c }};
                float scaled{{ c }} = change{{ c }} * sharpness;
                exponent = fma(0.5 * scaled{{ c }}, scaled{{ c }}, exponent);
{% endfor %}
                float weight = exp(-exponent);
{% for c in channels %}
                total{{ c }} = fma(weight, change{{ c }}, total{{ c }});
{% endfor %}
                weights += weight;
            }
        }
    }
{% for c in channels %}
    if (first <= {{ c }} && {{ c }} <= last) {
        precise float mean = own{{ c }} + total{{ c }} / weights;
        store_result(point * {{ cell }} + {{ c }}, mean);
    }
{% endfor %}
}

void main() {
{% if each %}
    KW_EACH(i) filter_point(i / {{ cell }}, i % {{ cell }}, i % {{ cell }});
{% else %}
    KW_EACH(point) filter_point(point, 0, {{ cell - 1 }});
{% endif %}
}
