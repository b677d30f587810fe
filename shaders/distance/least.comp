// The least squared distances of eight elements in a line, which share the places that they try.
{% set bounded = true %}
{% include "distance/lines.glsl" %}
{# A long search waits for memory once for each batch of places. #}
{% set batches = [4] if limits.software else [16, 4] %}

void main() {
    KW_EACH(i) {
        Spot spot = spot_of(i, spans(8));
        ivec2 range = bounds(spot, spot.number, 8);
        int first = 8 * spot.number, j = range.x;
        precise vec4 near = vec4(KW_INFINITY), far = near;
{% for batch in batches %}
        for (; j + {{ 0 if loop.last else batch - 4 }} <= range.y; j += {{ batch }}) {
            // Beyond the line its end is read again, and loses by the longer way.
{% for k in range(batch) %}
            float square{{ k }} = squares[spot.start + min(j + {{ k }}, count - 1) * inner];
{% endfor %}
            float gap = float(first - j);
            vec4 way;
{% for k in range(batch) %}
            way = gap + (vec4(0, 1, 2, 3) - {{ k }}.0);
            near = min(near, square{{ k }} + weight * way * way);
            way = gap + (vec4(4, 5, 6, 7) - {{ k }}.0);
            far = min(far, square{{ k }} + weight * way * way);
{% endfor %}
        }
{% endfor %}
{% for k in range(8) %}
        if (first + {{ k }} < count) {
            store_least(spot.start + (first + {{ k }}) * inner, {{ "near" if k < 4 else "far" }}[{{ k % 4 }}]);
        }
{% endfor %}
    }
}
