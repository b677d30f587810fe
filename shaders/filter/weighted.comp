// A weighted sum over any window. A thread slides along a line with one value in a register for
// each of its outputs, so that a tap costs one load for them all.
{% include "filter/lines.glsl" %}

void filter_run(int i, int count) {
{% for k in range(run) %}
    precise float sum{{ k }} = 0.0;
{% endfor %}
    for (int number = lines.x; number < lines.y; number++) {
        Line line = line_of(i, number);
{% for k in range(run - 1) %}
        float value{{ k }} = tap_of(line, taps.x + {{ k }});
{% endfor %}
        for (int tap = taps.x; tap < taps.y; tap++) {
            float value{{ run - 1 }} = tap_of(line, tap + {{ run - 1 }});
            float weight = load_weights(number * SIZE(LAST) + tap);
            if ({{ "weight != 0.0" if skip_zeros else "true" }}) {
{% for k in range(run) %}
                sum{{ k }} = fma(weight, value{{ k }}, sum{{ k }});
{% endfor %}
            }
{% for k in range(run - 1) %}
            value{{ k }} = value{{ k + 1 }};
{% endfor %}
        }
    }
{% for k in range(run) %}
    if ({{ k }} < count) {
        int at = i + {{ k }} * STRIDE(LAST);
        store_result(at, sum{{ k }}{{ " + load_earlier(at)" if resumed }});
    }
{% endfor %}
}
