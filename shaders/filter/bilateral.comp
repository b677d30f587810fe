// The mean of a window, weighted by Gaussians of the distance in space and in colour. It sums the
// differences from the centre, so that a level region stays exactly as it is.

int reflected(int i, int n) {
    return uint(i) < uint(n) ? i : kw_reflect(i, n);
}

void main() {
    float sharpness = 1.0 / max(abs(load_sigma_color(0)), 1e-18);
    KW_EACH(i) {
        int point = i / {{ cell }}, channel = i - point * {{ cell }};
        ivec3 at = ivec3(point % grid.x, point / grid.x % grid.y, point / grid.x / grid.y);
{% for c in range(cell) %}
        float own{{ c }} = load_x(point * {{ cell }} + {{ c }});
{% endfor %}
        float total = 0.0, weights = 0.0;
        for (int deep = -radius.z; deep <= radius.z; deep++) {
            int slice = reflected(at.z + deep, grid.z) * grid.y;
            for (int down = -radius.y; down <= radius.y; down++) {
                int row = (slice + reflected(at.y + down, grid.y)) * grid.x;
                for (int across = -radius.x; across <= radius.x; across++) {
                    int other = (row + reflected(at.x + across, grid.x)) * {{ cell }};
                    float exponent = falloff * float(deep * deep + down * down + across * across);
                    float change = 0.0, difference;
{% for c in range(cell) %}
                    difference = load_x(other + {{ c }}) - own{{ c }};
                    if (channel == {{ c }}) change = difference;
                    difference *= sharpness;
                    exponent += 0.5 * difference * difference;
{% endfor %}
                    float weight = exp(-exponent);
                    total += weight * change;
                    weights += weight;
                }
            }
        }
        store_result(i, load_x(i) + total / weights);
    }
}
