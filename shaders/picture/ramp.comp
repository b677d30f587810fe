// Each stop is a position and then `channels` numbers.
#include "picture/segment.glsl"

void main() {
    const int channels = {{ channels }}, width = channels + 1;
    KW_EACH(i) {
        float x = load_x(i / channels);
        ivec2 row = segment_of(x, width) * width;
        float t = row.x == row.y ? 0.0 : (x - knots[row.x]) / (knots[row.y] - knots[row.x]);
{% if interpolation == "smooth" %}
        t = t * t * (3.0 - 2.0 * t);
{% elif interpolation == "constant" %}
        t = 0.0;
{% endif %}
        ivec2 at = row + 1 + i % channels;
        precise float mixed = knots[at.x] + t * (knots[at.y] - knots[at.x]);
        store_result(i, isnan(x) ? x : mixed);
    }
}
