// For every {{ stride }}th element of a line, the place that gives it the least squared distance.
// The search goes outwards, and ends where the way alone is longer than the best so far.
{% include "distance/lines.glsl" %}
{# A long search waits for memory once for each batch of places. #}
{% set batch = 2 if limits.software else 16 %}

float best;
int place;

// Tries a batch of places from `first` on, which is `way` from the element. Beyond `range` its end
// is read again, and loses by the longer way.
void consider(int first, int direction, float way, ivec2 range, int start) {
{% for k in range(batch) %}
    float cost{{ k }} = squares[start + clamp(first + {{ k }} * direction, range.x, range.y) * inner];
{% endfor %}
{% for k in range(batch) %}
    cost{{ k }} += weight * (way + {{ k }}.0) * (way + {{ k }}.0);
    place = cost{{ k }} < best ? first + {{ k }} * direction : place;
    best = min(best, cost{{ k }});
{% endfor %}
}

void main() {
    KW_EACH(i) {
        Spot spot = spot_of(i, spans({{ stride }}) + 1);
        int here = min(spot.number * {{ stride }}, count - 1);
{% if bounded %}
        ivec2 range = bounds(spot, spot.number / 8, {{ 8 * stride }});
{% else %}
        ivec2 range = ivec2(0, count - 1);
{% endif %}
        int centre = clamp(here, range.x, range.y), gap = abs(centre - here);
        best = squares[spot.start + centre * inner] + weight * float(gap) * float(gap);
        // A line with no zero near it gives one place for all, which leaves nothing to search.
        place = best < KW_INFINITY ? centre : range.x;
        int reach = max(centre - range.x, range.y - centre);
        for (int away = 1; away <= reach; away += {{ batch }}) {
            float way = float(gap + away);
            if (weight * way * way >= best) break;
            if (centre - away >= range.x) consider(centre - away, -1, way, range, spot.start);
            if (centre + away <= range.y) consider(centre + away, 1, way, range, spot.start);
        }
        places[i] = clamp(place, range.x, range.y);
    }
}
