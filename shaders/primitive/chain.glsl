{# Include it after `State recount(int line, int tile)`, with which one team totals a tile. #}
// How a tile learns the total of those before it, within one launch.
//
// Tiles publish their totals as the leaves of a tree with LANES children a node, and the last tile
// under a node publishes that node's. A tile then needs only the earlier siblings on its path to the
// root. No wait runs along the whole line, and the order of combining is fixed, so floats repeat.
// OpenGL does not promise that other workgroups make progress: a team that has asked `patience`
// times works out the missing total itself, to the same bits.
{% set lane_bits = lanes.bit_length() - 1 %}
#define READY 0x10000u

shared Words before_siblings[{{ levels }}];

int link_of(int level, int line, int node) {
    return level * results + line * tiles + node;
}

// Only 32 bits are sure to be written at once, so each word has its own mark.
void publish(int link, State state) {
    uvec2 words = uvec2(packed_state(state));
    links4[link] = uvec4(words & 0xffffu, words >> 16) | READY;
}

bool receive(int link, inout State state) {
    uvec4 halves = links4[link];
    if ((halves.x & halves.y & halves.z & halves.w & READY) == 0u) return false;
    state = unpacked_state(Words((halves.xy & 0xffffu) | (halves.zw << 16)));
    return true;
}

State first_lanes(State state, int count) {
    State total = kw_team_read(kw_team_inclusive(state), uint(max(count - 1, 0)));
    return count == 0 ? IDENTITY : total;
}
{% for level in range(levels) %}

// The totals of `count` nodes of level {{ level }}, one in each lane.
State siblings{{ level }}(int line, int first, int count) {
    int link = link_of({{ level }}, line, first + int(kw_lane));
    State state = IDENTITY;
    bool missing = int(kw_lane) < count;
    for (int tries = 0; tries < patience && subgroupAny(missing); tries++) {
        if (missing) missing = !receive(link, state);
    }
    for (uint lost = subgroupBallot(missing).x; lost != 0u; lost &= lost - 1u) {
        int lane = findLSB(lost);
{% if level %}
        State child = siblings{{ level - 1 }}(line, (first + lane) * LANES, LANES);
        State total = combine(first_lanes(child, LANES - 1), kw_team_read(child, uint(LANES - 1)));
{% else %}
        State total = recount(line, first + lane);
{% endif %}
        if (int(kw_lane) == lane) {
            state = total;
            publish(link, total);
        }
    }
    return state;
}
{% endfor %}

// Call it as early as the tile's total is known.
void chain_publish(int line, int tile, State total) {
    if (kw_local == 0u) publish(link_of(0, line, tile), total);
}

// The total of the line's earlier tiles. Every thread must call it, and it holds a barrier.
State chain_before(int line, int tile, State total) {
{% for level in range(levels) %}
    if (kw_team == uint({{ level }} % TEAMS)) {
        int node = tile >> {{ lane_bits * level }};
        int count = node & (LANES - 1);
        State before = first_lanes(siblings{{ level }}(line, node - count, count), count);
        if (kw_lane == 0u) before_siblings[{{ level }}] = packed_state(before);
{% if level == 0 and levels > 1 %}
        if (kw_lane == 0u && count == LANES - 1) {
            publish(link_of(1, line, tile >> {{ lane_bits }}), combine(before, total));
        }
{% endif %}
    }
{% endfor %}
    barrier();
    State before = IDENTITY;
{% for level in range(levels) %}
    before = combine(unpacked_state(before_siblings[{{ level }}]), before);
{% if level + 1 < levels and levels > 2 %}
    total = combine(unpacked_state(before_siblings[{{ level }}]), total);
{% if level %}
    if (kw_local == 0u && ((tile + 1) & {{ lanes ** (level + 1) - 1 }}) == 0) {
        publish(link_of({{ level + 1 }}, line, tile >> {{ lane_bits * (level + 1) }}), total);
    }
{% endif %}
{% endif %}
{% endfor %}
    return before;
}
