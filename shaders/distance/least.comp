// The least squared distances of eight elements in a line, which share the places that they try.
{% set bounded = true %}
{% include "distance/lines.glsl" %}

void main() {
    KW_EACH(i) {
        Spot spot = spot_of(i, 8);
        ivec2 range = bounds(spot, spot.number, 8);
        int first = 8 * spot.number;
        vec4 near = vec4(KW_INFINITY), far = near;
        for (int j = range.x; j <= range.y; j += 4) {
{% for more in range(4) %}
            {
                int place = min(j + {{ more }}, range.y);
                float square = squares[spot.start + place * inner];
                vec4 way = vec4(first - place + ivec4(0, 1, 2, 3));
                near = min(near, square + weight * way * way);
                way += 4.0;
                far = min(far, square + weight * way * way);
            }
{% endfor %}
        }
{% for k in range(8) %}
        if (first + {{ k }} < count) {
            store_least(spot.start + (first + {{ k }}) * inner, {{ "near" if k < 4 else "far" }}[{{ k % 4 }}]);
        }
{% endfor %}
    }
}
