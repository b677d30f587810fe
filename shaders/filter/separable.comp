// Both passes of a separable filter in one launch: a symmetric weighted sum, a min or a max.
// A group walks down a strip of the picture, one thread to a column, ROWS rows at each step:
//
// 1. The rows, with their margins, go into shared memory, four rows to an element.
// 2. Each thread filters a run of one channel across, four rows at once.
// 3. Each thread takes its own column of that and filters it downwards. It still has the rows of
//    earlier steps in registers, and meanwhile the next step's loads are under way.
//
// Neighbouring threads load and store neighbouring values, whatever the alignment of a row.
{% include "filter/edges.glsl" %}
{% from "filter/slide.glsl" import compare, declare, weigh %}

{% if op != "sum" and type == "float" %}
// Floats are compared as keys in which NaN is the greatest, and a minimum turns their signs round.
#define ITEM uint
#define QUAD uvec4
const uint TURN = {{ "0x80000000u" if op == "min" else "0u" }};
uint item_of(float value) { return kw_sort_key(floatBitsToUint(value) ^ TURN); }
float value_of(uint key) { return uintBitsToFloat(kw_sorted_bits(key) ^ TURN); }
{% set op = "max" %}
{% else %}
#define ITEM VALUE
#define QUAD {{ quad_type }}
VALUE item_of(VALUE value) { return value; }
VALUE value_of(VALUE item) { return item; }
{% endif %}
{% set quads, threads = rows // 4, geometry.group_threads %}
{% set run = quads %}
{% set margin = (columns - 1) * cell %}
{% set extras = (margin * quads + threads - 1) // threads %}
{% set qualifier = "precise " if op == "sum" else "" %}

const int CELL = {{ cell }};
const int ROWS = {{ rows }};
const int QUADS = ROWS / 4;
// Neighbouring threads of stage 2 take different quads, which this spreads over the banks.
const int SPACING = {{ (threads + margin + 7) // 8 * 8 + (1 if cell == 1 else 2) }};
shared QUAD tile[QUADS * SPACING];

struct Column {
    int origin;
    bool inside;
};

// The column that lies so many values into the strip and its margins.
Column column_at(int place) {
    int x = int(kw_group_id.x) * KW_THREADS + place;
    int pixel = x / CELL - {{ left }};
    int plane = int(kw_group_id.z) * height * pitch;
    return Column(plane + folded(pixel, width) * CELL + x % CELL, within(pixel, width));
}

ITEM item_at(Column column, int y, const bool at_edge) {
    int i = column.origin + (at_edge ? folded(y, height) : y) * pitch;
    return item_of(at_edge ? fetch(i, column.inside && within(y, height)) : load_x(i));
}

QUAD quad_at(Column column, int y, const bool at_edge) {
    return QUAD(
        item_at(column, y, at_edge), item_at(column, y + 1, at_edge),
        item_at(column, y + 2, at_edge), item_at(column, y + 3, at_edge)
    );
}

void filter_across() {
    int slot = int(kw_local / uint(QUADS)), quad = int(kw_local % uint(QUADS));
    int first = slot / CELL * {{ run }} * CELL + slot % CELL;
    {{ declare(qualifier ~ "QUAD", "out", run) }}
{% for c in range(run + columns - 1) %}
    QUAD v{{ c }} = tile[quad * SPACING + first + {{ c }} * CELL];
{% endfor %}
{{ weigh("QUAD", run, columns, "across", spare)
   if op == "sum" else compare("QUAD", run, columns, op) }}
    // In place: a second tile saves this barrier, but lets fewer groups run at once.
    barrier();
{% for c in range(run) %}
    tile[quad * SPACING + first + {{ c }} * CELL] = out{{ c }};
{% endfor %}
}

{% macro load_step(at_edge) %}
{% for quad in range(quads) %}
            next{{ quad }} = quad_at(own, top + {{ 4 * quad }}, {{ at_edge }});
{% endfor %}
{% for k in range(extras) %}
            next{{ quads + k }} = quad_at(extra{{ k }}, top + 4 * quad{{ k }}, {{ at_edge }});
{% endfor %}
{%- endmacro %}
void main() {
    int local = int(kw_local), x = int(kw_group_id.x) * KW_THREADS + local;
    int first = int(kw_group_id.y) * strip, end = min(first + strip, height);
    Column own = column_at(local);
    bool inside = own.inside;
    // The threads share out the quads of the margin; those left over repeat the last.
{% for k in range(extras) %}
    int task{{ k }} = min(local + {{ k }} * KW_THREADS, {{ margin * quads - 1 }});
    int quad{{ k }} = task{{ k }} / {{ margin }};
    int place{{ k }} = KW_THREADS + task{{ k }} % {{ margin }};
    Column extra{{ k }} = column_at(place{{ k }});
    inside = inside && extra{{ k }}.inside;
{% endfor %}
{% for r in range(lines - 1) %}
    ITEM v{{ r }} = ITEM(0);
{% endfor %}
    {{ declare("QUAD", "next", quads + extras) }}

    // y is the first row that a step finishes. The steps before `first` only fill the registers,
    // and the very first only loads.
    const int start = -ROWS * {{ (lines + rows - 2) // rows + 1 }};
    for (int y = first + start; y < end; y += ROWS) {
        if (y > first + start) {
{% for quad in range(quads) %}
            tile[{{ quad }} * SPACING + local] = next{{ quad }};
{% endfor %}
{% for k in range(extras) %}
            tile[quad{{ k }} * SPACING + place{{ k }}] = next{{ quads + k }};
{% endfor %}
            barrier();
            filter_across();
            barrier();
        }

        int top = y + ROWS + {{ lines - 1 - above }};
        bool interior = top >= 0 && top + ROWS <= height{{ " && inside" if mode == "constant" }};
        if (y + ROWS < end && interior) {
{{ load_step("false") }}
        } else if (y + ROWS < end) {
{{ load_step("true") }}
        }

{% for quad in range(quads) %}
        QUAD rows{{ quad }} = tile[{{ quad }} * SPACING + local];
{% for lane in range(4) %}
        ITEM v{{ lines - 1 + 4 * quad + lane }} = rows{{ quad }}[{{ lane }}];
{% endfor %}
{% endfor %}
        if (y >= first && x < pitch) {
            {{ declare(qualifier ~ "ITEM", "out", rows) }}
{{ weigh("ITEM", rows, lines, "down", spare)
   if op == "sum" else compare("ITEM", rows, lines, op) }}
            int i = (int(kw_group_id.z) * height + y) * pitch + x;
            if (y + ROWS <= height) {
{% for r in range(rows) %}
                store_result(i + {{ r }} * pitch, value_of(out{{ r }}));
{% endfor %}
            } else {
{% for r in range(rows - 1) %}
                if (y + {{ r }} < height) store_result(i + {{ r }} * pitch, value_of(out{{ r }}));
{% endfor %}
            }
        }
{% for r in range(lines - 1) %}
        v{{ r }} = v{{ r + rows }};
{% endfor %}
    }
}
