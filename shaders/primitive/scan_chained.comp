// The scan in one pass, which reads and writes each element once. A team takes consecutive
// elements, four to a lane at a time, and holds them in registers until the tile's start is known.
{% include "primitive/operation.glsl" %}
#include "lib/workgroup.glsl"
{% set quads = geometry.items // 4 %}

#define Four {{ result }}[4]

// Where a lane's four elements start in their line.
int index_of(int tile, uint team, int quad) {
    return tile * (KW_THREADS * KW_ITEMS) + 4 * ((int(team) * {{ quads }} + quad) * LANES + int(kw_lane));
}

// What lies past the end of the line reaches no result, so any value serves there.
Four fetch(int line, int index) {
    int start = line * line_length;
{% if wide %}
    {{ wide }} four = load4_x(start + min(index, (line_length - 1) & ~3));
    return Four(four.x, four.y, four.z, four.w);
{% else %}
    ivec4 at = start + min(index + ivec4(0, 1, 2, 3), line_length - 1);
    return Four(load_x(at.x), load_x(at.y), load_x(at.z), load_x(at.w));
{% endif %}
}

// Move the team's `running` total past its next elements, and give the total before this lane's.
State advance(inout State running, Four four) {
    State own = State(four[0]);
    for (int k = 1; k < 4; k++) own = combine(own, State(four[k]));
    State total;
    State before = combine(running, kw_team_exclusive(own, total));
    running = combine(running, total);
    return before;
}

void finish(int line, int index, State state, Four four) {
    for (int k = 0; k < 4; k++) {
        State after = combine(state, State(four[k]));
        four[k] = {{ result }}({{ "state" if exclusive else "after" }});
        state = after;
    }
    int at = line * line_length + index;
{% if wide %}
    if (index < line_length) store4_result(at, {{ wide }}(four[0], four[1], four[2], four[3]));
{% else %}
    for (int k = 0; k < 4; k++) {
        if (index + k < line_length) store_result(at + k, four[k]);
    }
{% endif %}
}
{% if levels %}

State recount(int line, int tile) {
    State own = IDENTITY;
    for (uint team = 0u; team < uint(TEAMS); team++) {
        State running = IDENTITY;
        for (int quad = 0; quad < {{ quads }}; quad++) {
            advance(running, fetch(line, index_of(tile, team, quad)));
        }
        if (kw_lane == team) own = running;
    }
    State total;
    kw_team_exclusive(own, total);
    return total;
}

{% include "primitive/chain.glsl" %}
{% endif %}

void main() {
    if (kw_group >= uint(results)) return;
    int line = {{ "0" if one_line else "int(kw_group / uint(tiles))" }};
    int tile = int(kw_group) - line * tiles;
{% for quad in range(quads) %}
    Four four{{ quad }} = fetch(line, index_of(tile, kw_team, {{ quad }}));
{% endfor %}
    State running = IDENTITY;
{% for quad in range(quads) %}
    State before{{ quad }} = advance(running, four{{ quad }});
{% endfor %}
    State total;
    State start = kw_teams_exclusive(running, total);
{% if levels %}
    chain_publish(line, tile, total);
    start = combine(chain_before(line, tile, total), start);
{% endif %}
{% for quad in range(quads) %}
    finish(line, index_of(tile, kw_team, {{ quad }}), combine(start, before{{ quad }}), four{{ quad }});
{% endfor %}
}
