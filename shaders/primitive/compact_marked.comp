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
{% for k in rows %}
    uint keep{{ k }} = load_mask(min(first + {{ k }} * LANES, size - 1));
{% endfor %}
{% for k in rows %}
    uint row{{ k }} = subgroupBallot(keep{{ k }} != 0u).x;
    if (kw_lane == {{ k }}u) own = row{{ k }};
{% endfor %}
    int present = size - (first_row + int(kw_lane)) * LANES;
    if (present < LANES) own &= (1u << max(present, 0)) - 1u;
    if (has_row) marks[first_row + int(kw_lane)] = own;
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
