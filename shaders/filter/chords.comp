// The least or greatest value in a window of any outline. A chord is the number of a line, a first
// tap, and the tap after its last. Along a long one, the windows of a thread's run share their
// middle, and differ by a few taps before it and after it.
{% include "filter/lines.glsl" %}

void filter_run(int i, int count) {
    Line line = line_of(i, chords[0]);
{% for k in range(run) %}
    VALUE out{{ k }} = tap_of(line, chords[1] + {{ k }});
{% endfor %}
    for (int chord = 0; chord < chord_count; chord++) {
        line = line_of(i, chords[3 * chord]);
        int first = chords[3 * chord + 1], end = chords[3 * chord + 2];
        if (end - first < {{ run }}) {
            for (int tap = first; tap < end + {{ run - 1 }}; tap++) {
                VALUE value = tap_of(line, tap);
{% for k in range(run) %}
                if (within(tap - first - {{ k }}, end - first)) out{{ k }} = kw_{{ op }}(out{{ k }}, value);
{% endfor %}
            }
        } else {
            VALUE middle = tap_of(line, first + {{ run - 1 }});
            for (int tap = first + {{ run }}; tap < end; tap++) {
                middle = kw_{{ op }}(middle, tap_of(line, tap));
            }
            VALUE before = middle, after = middle;
{% for k in range(run - 1) | reverse %}
            before = kw_{{ op }}(before, tap_of(line, first + {{ k }}));
            out{{ k }} = kw_{{ op }}(out{{ k }}, before);
{% endfor %}
{% for k in range(1, run) %}
            after = kw_{{ op }}(after, tap_of(line, end + {{ k - 1 }}));
            out{{ k }} = kw_{{ op }}(out{{ k }}, after);
{% endfor %}
{% if run == 1 %}
            out0 = kw_{{ op }}(out0, middle);
{% endif %}
        }
    }
{% for k in range(run) %}
    if ({{ k }} < count) {
        int at = i + {{ k }} * STRIDE(LAST);
        store_result(at, {{ "kw_%s(out%d, load_earlier(at))" % (op, k) if resumed else "out%d" % k }});
    }
{% endfor %}
}
