// The least or greatest value along one axis, in a window no shorter than a thread's run. The
// windows of a run share their middle, and differ by a few taps before it and after it.
{% include "filter/lines.glsl" %}

void filter_run(int i, int count) {
    Line line = line_of(i, 0);
    VALUE out{{ run - 1 }} = tap_of(line, {{ run - 1 }});
    for (int tap = {{ run }}; tap < SIZE(LAST); tap++) {
        out{{ run - 1 }} = kw_{{ op }}(out{{ run - 1 }}, tap_of(line, tap));
    }
{% for k in range(run - 1) | reverse %}
    VALUE out{{ k }} = kw_{{ op }}(out{{ k + 1 }}, tap_of(line, {{ k }}));
{% endfor %}
    store_result(i, out0);
    VALUE after = out{{ run - 1 }};
{% for k in range(1, run) %}
    after = kw_{{ op }}(after, tap_of(line, SIZE(LAST) + {{ k - 1 }}));
    if ({{ k }} < count) store_result(i + {{ k }} * STRIDE(LAST), kw_{{ op }}(out{{ k }}, after));
{% endfor %}
}
