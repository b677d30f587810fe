// Several passes of a loop in shared memory. A group loads a window of each carried field, and
// after every pass a rim of it is out of date; what is left in the middle is written. The window
// lies on the grid as on a torus, so each of its cells is a real one and finds its neighbours by
// the stencil's own rule for edges.
const ivec2 GRID = ivec2({{ width }}, {{ height }});
const ivec2 WINDOW = ivec2({{ window[0] }}, {{ window[1] }});
const int ROWS = {{ rows }};
const int PASSES = {{ passes }};
const int REACH = {{ reach }};
const int RIM = PASSES * REACH;
// Cells on the window's border read beyond it. What they get is never used.
const int MARGIN = REACH * ({{ window[0] }} + 1);

{% for type in types %}
shared {{ type }} window{{ loop.index0 }}[{{ window[0] * window[1] }} + 2 * MARGIN];
{{ type }} next{{ loop.index0 }}[ROWS];
{% endfor %}
ivec2 corner;

ivec2 wrapped(ivec2 cell) {
    return ivec2(kw_wrap_near(corner.x + cell.x, GRID.x), kw_wrap_near(corner.y + cell.y, GRID.y));
}

// The flat position in the grid of a cell of the window, and the reverse.
int in_grid(ivec2 cell) { return wrapped(cell).y * GRID.x + wrapped(cell).x; }

int in_window(int i) {
    ivec2 at = ivec2(uint(i) % uint(GRID.x), uint(i) / uint(GRID.x)) - corner;
    at = min(ivec2(kw_wrap_near(at.x, GRID.x), kw_wrap_near(at.y, GRID.y)), WINDOW - 1);
    return MARGIN + at.y * WINDOW.x + at.x;
}

// A thread's column of cells where no edge is near: every neighbour is at a fixed distance.
void advance_inside(int i, int first) {
{% for line in inside %}
    {{ line }}
{% endfor %}
}

void advance_anywhere(int i, int row) {
{% for line in anywhere %}
    {{ line }}
{% endfor %}
}

void main() {
    corner = ivec2(kw_group_id.xy) * (WINDOW - 2 * RIM) - RIM;
    ivec2 top = ivec2(gl_LocalInvocationID.xy) * ivec2(1, ROWS);
    int first = MARGIN + top.y * WINDOW.x + top.x;
    ivec2 start = wrapped(top);
{% if anywhere %}
    bool inside = all(greaterThanEqual(start, ivec2(REACH)))
        && all(lessThanEqual(start + ivec2(1, ROWS) + REACH, GRID));
{% endif %}

    for (int row = 0; row < ROWS; row++) {
        int i = in_grid(top + ivec2(0, row));
{% for type in types %}
        next{{ loop.index0 }}[row] = before{{ loop.index0 }}[i];
{% endfor %}
    }
    for (int pass = 0; pass < PASSES; pass++) {
        for (int row = 0; row < ROWS; row++) {
{% for type in types %}
            window{{ loop.index0 }}[first + row * WINDOW.x] = next{{ loop.index0 }}[row];
{% endfor %}
        }
        barrier();
{% if anywhere %}
        if (inside) {
            advance_inside(start.y * GRID.x + start.x, first);
        } else {
{% for row in range(rows) %}
            advance_anywhere(in_grid(top + ivec2(0, {{ row }})), {{ row }});
{% endfor %}
        }
{% else %}
        // The stencil wraps as the window does, so no cell is near an edge.
        advance_inside(0, first);
{% endif %}
        barrier();
    }
    for (int row = 0; row < ROWS; row++) {
        ivec2 cell = top + ivec2(0, row), at = corner + cell;
        if (all(greaterThanEqual(cell, ivec2(RIM))) && all(lessThan(cell, WINDOW - RIM))
            && all(lessThan(at, GRID))) {
{% for type in types %}
            after{{ loop.index0 }}[at.y * GRID.x + at.x] = next{{ loop.index0 }}[row];
{% endfor %}
        }
    }
}
