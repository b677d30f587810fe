// Compaction in one pass. A tile packs what it keeps into shared memory while the tiles before it
// report their counts, and then writes it out in whole cache lines.
{% include "primitive/operation.glsl" %}
#include "lib/workgroup.glsl"
{% set quads = geometry.items // 4 %}

#define TILE (KW_THREADS * KW_ITEMS)
{% if element %}
shared {{ element }} packed_values[TILE];
{% endif %}
{% if indices %}
shared int packed_places[TILE];
{% endif %}

int index_of(int tile, uint team, int quad) {
    return tile * TILE + 4 * ((int(team) * {{ quads }} + quad) * LANES + int(kw_lane));
}

// A bit for each of four elements that is kept.
uint fetch_mask(int index) {
    uvec4 four = load4_mask(min(index, (size - 1) & ~3));
    // The padding may hold any number.
    four &= 1u;
    uint bits = four.x | four.y << 1 | four.z << 2 | four.w << 3;
    return bits & ((1u << clamp(size - index, 0, 4)) - 1u);
}
{% if element %}

#define Four {{ element }}[4]

Four fetch(int index) {
{% if wide %}
    {{ wide }} four = load4_x(min(index, (size - 1) & ~3));
    return Four(four.x, four.y, four.z, four.w);
{% else %}
    ivec4 at = min(index + ivec4(0, 1, 2, 3), size - 1);
    return Four(load_x(at.x), load_x(at.y), load_x(at.z), load_x(at.w));
{% endif %}
}
{% endif %}

void pack(int slot, uint bits, int index{{ ", Four four" if element }}) {
    for (int k = 0; k < 4; k++) {
        if ((bits & (1u << k)) == 0u) continue;
{% if element %}
        packed_values[slot] = four[k];
{% endif %}
{% if indices %}
        packed_places[slot] = index + k;
{% endif %}
        slot++;
    }
}
{% if levels %}

int recount(int line, int tile) {
    int own = 0;
    for (int quad = 0; quad < TEAMS * {{ quads }}; quad++) {
        own += bitCount(fetch_mask(index_of(tile, 0u, quad)));
    }
    return kw_team_read(kw_team_inclusive(own), uint(LANES - 1));
}

{% include "primitive/chain.glsl" %}
{% endif %}

void main() {
    if (kw_group >= uint(tiles)) return;
    int tile = int(kw_group);
{% for quad in range(quads) %}
    uint bits{{ quad }} = fetch_mask(index_of(tile, kw_team, {{ quad }}));
{% endfor %}
{% for quad in range(quads) if element %}
    Four four{{ quad }} = fetch(index_of(tile, kw_team, {{ quad }}));
{% endfor %}
    int running = 0;
    int total;
{% for quad in range(quads) %}
    int slot{{ quad }} = running + kw_team_exclusive(bitCount(bits{{ quad }}), total);
    running += total;
{% endfor %}
    int team_start = kw_teams_exclusive(running, total);
{% if levels %}
    chain_publish(0, tile, total);
{% endif %}
{% for quad in range(quads) %}
    pack(team_start + slot{{ quad }}, bits{{ quad }}, index_of(tile, kw_team, {{ quad }}){{ ", four%d" % quad if element }});
{% endfor %}
{% if levels %}
    int start = chain_before(0, tile, total);
{% else %}
    int start = 0;
    barrier();
{% endif %}
    if (tile == tiles - 1 && kw_local == 0u) count[0] = start + total;
    for (int slot = int(kw_local) - (start & (LANES - 1)); slot < total; slot += KW_THREADS) {
        if (slot < 0) continue;
{% if element %}
        kept[start + slot] = packed_values[slot];
{% endif %}
{% if indices %}
        places[start + slot] = packed_places[slot];
{% endif %}
    }
}
