// A cubic between each two points, with Fritsch and Butland's slopes, which never overshoot.
#include "picture/segment.glsl"

// The width and the slope of the straight line from point k to the next. An upright one is flat.
vec2 chord(int k) {
    float run = knots[2 * k + 2] - knots[2 * k];
    return vec2(run, run > 0.0 ? (knots[2 * k + 3] - knots[2 * k + 1]) / run : 0.0);
}

float slope_at(int k) {
    if (count == 1) return 0.0;
    vec2 left = chord(max(k - 1, 0)), right = chord(min(k, count - 2));
    if (left.y * right.y <= 0.0) return 0.0;
    vec2 weights = vec2(2.0 * right.x + left.x, right.x + 2.0 * left.x);
    return (weights.x + weights.y) / (weights.x / left.y + weights.y / right.y);
}

float curved(float x) {
    ivec2 at = segment_of(x, 2);
    vec2 from = vec2(knots[2 * at.x], knots[2 * at.x + 1]);
    float leaving = slope_at(at.x);
    if (at.x == at.y) {
        return {{ "leaving == 0.0 ? from.y : from.y + leaving * (x - from.x)" if extend else "from.y" }};
    }
    vec2 line = chord(at.x);
    float t = (x - from.x) / line.x;
    float bend = (1.0 - t) * (leaving - line.y) - t * (slope_at(at.y) - line.y);
    return from.y + (x - from.x) * (line.y + (1.0 - t) * bend);
}

void main() {
    KW_EACH(i) {
        float x = load_x(i);
        // Bit c of `chosen` is for channel c.
        bool changes = (chosen >> (i % channels) & 1) == 1 && !isnan(x);
        precise float result = changes ? curved(x) : x;
        store_result(i, result);
    }
}
