// A small window on two neighbouring axes. A thread makes several rows of outputs from values that
// it loads once into registers. The including file defines `VALUE filtered(VALUE window[])`;
// the compiler shares the work that neighbouring windows have in common.
//
// If it sets `prepares`, it also defines `bool prepare()`, which runs first and tells whether its
// `filtered_quickly` will do.
//
// A row is `pitch` values, `cell` to a pixel.
{% set prepares = prepares | default(false) %}
#define CELL {{ cell or "cell" }}

// One value wide, anywhere in the picture. Row r is stored if bit r of `wanted` is set.
void filter_column(int x, int y, int plane, uint wanted) {
    int origin = plane * height * pitch;
    int pixel = int(uint(x) / uint(CELL));
{% for c in range(columns) %}
    int column{{ c }} = x + (folded(pixel + {{ c - left }}, width) - pixel) * CELL;
    bool across{{ c }} = within(pixel + {{ c - left }}, width);
{% endfor %}
{% for r in range(rows + lines - 1) %}

    int row{{ r }} = origin + folded(y + {{ r - above }}, height) * pitch;
    bool down{{ r }} = within(y + {{ r - above }}, height);
{% for c in range(columns) %}
    VALUE v{{ r }}_{{ c }} = fetch(row{{ r }} + column{{ c }}, down{{ r }} && across{{ c }});
{% endfor %}
{% endfor %}
{% for r in range(rows) %}

    VALUE out{{ r }} = filtered(VALUE[](
{% for line in range(lines) %}
{% for c in range(columns) %}
        v{{ r + line }}_{{ c }}{{ "," if line < lines - 1 or not loop.last }}
{% endfor %}
{% endfor %}
    ));
    if (y + {{ r }} < height && (wanted & {{ 2 ** r }}u) != 0u) {
        store_result(origin + (y + {{ r }}) * pitch + x, out{{ r }});
    }
{% endfor %}
}
{% if wide %}
{% set most_skew = 3 if phase else 0 %}

// Four values wide, away from the edges, from position i, which is a multiple of 4. Where the pitch
// is not, each row starts up to three values further left, so that all loads and stores are whole
// quads. qR_N is quad N of row R of the inputs.
void filter_quads(int i) {
{% set first = -((3 + left * cell + 3) // 4) %}
{% for r in range(rows + lines - 1) %}
{% set skew = (r - above) * phase % 4 %}
{% set low, high = skew - most_skew - left * cell, skew + 3 + (columns - 1 - left) * cell %}
    int row{{ r }} = i + {{ r - above }} * pitch - {{ skew }};
{% for quad in range(low // 4, high // 4 + 1) %}
    {{ quad_type }} q{{ r }}_{{ quad - first }} = load4_x(row{{ r }} + {{ 4 * quad }});
{% endfor %}
{% endfor %}
{% for r in range(rows) %}

    store4_result(i + {{ r }} * pitch - {{ r * phase % 4 }}, {{ quad_type }}(
{% for lane in range(4) %}
        filtered{{ "_quickly" if prepares }}(VALUE[](
{% for line in range(r, r + lines) %}
{% set start = (line - above) * phase % 4 - r * phase % 4 + lane - left * cell %}
{% set more = not loop.last %}
{% for at in range(start, start + columns * cell, cell) %}
            q{{ line }}_{{ at // 4 - first }}.{{ "xyzw"[at % 4] }}{{ "," if more or not loop.last }}
{% endfor %}
{% endfor %}
        )){{ "," if not loop.last }}
{% endfor %}
    ));
{% endfor %}
}

void filter_rows(int y, int plane, bool quick) {
    const int threads = int(gl_WorkGroupSize.x), most_skew = {{ most_skew }};
    int row = (plane * height + y) * pitch;
    int start = int(kw_group_id.x) * 4 * threads - (row & 3), end = start + 4 * threads;
    // A row of threads takes one path, so that no subgroup runs both.
    if (quick && start - most_skew >= {{ left }} * CELL
        && end + {{ columns - 1 - left }} * CELL <= pitch
        && y >= {{ above }} && y + {{ rows + lines - 1 - above }} <= height) {
        filter_quads(row + start + 4 * int(gl_LocalInvocationID.x));
        return;
    }
    int first = max(start - most_skew, 0) + int(gl_LocalInvocationID.x);
    for (int x = first; x < min(end, pitch); x += threads) {
        uint wanted = 0u;
{% for r in range(rows) %}
        if (within(x + {{ r * phase % 4 }} - start, 4 * threads)) wanted |= {{ 2 ** r }}u;
{% endfor %}
        filter_column(x, y, plane, wanted);
    }
}
{% endif %}

void main() {
    bool quick = {{ "prepare()" if prepares else "true" }};
{% if each %}
    KW_EACH(i) {
        uint row = uint(i) / uint(pitch);
        filter_column(i - int(row) * pitch, int(row % uint(height)), int(row / uint(height)), 1u);
    }
{% elif narrow %}
    if (kw_thread >= uint(kw_extent.x)) return;
    uint band = kw_thread / uint(pitch), bands = uint(height + {{ rows - 1 }}) / {{ rows }}u;
    uint plane = band / bands;
    filter_column(
        int(kw_thread) - int(band) * pitch, int(band - plane * bands) * {{ rows }}, int(plane), ~0u
    );
{% else %}
    int y = int(kw_global_id.y) * {{ rows }}, plane = int(kw_global_id.z);
{% if wide %}
    if (y < height) filter_rows(y, plane, quick);
{% else %}
    int x = int(kw_global_id.x);
    if (x < pitch && y < height) filter_column(x, y, plane, ~0u);
{% endif %}
{% endif %}
}
