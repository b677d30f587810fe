// A group makes one tile of sums, each thread keeping some blocks of 4×4 in its registers. Slabs of
// a and b pass through shared memory, the next being fetched while this one is used. The sums lie
// as matrix × row × slice × column.
{% set slab, threads = tile.slab, tile.threads %}
{# The threads lie as `height` rows of `width`, and so do the blocks that they make together. #}
{% set width, height = tile.columns // 4 // tile.across, tile.rows // 4 // tile.down %}
{% set a_quads, b_quads = tile.rows * slab // 4, tile.columns * slab // 4 %}
{% set a_rounds, b_rounds = range(0, a_quads, threads), range(0, b_quads, threads) %}
{% set a_pitch, b_pitch = tile.rows // 4 + 1, tile.columns // 4 %}
#define Quad {{ quad }}
#define SLAB {{ slab }}
const ivec2 TILE = ivec2({{ tile.columns }}, {{ tile.rows }});

// For each k, the tile's part of a's column and of b's row. An extra quad spreads writes over banks.
shared Quad a_slabs[{{ tile.buffers * slab * a_pitch }}];
shared Quad b_slabs[{{ tile.buffers * slab * b_pitch }}];

Quad add_product(Quad x, Quad y, Quad sum) {
    return {{ "fma(x, y, sum)" if type in ("float", "double") else "sum + x * y" }};
}

// Past an edge these repeat the last value, because a branch would make each load wait in turn.
Quad fetch_a(ivec4 row_starts, int k) {
    ivec4 at = row_starts + {{ "min(k, depth - 1)" if ragged else "k" }};
    return Quad(load_a(at.x), load_a(at.y), load_a(at.z), load_a(at.w));
}

Quad fetch_b(ivec4 column_starts, int k) {
    ivec4 at = column_starts + {{ "min(k, depth - 1)" if ragged else "k" }} * columns;
{% if wide %}
    return load4_b(at.x);
{% else %}
    return Quad(load_b(at.x), load_b(at.y), load_b(at.z), load_b(at.w));
{% endif %}
}

Quad or_zero(Quad values, int k) {
    return {{ "k < depth ? values : Quad(0)" if ragged else "values" }};
}

void put(ivec2 layer, int row, int column, Quad values) {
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
{% macro fetch() %}
    {% for n in a_rounds %}
    a_next{{ n }} = fetch_a(a_at{{ n }}, k + a_k);
    {% endfor %}
    {% for n in b_rounds %}
    b_next{{ n }} = fetch_b(b_at, k + b_k + {{ n // b_pitch }});
    {% endfor %}
{% endmacro %}

void main() {
    uvec2 tiles = uvec2((ivec2(columns, rows) + TILE - 1) / TILE);
    ivec2 corner = ivec2(kw_group % tiles.x, kw_group / tiles.x % tiles.y) * TILE;
    // Which matrix, and which slice of its sums.
    uint number = kw_group / (tiles.x * tiles.y);
    ivec2 layer = ivec2(number / uint(slices), number % uint(slices));

    // What this thread fetches. Its neighbours take the next k of a, and the next quad of b.
    const ivec4 lanes = ivec4(0, 1, 2, 3);
    int a_k = int(kw_local % {{ slab }}u), a_row = int(kw_local % {{ a_quads }}u / {{ slab }}u);
    int b_k = int(kw_local % {{ b_quads }}u / {{ b_pitch }}u), b_quad = int(kw_local % {{ b_pitch }}u);
{% for n in a_rounds %}
    ivec4 a_at{{ n }} = load_a_start(layer.x) + min(corner.y + 4 * (a_row + {{ n // slab }}) + lanes, rows - 1) * depth;
{% endfor %}
    ivec4 b_at = load_b_start(layer.x) + min(corner.x + 4 * b_quad + lanes, columns - {{ 4 if wide else 1 }});
    Quad a_next{{ a_rounds | join(", a_next") }}, b_next{{ b_rounds | join(", b_next") }};

    // Threads zigzag over two rows of up to 8 blocks, so that pairs share a read of shared memory.
{% set run = [width, 8] | min %}
    uint x = kw_local / 2u % {{ run }}u + kw_local / {{ run * height }}u * {{ run }}u;
    uint y = kw_local % 2u + kw_local / {{ 2 * run }}u % {{ height // 2 }}u * 2u;
{% for row in range(4 * tile.down) %}
    {% for block in range(tile.across) %}
    Quad sum{{ row }}_{{ block }} = Quad(0);
    {% endfor %}
{% endfor %}

    int k = layer.y * SLAB;
{{ fetch() }}
    for (int turn = 0; k < depth; turn ^= {{ tile.buffers - 1 }}) {
        int a_slab = turn * {{ slab * a_pitch }}, b_slab = turn * {{ slab * b_pitch }};
{% if tile.buffers == 1 %}
        barrier();
{% endif %}
{% for n in a_rounds %}
        {{ "if (kw_local < %du) " % a_quads if a_quads < threads }}a_slabs[a_slab + a_k * {{ a_pitch }} + a_row + {{ n // slab }}] = or_zero(a_next{{ n }}, k + a_k);
{% endfor %}
{% for n in b_rounds %}
        {{ "if (kw_local < %du) " % b_quads if b_quads < threads }}b_slabs[b_slab + int(kw_local) + {{ n }}] = or_zero(b_next{{ n }}, k + b_k + {{ n // b_pitch }});
{% endfor %}
        k += slices * SLAB;
        if (k < depth) {
{{ fetch() | indent(8, first=true) }}        }
        barrier();
        Quad a{{ range(tile.down) | join(", a") }}, b{{ range(tile.across) | join(", b") }};
{# Written out: as a loop this took 3.85 ms rather than 3.21 for 4096² on an H100. #}
{% for step in range(slab) %}
    {% for block in range(tile.down) %}
        a{{ block }} = a_slabs[a_slab + int(y) + {{ step * a_pitch + height * block }}];
    {% endfor %}
    {% for block in range(tile.across) %}
        b{{ block }} = b_slabs[b_slab + int(x) + {{ step * b_pitch + width * block }}];
    {% endfor %}
    {% for row in range(4 * tile.down) %}
        {% for block in range(tile.across) %}
            {% set sum = "sum%d_%d" % (row, block) %}
        {{ sum }} = add_product(Quad(a{{ row // 4 }}[{{ row % 4 }}]), b{{ block }}, {{ sum }});
        {% endfor %}
    {% endfor %}
{% endfor %}
    }

    ivec2 first = corner + 4 * ivec2(x, y);
{% for row in range(4 * tile.down) %}
    {% for block in range(tile.across) %}
    put(layer, first.y + {{ row // 4 * 4 * height + row % 4 }}, first.x + {{ 4 * width * block }}, sum{{ row }}_{{ block }});
    {% endfor %}
{% endfor %}
}
