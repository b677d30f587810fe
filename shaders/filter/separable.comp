// Both passes of a separable filter in one tile: a symmetric weighted sum, a minimum or a maximum.
//
// 1. Each thread filters one column of the tile downwards, from memory through registers, and
//    leaves it in shared memory, four rows to an element.
// 2. Each thread filters a run of one channel across, four rows at once.
// 3. The results go through shared memory again, so that neighbouring threads store neighbouring
//    values. Nothing depends on the alignment of a row.
{% include "filter/edges.glsl" %}

#define QUAD {{ quad_type }}
#define PITCH {{ pitch or "pitch" }}
const int CELL = {{ cell }};
const int QUADS = {{ rows // 4 }};
// Neighbouring threads of step 2 take different quads, which this spreads over the banks.
const int SPACING = KW_THREADS + {{ [8 // (rows // 4), 1] | max }};
shared QUAD tile[QUADS * SPACING];

{% if op != "sum" %}
QUAD kw_{{ op }}(QUAD a, QUAD b) {
    return QUAD(kw_{{ op }}(a.x, b.x), kw_{{ op }}(a.y, b.y), kw_{{ op }}(a.z, b.z), kw_{{ op }}(a.w, b.w));
}
{% endif %}

{# Declares out0 … from v0 …, for a window of `size`. #}
{% macro slide(kind, count, size, axis) %}
{% if op == "sum" %}
{% set middle = size // 2 %}
{% for k in range(count) %}
    precise {{ kind }} out{{ k }} = {{ axis }}(0) * v{{ k + middle }};
{% for tap in range(1, middle + 1) %}
    {{ "if (%d <= %s_radius) " % (tap, axis) if tap > middle - spare -}}
    out{{ k }} = fma({{ kind }}({{ axis }}({{ tap }})), v{{ k + middle - tap }} + v{{ k + middle + tap }}, out{{ k }});
{% endfor %}
{% endfor %}
{% else %}
{% for first in range(0, count, size) %}
{% set last = [first + size, count] | min - 1 %}
    // These windows share their middle, and differ by a few taps before it and after it.
    {{ kind }} out{{ last }} = v{{ last }};
{% for tap in range(last + 1, first + size) %}
    out{{ last }} = kw_{{ op }}(out{{ last }}, v{{ tap }});
{% endfor %}
{% for k in range(first, last) | reverse %}
    {{ kind }} out{{ k }} = kw_{{ op }}(out{{ k + 1 }}, v{{ k }});
{% endfor %}
    {{ kind }} after{{ first }} = v{{ first + size - 1 }};
{% for k in range(first + 1, last + 1) %}
    after{{ first }} = kw_{{ op }}(after{{ first }}, v{{ k + size - 1 }});
    out{{ k }} = kw_{{ op }}(out{{ k }}, after{{ first }});
{% endfor %}
{% endfor %}
{% endif %}
{% endmacro %}
void filter_down(int origin, int top, bool inside, const bool at_edge) {
{% for r in range(rows + lines - 1) %}
    VALUE v{{ r }} = fetch(
        origin + (at_edge ? folded(top + {{ r }}, height) : top + {{ r }}) * PITCH,
        inside && (!at_edge || within(top + {{ r }}, height))
    );
{% endfor %}
{{ slide("VALUE", rows, lines, "down") }}
{% for r in range(0, rows, 4) %}
    tile[{{ r // 4 }} * SPACING + int(kw_local)] = QUAD(out{{ r }}, out{{ r + 1 }}, out{{ r + 2 }}, out{{ r + 3 }});
{% endfor %}
}

void filter_across() {
    int quad = int(kw_local % uint(QUADS));
    int slot = int(kw_local / uint(QUADS));
    // Threads past the last run repeat it, since all must reach the barrier.
    int start = quad * SPACING + min(slot / CELL, {{ runs - 1 }}) * {{ run }} * CELL + slot % CELL;
{% for c in range(run + columns - 1) %}
    QUAD v{{ c }} = tile[start + {{ c }} * CELL];
{% endfor %}
{{ slide("QUAD", run, columns, "across") }}
    barrier();
    if (slot < {{ runs }} * CELL) {
{% for c in range(run) %}
        tile[start + {{ c }} * CELL] = out{{ c }};
{% endfor %}
    }
}

void store_column(int i, int count) {
{% for r in range(0, rows, 4) %}
    QUAD quad{{ r }} = tile[{{ r // 4 }} * SPACING + int(kw_local)];
{% for lane in range(4) %}
    if ({{ r + lane }} < count) store_result(i + {{ r + lane }} * PITCH, quad{{ r }}[{{ lane }}]);
{% endfor %}
{% endfor %}
}

void main() {
    const int across_tile = {{ runs * run }} * CELL;
    int x = int(kw_group_id.x) * across_tile + int(kw_local);
    int y = int(kw_group_id.y) * {{ rows }};
    int plane = int(kw_group_id.z) * height * PITCH;

    int pixel = x / CELL - {{ left }};
    int origin = plane + folded(pixel, width) * CELL + x % CELL;
    int top = y - {{ above }};
    if (top >= 0 && top + {{ rows + lines - 1 }} <= height) {
        filter_down(origin, top, within(pixel, width), false);
    } else {
        filter_down(origin, top, within(pixel, width), true);
    }
    barrier();
    filter_across();
    barrier();
    if (int(kw_local) < across_tile && x < PITCH) {
        if (y + {{ rows }} <= height) store_column(plane + y * PITCH + x, {{ rows }});
        else store_column(plane + y * PITCH + x, height - y);
    }
}
