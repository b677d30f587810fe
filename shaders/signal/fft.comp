// One pass of a Stockham transform. A group takes TILE_LINES lines of POINTS points from memory,
// transforms them in stages that trade points through shared memory, and writes them back.
// A line's points lie `step` apart, and `step` lines lie side by side.
{% include "signal/butterflies.glsl" %}

#define POINTS {{ points }}u
#define TILE_LINES {{ tile_lines }}u
{% if radices | length > 1 %}
{# A gap after every 16 points, and an odd pitch, spread strided access over the banks. #}
{% set pitch = (points + points // 16) // 2 * 2 + 1 %}
#define TILE(line, point) tile[(line) * {{ pitch }}u + (point) + ((point) >> 4)]
shared vec2 tile[{{ tile_lines * pitch }}];
{% endif %}

// Which line of the tile a task is in, and which of its `count` butterflies. Neighbouring threads
// go across the lines or along one, whichever keeps them neighbours in memory.
uvec2 across(uint task, uint count) {
    return uvec2(task % TILE_LINES, task / TILE_LINES);
}

uvec2 along(uint task, uint count) {
    return uvec2(task / count, task % count);
}

int start_of(uint line, int step) {
    return int(line + line / uint(step) * uint(step) * (POINTS - 1u));
}
{% if continues %}

// exp(-2 pi i power / period). Right angles come off as integers, so no digits are lost.
vec2 root_of_unity(uint power) {
    float per_unit = 1.0 / float(period);
    uint quadrant = uint(fma(float(power), 4.0 * per_unit, 0.5));
    float rest = float(int(4u * power - quadrant * uint(period))) * (0.5 * KW_PI * per_unit);
    return vec2(kw_quadrant_sine(rest, quadrant + 1u), kw_quadrant_sine(rest, quadrant + 2u));
}
{% endif %}

void main() {
    uint first_line = kw_group * TILE_LINES;
{% set joined = namespace(points=1) %}
{% for radix in radices %}
    {% set stage, first, last = loop.index0, loop.first, loop.last %}
    {% set done, count = joined.points, points // radix %}
    {% set tasks = count * tile_lines %}
    {% set rounds = range((tasks - 1) // geometry.group_threads + 1) %}
    {% set order = "across" if (reads_across if first else writes_across) else "along" %}

    // Radix {{ radix }}, on runs of {{ done }}. A thread with no task repeats the last one.
    {% for round in rounds %}
    {% set v, at = "v%d_%d_" % (stage, round), "at%d_%d" % (stage, round) %}
    uvec2 {{ at }} = {{ order }}(min(kw_local + {{ round }}u * KW_THREADS, {{ tasks - 1 }}u), {{ count }}u);
    vec2 {{ v }}{{ range(radix) | join(", " ~ v) }};
    {
        {% if first %}
        uint line = min(first_line + {{ at }}.x, uint(lines - 1));
        int step = {{ "source_step" if reads_across else 1 }};
        int from = start_of(line, step) + int({{ at }}.y) * step;
            {% for r in range(radix) %}
        {{ v }}{{ r }} = load_source(from + {{ r * count }} * step) * vec2(1.0, flip);
            {% endfor %}
            {% if continues %}
        uint place = line % uint(target_step) / uint(inner);
                {% for r in range(radix) %}
        {{ v }}{{ r }} = times({{ v }}{{ r }}, root_of_unity(place * ({{ at }}.y + {{ r * count }}u)));
                {% endfor %}
            {% endif %}
        {% else %}
        uint place = {{ at }}.y % {{ done }}u;
        {{ v }}0 = TILE({{ at }}.x, {{ at }}.y);
            {% for r in range(1, radix) %}
        {{ v }}{{ r }} = times(TILE({{ at }}.x, {{ at }}.y + {{ r * count }}u), twiddles[{{ r * done - 1 }}u + place]);
            {% endfor %}
        {% endif %}
        transform{{ radix }}({{ v }}{{ range(radix) | join(", " ~ v) }});
    }
    {% endfor %}
    {% if not first and not last %}
    barrier();
    {% endif %}
    {% for round in rounds %}
    {% set v, at = "v%d_%d_" % (stage, round), "at%d_%d" % (stage, round) %}
    {% set has_task = "kw_local + %du * KW_THREADS < %du" % (round, tasks) %}
        {% if last %}
    if ({{ has_task }} && first_line + {{ at }}.x < uint(lines)) {
        int step = {{ "target_step" if writes_across else 1 }};
        int to = start_of(first_line + {{ at }}.x, step) + int({{ at }}.y) * step;
        // Work that is fused in after this is precise, which spreads back. So this always is.
        precise vec2 point;
            {% for r in range(radix) %}
        point = {{ v }}{{ r }} * vec2(scale, scale * flip);
        store_target(to + {{ r * done }} * step, point);
            {% endfor %}
    }
        {% else %}
    if ({{ has_task }}) {
        uint to = {{ at }}.y / {{ done }}u * {{ done * radix }}u + {{ at }}.y % {{ done }}u;
            {% for r in range(radix) %}
        TILE({{ at }}.x, to + {{ r * done }}u) = {{ v }}{{ r }};
            {% endfor %}
    }
        {% endif %}
    {% endfor %}
    {% if not last %}
    barrier();
    {% endif %}
    {% set joined.points = done * radix %}
{% endfor %}
}
