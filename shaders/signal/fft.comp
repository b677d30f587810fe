// One round of a Stockham transform. A group takes TILE_LINES lines of POINTS points from memory
// into its registers, transforms them in stages, and writes them back. Between stages the threads
// trade points through shared memory. A line's points lie `step` apart, and `step` lines lie side by
// side in a block of `span` elements.
{% include "signal/butterflies.glsl" %}

#define POINTS {{ tile.points }}u
#define TILE_LINES {{ tile.lines }}u
{% if tile.exchanges %}
shared {{ "float" if tile.split else "vec2" }} traded[{{ tile.exchanges | map(attribute="size") | max }}];
{% endif %}

// Which line of the tile a task is in, and which of its `count` butterflies. Neighbouring threads
// go across the lines or along one, whichever keeps them neighbours in memory.
uvec2 across(uint task, uint count) {
    return uvec2(task % TILE_LINES, task / TILE_LINES);
}

uvec2 along(uint task, uint count) {
    return uvec2(task / count, task % count);
}

int start_of(uint line, int step, int span) {
    return int(line) + int(line / uint(step)) * (span - step);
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
{# The tasks of a thread in a stage: the name of each one's points, its place, and if it is one. #}
{% macro each_task(number) %}
    {% set stage = tile.stages[number] %}
    {% for first in range(0, stage.count * tile.lines, tile.threads) %}
        {% set name = "%d_%d" % (number, loop.index0) %}
        {% set left = stage.count * tile.lines - first %}
{{ caller("v%s_" % name, "at" ~ name, first, "kw_local < %du" % left if left < tile.threads else "true") -}}
    {% endfor %}
{% endmacro %}

void main() {
    uint first_line = kw_group * TILE_LINES;
{% for stage in tile.stages %}
    {% set number, radix, done, count = loop.index0, stage.radix, stage.done, stage.count %}

    // Radix {{ radix }}, on runs of {{ done }}. A thread with no task repeats the last one.
    {% call(v, at, first, _) each_task(number) %}
    uvec2 {{ at }} = {{ "across" if stage.across else "along" }}(min(kw_local + {{ first }}u, {{ count * tile.lines - 1 }}u), {{ count }}u);
    precise vec2 {{ v }}{{ range(radix) | join(", " ~ v) }};
    {% endcall %}
    {% if loop.first %}
        {% call(v, at, _, _2) each_task(number) %}
    {
        int step = {{ "source_step" if stage.across else 1 }};
        uint line = min(first_line + {{ at }}.x, uint(lines - 1));
        int from = start_of(line, step, step * int(POINTS)) + int({{ at }}.y) * step;
            {% for r in range(radix) %}
        {{ v }}{{ r }} = load_source(from + {{ r * count }} * step) * vec2(1.0, flip);
            {% endfor %}
    }
        {% endcall %}
    {% else %}
        {% set before, exchange = loop.previtem, tile.exchanges[number - 1] %}
        {% set spacing = done + exchange.gap %}
        {% for part in ([".x", ".y"] if tile.split else [""]) %}
            {% if number > 1 or not loop.first %}
    barrier();
            {% endif %}
            {% call(v, at, _, has_task) each_task(number - 1) %}
    if ({{ has_task }}) {
        uint to = {{ at }}.x * {{ exchange.pitch }}u + {{ at }}.y / {{ before.done }}u * {{ spacing }}u + {{ at }}.y % {{ before.done }}u;
                {% for r in range(before.radix) %}
        traded[to + {{ r * before.done }}u] = {{ v }}{{ r }}{{ part }};
                {% endfor %}
    }
            {% endcall %}
    barrier();
            {% call(v, at, _, _2) each_task(number) %}
    {
        uint from = {{ at }}.x * {{ exchange.pitch }}u + {{ at }}.y + {{ at }}.y / {{ done }}u * {{ exchange.gap }}u;
                {% for r in range(radix) %}
        {{ v }}{{ r }}{{ part }} = traded[from + {{ r * count // done * spacing }}u];
                {% endfor %}
    }
            {% endcall %}
        {% endfor %}
    {% endif %}
    {% call(v, at, _, _2) each_task(number) %}
    {
        {% if done > 1 %}
        uint place = {{ at }}.y % {{ done }}u;
            {# A product of two roots is quicker than the load of a third. #}
            {% for r in range(1, radix) %}
                {% if r > 4 and r % 4 %}
        vec2 root{{ r }} = times(root{{ r % 4 }}, root{{ r - r % 4 }});
                {% else %}
        vec2 root{{ r }} = twiddles[{{ r * done - 1 }}u + place];
                {% endif %}
        {{ v }}{{ r }} = times({{ v }}{{ r }}, root{{ r }});
            {% endfor %}
        {% elif continues %}
        uint place = min(first_line + {{ at }}.x, uint(lines - 1)) % uint(target_step) / uint(inner);
            {% for r in range(radix) %}
                {% if r < 4 %}
        vec2 root{{ r }} = root_of_unity(place * ({{ at }}.y + {{ r * count }}u));
                {% else %}
                    {% if r % 4 == 0 %}
        vec2 leap{{ r }} = root_of_unity(place * {{ r * count }}u);
                    {% endif %}
        vec2 root{{ r }} = times(root{{ r % 4 }}, leap{{ r - r % 4 }});
                {% endif %}
        {{ v }}{{ r }} = times({{ v }}{{ r }}, root{{ r }});
            {% endfor %}
        {% endif %}
        {% if radix > 1 %}
        transform{{ radix }}({{ v }}{{ range(radix) | join(", " ~ v) }});
        {% endif %}
    }
    {% endcall %}
{% endfor %}

{% set last = tile.stages[-1] %}
{% call(v, at, _, has_task) each_task(tile.stages | length - 1) %}
    if ({{ has_task }} && first_line + {{ at }}.x < uint(lines)) {
        int step = {{ "target_step" if tile.writes_across else 1 }};
        int to = start_of(first_line + {{ at }}.x, step, target_span) + int({{ at }}.y) * step;
    {% if trims %}
        int room = target_span - int((first_line + {{ at }}.x) % uint(step)) - int({{ at }}.y) * step;
    {% endif %}
        // Work that is fused in after this is precise, which spreads back. So this always is.
        precise vec2 point;
    {% for r in range(last.radix) %}
        point = {{ v }}{{ r }} * vec2(scale, scale * flip);
        {{ "if (%d * step < room) " % (r * last.done) if trims }}store_target(to + {{ r * last.done }} * step, point);
    {% endfor %}
    }
{% endcall %}
}
