// A group of 16×16 threads makes one square tile of float32 sums, each thread keeping its 4×4 or
// 8×8 in registers. Slabs of a and b pass through shared memory, the next being fetched while this
// one is used. The sums lie as matrix × row × slice × column.
{% set blocks = side // 64 %}
{% set slab = 1024 // side %}
#define SIDE {{ side }}
#define SLAB {{ slab }}
#define QUADS (SIDE / 4)

// Both hold a row of SIDE values for each k, twice over. a is written transposed, value by value.
shared vec4 a_slabs[2][{{ slab }}][{{ side // 4 + 1 }}];
shared vec4 b_slabs[2][{{ slab }}][{{ side // 4 }}];
{% for name, wide in (("a", a_wide), ("b", b_wide)) %}

// Four values of {{ name }}, with zeros for those past the `left` that remain in their row.
vec4 fetch_{{ name }}(int at, int left) {
    vec4 values = vec4(0.0);
    {% if wide %}
    if (left > 0) values = load4_{{ name }}(at);
    {% else %}
        {% for lane in range(4) %}
    if (left > {{ lane }}) values[{{ lane }}] = load_{{ name }}(at + {{ lane }});
        {% endfor %}
    {% endif %}
    return values;
}
{% endfor %}

void put(int row, int at, int left, vec4 values) {
    if (row >= rows) return;
{% if b_wide %}
    if (left > 0) store4_sums(at, values);
{% else %}
    {% for lane in range(4) %}
    if (left > {{ lane }}) store_sums(at + {{ lane }}, values[{{ lane }}]);
    {% endfor %}
{% endif %}
}

void main() {
    uint across = uint(columns + SIDE - 1) / SIDE, down = uint(rows + SIDE - 1) / SIDE;
    ivec2 corner = ivec2(kw_group % across, kw_group / across % down) * SIDE;
    uint layer = kw_group / (across * down);
    int slice = int(layer % uint(slices)), matrix = int(layer / uint(slices));

    // Each thread fetches four values of each slab.
    int a_row = int(kw_local / (SLAB / 4)), a_k = int(kw_local % (SLAB / 4)) * 4;
    int b_k = int(kw_local / QUADS), b_quad = int(kw_local % QUADS);
    int a_at = load_a_start(matrix) + min(corner.y + a_row, rows - 1) * depth + a_k;
    int b_at = load_b_start(matrix) + b_k * columns + corner.x + 4 * b_quad;
    int b_left = columns - corner.x - 4 * b_quad;
#define FETCH(k) \
    a_next = fetch_a(a_at + (k), depth - (k) - a_k); \
    b_next = fetch_b(b_at + (k) * columns, (k) + b_k < depth ? b_left : 0)

    // 32 neighbouring threads cover 8×4 quads, which takes the fewest reads of shared memory.
    uint x = (kw_local & 7u) | (kw_local >> 2 & 8u);
    uint y = (kw_local >> 3 & 3u) | (kw_local >> 4 & 12u);
{% for row in range(4 * blocks) %}
    {% for block in range(blocks) %}
    vec4 sum{{ row }}_{{ block }} = vec4(0.0);
    {% endfor %}
{% endfor %}

    vec4 a_next, b_next;
    FETCH(slice * SLAB);
    for (int k = slice * SLAB, turn = 0; k < depth; k += slices * SLAB, turn ^= 1) {
{% for lane in range(4) %}
        a_slabs[turn][a_k + {{ lane }}][a_row >> 2][a_row & 3] = a_next[{{ lane }}];
{% endfor %}
        b_slabs[turn][b_k][b_quad] = b_next;
        barrier();
        FETCH(k + slices * SLAB);
        for (int step = 0; step < SLAB; step++) {
{% for block in range(blocks) %}
            vec4 a{{ block }} = a_slabs[turn][step][y + {{ 16 * block }}u];
            vec4 b{{ block }} = b_slabs[turn][step][x + {{ 16 * block }}u];
{% endfor %}
{% for row in range(4 * blocks) %}
    {% for block in range(blocks) %}
            sum{{ row }}_{{ block }} = fma(vec4(a{{ row // 4 }}[{{ row % 4 }}]), b{{ block }}, sum{{ row }}_{{ block }});
    {% endfor %}
{% endfor %}
        }
    }

    int row, column;
{% for row in range(4 * blocks) %}
    row = corner.y + 4 * int(y) + {{ row // 4 * 64 + row % 4 }};
    {% for block in range(blocks) %}
    column = corner.x + 4 * int(x) + {{ 64 * block }};
    put(row, ((matrix * rows + row) * slices + slice) * columns + column, columns - column, sum{{ row }}_{{ block }});
    {% endfor %}
{% endfor %}
}
