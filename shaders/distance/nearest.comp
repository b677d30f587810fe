// For every {{ stride }}th element of a line, the place that gives it the least squared distance.
// The search goes outwards, and ends where the way alone is longer than the best so far.
{% include "distance/lines.glsl" %}
// Places that are tried on each side between two tests, so that their loads overlap.
{% set batch = 2 if stride <= 8 else 4 if limits.software else 8 %}

float best;
int place;

void consider(int j, int here, int start) {
    float way = float(j - here), cost = squares[start + j * inner] + weight * way * way;
    if (cost < best) {
        best = cost;
        place = j;
    }
}

void main() {
    KW_EACH(i) {
        Spot spot = spot_of(i, {{ stride }});
        int here = spot.number * {{ stride }};
{% if bounded %}
        ivec2 range = bounds(spot, spot.number / 8, {{ 8 * stride }});
{% else %}
        ivec2 range = ivec2(0, count - 1);
{% endif %}
        int centre = clamp(here, range.x, range.y);
        int reach = max(centre - range.x, range.y - centre);
        best = KW_INFINITY;
        place = centre;
        consider(centre, here, spot.start);
        for (int away = 1; away <= reach; away += {{ batch }}) {
            float way = float(abs(centre - here) + away);
            if (weight * way * way >= best) break;
{% for more in range(batch) %}
            consider(max(centre - away - {{ more }}, range.x), here, spot.start);
            consider(min(centre + away + {{ more }}, range.y), here, spot.start);
{% endfor %}
        }
        places[i] = place;
    }
}
