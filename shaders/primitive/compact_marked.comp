// Compaction with subgroups, in two launches that between them read everything once. The first
// packs the mask into bits and counts each tile. The second moves what is marked, and no workgroup
// waits for another. A team takes KW_ITEMS rows of LANES elements, and lane k holds row k's marks.
{% include "primitive/operation.glsl" %}
#include "lib/{{ "total" if counting else "workgroup" }}.glsl"
{% set rows = range(geometry.items) %}

void main() {
    if (kw_group >= uint(tiles)) return;
    int first_row = (int(kw_group) * TEAMS + int(kw_team)) * KW_ITEMS;
    int first = first_row * LANES + int(kw_lane);
    bool has_row = kw_lane < uint(KW_ITEMS);
    uint own = 0u;
{% if counting %}
{% if by_fours %}
    // A load covers four rows, and gives each lane a nibble of one. The lanes that share a row then
    // transpose their nibbles, after which each has the whole row of one load.
{% set sharing = lanes // 4 %}
    int four = first_row * LANES + 4 * int(kw_lane), last = (size - 1) & ~3;
{% for k in range(sharing) %}
    uvec4 keep{{ k }} = min(load4_mask(min(four + {{ 4 * k }} * LANES, last)), 1u);
    own |= (keep{{ k }}.x | keep{{ k }}.y << 1 | keep{{ k }}.z << 2 | keep{{ k }}.w << 3) << {{ 4 * k }};
{% endfor %}
{% for reach, low in [(4, "0x0000FFFFu"), (2, "0x00FF00FFu"), (1, "0x0F0F0F0Fu")] if reach < sharing %}
    uint other{{ reach }} = subgroupShuffle(own, kw_lane ^ {{ reach }}u);
    own = (kw_lane & {{ reach }}u) == 0u
        ? own & {{ low }} | (other{{ reach }} & {{ low }}) << {{ 4 * reach }}
        : own & ~{{ low }} | (other{{ reach }} & ~{{ low }}) >> {{ 4 * reach }};
{% endfor %}
    int row = first_row + int(kw_lane % {{ sharing }}u * 4u + kw_lane / {{ sharing }}u);
{% else %}
{% for k in rows %}
    uint keep{{ k }} = load_mask(min(first + {{ k }} * LANES, size - 1));
{% endfor %}
{% for k in rows %}
    uint row{{ k }} = subgroupBallot(keep{{ k }} != 0u).x;
    if (kw_lane == {{ k }}u) own = row{{ k }};
{% endfor %}
    int row = first_row + int(kw_lane);
{% endif %}
    int present = size - row * LANES;
    if (present < LANES) own &= (1u << max(present, 0)) - 1u;
    if (has_row) marks[row] = own;
    int total = kw_workgroup_total(bitCount(own));
    if (kw_leader) counts[kw_group] = total;
{% else %}
    if (has_row) own = marks[first_row + int(kw_lane)];
    int end = ends[kw_group];
    // Drivers move no load above a store, so all of them come first.
{% for k in rows if element %}
    {{ element }} value{{ k }} = load_x(min(first + {{ k }} * LANES, size - 1));
{% endfor %}
    int total;
    int start = kw_workgroup_exclusive(bitCount(own), total);
    start += end - total;
{% for k in rows %}
    uint row{{ k }} = subgroupShuffle(own, {{ k }}u);
    int place{{ k }} = subgroupShuffle(start, {{ k }}u) + bitCount(row{{ k }} & gl_SubgroupLtMask.x);
    if ((row{{ k }} >> kw_lane & 1u) != 0u) {
{% if element %}
        kept[place{{ k }}] = value{{ k }};
{% endif %}
{% if indices %}
        places[place{{ k }}] = first + {{ k }} * LANES;
{% endif %}
    }
{% endfor %}
{% endif %}
}
