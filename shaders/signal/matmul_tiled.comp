// A group of 16×16 threads makes one square tile of float32 sums, each thread keeping its 4×4 or
// 8×8 in registers. Slabs of a and b pass through shared memory, the next being fetched while this
// one is used. The sums lie as matrix × row × slice × column.
{% set blocks = side // 64 %}
{# Each thread fetches four values of either slab. Slabs twice as deep were no quicker. #}
{% set slab = 1024 // side %}
#define SIDE {{ side }}
#define SLAB {{ slab }}

// For each k, SIDE values of a's column and of b's row. The extra quad spreads writes over banks.
shared vec4 a_slabs[2][{{ slab }}][{{ side // 4 + 1 }}];
shared vec4 b_slabs[2][{{ slab }}][{{ side // 4 }}];

// Past an edge these repeat the last value, because a branch would make each load wait in turn.
vec4 fetch_a(ivec4 row_starts, int k) {
    ivec4 at = row_starts + min(k, depth - 1);
    return vec4(load_a(at.x), load_a(at.y), load_a(at.z), load_a(at.w));
}

vec4 fetch_b(ivec4 column_starts, int k) {
    ivec4 at = column_starts + min(k, depth - 1) * columns;
{% if wide %}
    return load4_b(at.x);
{% else %}
    return vec4(load_b(at.x), load_b(at.y), load_b(at.z), load_b(at.w));
{% endif %}
}

void put(ivec2 layer, int row, int column, vec4 values) {
    if (row >= rows) return;
    int at = ((layer.x * rows + row) * slices + layer.y) * columns + column;
{% if wide %}
    if (column < columns) store4_sums(at, values);
{% else %}
    {% for lane in range(4) %}
    if (column + {{ lane }} < columns) store_sums(at + {{ lane }}, values[{{ lane }}]);
    {% endfor %}
{% endif %}
}

void main() {
    uint across = uint(columns + SIDE - 1) / SIDE, down = uint(rows + SIDE - 1) / SIDE;
    ivec2 corner = ivec2(kw_group % across, kw_group / across % down) * SIDE;
    // Which matrix, and which slice of its sums.
    uint number = kw_group / (across * down);
    ivec2 layer = ivec2(number / uint(slices), number % uint(slices));

    // What this thread fetches. Its neighbours take the next k of a, and the next quad of b.
    const ivec4 lanes = ivec4(0, 1, 2, 3);
    int a_k = int(kw_local % SLAB), a_quad = int(kw_local / SLAB);
    int b_k = int(kw_local / (SIDE / 4)), b_quad = int(kw_local % (SIDE / 4));
    ivec4 a_at = load_a_start(layer.x) + min(corner.y + 4 * a_quad + lanes, rows - 1) * depth;
    ivec4 b_at = load_b_start(layer.x) + min(corner.x + 4 * b_quad + lanes, columns - {{ 4 if wide else 1 }});

    // 32 neighbouring threads cover 8×4 quads, which takes the fewest reads of shared memory.
    uint x = (kw_local & 7u) | (kw_local >> 2 & 8u);
    uint y = (kw_local >> 3 & 3u) | (kw_local >> 4 & 12u);
{% for row in range(4 * blocks) %}
    {% for block in range(blocks) %}
    vec4 sum{{ row }}_{{ block }} = vec4(0.0);
    {% endfor %}
{% endfor %}

    int k = layer.y * SLAB;
    vec4 a_next = fetch_a(a_at, k + a_k), b_next = fetch_b(b_at, k + b_k);
    for (int turn = 0; k < depth; turn ^= 1) {
        a_slabs[turn][a_k][a_quad] = k + a_k < depth ? a_next : vec4(0.0);
        b_slabs[turn][b_k][b_quad] = k + b_k < depth ? b_next : vec4(0.0);
        k += slices * SLAB;
        a_next = fetch_a(a_at, k + a_k);
        b_next = fetch_b(b_at, k + b_k);
        barrier();
        vec4 a{{ range(blocks) | join(", a") }}, b{{ range(blocks) | join(", b") }};
{# Written out: as a loop this took 3.85 ms rather than 3.21 for 4096² on an H100. #}
{% for step in range(slab) %}
    {% for block in range(blocks) %}
        a{{ block }} = a_slabs[turn][{{ step }}][y + {{ 16 * block }}u];
        b{{ block }} = b_slabs[turn][{{ step }}][x + {{ 16 * block }}u];
    {% endfor %}
    {% for row in range(4 * blocks) %}
        {% for block in range(blocks) %}
            {% set sum = "sum%d_%d" % (row, block) %}
        {{ sum }} = fma(vec4(a{{ row // 4 }}[{{ row % 4 }}]), b{{ block }}, {{ sum }});
        {% endfor %}
    {% endfor %}
{% endfor %}
    }

    ivec2 first = corner + 4 * ivec2(x, y);
{% for row in range(4 * blocks) %}
    {% for block in range(blocks) %}
    put(layer, first.y + {{ row // 4 * 64 + row % 4 }}, first.x + {{ 64 * block }}, sum{{ row }}_{{ block }});
    {% endfor %}
{% endfor %}
}
