// A small window on two neighbouring axes. A thread makes a block of outputs, `rows` by `lanes`,
// from values that it loads once into registers. The including file defines
// `VALUE filtered(VALUE window[])`; the compiler shares the work that neighbours have in common.
//
// A row is `pitch` values, `cell` to a pixel. Blocks are four lanes wide only where a cell is one
// value. One lane needs no alignment, and the threads of a group still load side by side.
{% set span = lanes + columns - 1 %}
#define PITCH {{ pitch or "pitch" }}
#define CELL {{ cell or "cell" }}

void filter_block(int x, int y, int plane, const bool at_edge) {
    int origin = plane * height * PITCH;
    int pixel = int(uint(x) / uint(CELL)) - {{ left }};
{% for c in range(span) %}
    int column{{ c }} = x + {{ c - left }} * CELL;
    if (at_edge) column{{ c }} += (folded(pixel + {{ c }}, width) - pixel - {{ c }}) * CELL;
{% endfor %}
{% for r in range(rows + lines - 1) %}

    int y{{ r }} = y + {{ r - above }};
    int row{{ r }} = origin + (at_edge ? folded(y{{ r }}, height) : y{{ r }}) * PITCH;
    VALUE {% for c in range(span) %}v{{ r }}_{{ c }}{{ ";" if loop.last else ", " }}{% endfor +%}
{% if wide %}
    if (!at_edge) {
{% for quad in range(-left // 4, (span - left + 3) // 4) %}
        {{ quad_type }} quad{{ loop.index0 }} = load4_x(row{{ r }} + x + {{ 4 * quad }});
{% set number = loop.index0 %}
{% for lane in range(4) if 0 <= 4 * quad + lane + left < span %}
        v{{ r }}_{{ 4 * quad + lane + left }} = quad{{ number }}[{{ lane }}];
{% endfor %}
{% endfor %}
    } else
{% endif %}
    {
{% for c in range(span) %}
        v{{ r }}_{{ c }} = fetch(
            row{{ r }} + column{{ c }},
            !at_edge || (within(y{{ r }}, height) && within(pixel + {{ c }}, width))
        );
{% endfor %}
    }
{% endfor %}
{% for r in range(rows) %}

{% for lane in range(lanes) %}
    VALUE out{{ r }}_{{ lane }} = filtered(VALUE[](
{% for line in range(lines) %}
        {%+ for c in range(columns) %}v{{ r + line }}_{{ lane + c }}{{ ", " if not loop.last }}{% endfor %}{{ "," if not loop.last }}
{% endfor %}
    ));
{% endfor %}
    if (!at_edge || y + {{ r }} < height) {
        int i = origin + (y + {{ r }}) * PITCH + x;
{% if wide %}
        store4_result(i, {{ quad_type }}(out{{ r }}_0, out{{ r }}_1, out{{ r }}_2, out{{ r }}_3));
{% else %}
{% for lane in range(lanes) %}
        if (!at_edge || x + {{ lane }} < PITCH) store_result(i + {{ lane }}, out{{ r }}_{{ lane }});
{% endfor %}
{% endif %}
    }
{% endfor %}
}

void main() {
{% if each %}
    KW_EACH(i) {
        uint row = uint(i) / uint(PITCH);
        filter_block(i - int(row) * PITCH, int(row % uint(height)), int(row / uint(height)), true);
    }
{% else %}
    const ivec2 block = ivec2({{ lanes }}, {{ rows }});
    ivec3 at = ivec3(kw_global_id) * ivec3(block, 1);
{% if interior %}
    // A whole group takes one path, so that no subgroup runs both.
    ivec2 low = ivec2(kw_group_id.xy * gl_WorkGroupSize.xy) * block;
    ivec2 high = low + ivec2(gl_WorkGroupSize.xy) * block;
    if (low.x >= {{ left }} * CELL && high.x + {{ columns - 1 - left }} * CELL <= PITCH
        && low.y >= {{ above }} && high.y + {{ lines - 1 - above }} <= height) {
        filter_block(at.x, at.y, at.z, false);
    } else
{% endif %}
    if (at.x < PITCH && at.y < height) filter_block(at.x, at.y, at.z, true);
{% endif %}
}
