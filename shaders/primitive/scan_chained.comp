// The scan in one pass, which reads and writes each element once. A team takes consecutive
// elements, four to a lane at a time, and holds them in registers until the tile's start is known.
{% include "primitive/operation.glsl" %}
#include "lib/workgroup.glsl"
{% set quads = geometry.items // 4 %}

// Where a lane's four elements start in their line.
int index_of(int tile, uint team, int quad) {
    return tile * (KW_THREADS * KW_ITEMS) + 4 * ((int(team) * {{ quads }} + quad) * LANES + int(kw_lane));
}

{# Four scalars, NAME_x to NAME_w: NVIDIA's compiler rounds an array of doubles to floats.
   What lies past the end of the line reaches no result, so any value serves there. #}
{% macro fetch(name, team, quad) %}
{% if wide %}
    {{ wide }} {{ name }} = load4_x(line * line_length + min(index_of(tile, {{ team }}, {{ quad }}), (line_length - 1) & ~3));
{% else %}
{% for lane in "xyzw" %}
    {{ result }} {{ name }}_{{ lane }} = load_x(line * line_length + min(index_of(tile, {{ team }}, {{ quad }}) + {{ loop.index0 }}, line_length - 1));
{% endfor %}
{% endif %}
{% endmacro %}
{% macro four(name) %}
{% for lane in "xyzw" %}State({{ name }}{{ "." if wide else "_" }}{{ lane }}){{ ", " if not loop.last }}{% endfor %}
{% endmacro %}
// Move the team's `running` total past its next elements, and give the total before this lane's.
State advance(inout State running, State x, State y, State z, State w) {
    State total;
    State before = combine(running, kw_team_exclusive(combine(combine(combine(x, y), z), w), total));
    running = combine(running, total);
    return before;
}

void finish(int line, int index, State before, State x, State y, State z, State w) {
    x = combine(before, x);
    y = combine(x, y);
    z = combine(y, z);
    w = combine(z, w);
    int at = line * line_length + index;
{% set results = ["before", "x", "y", "z"] if exclusive else ["x", "y", "z", "w"] %}
{% if wide %}
    if (index < line_length) store4_result(at, {{ wide }}({{ results | join(", ") }}));
{% else %}
{% for value in results %}
    if (index + {{ loop.index0 }} < line_length) store_result(at + {{ loop.index0 }}, {{ result }}({{ value }}));
{% endfor %}
{% endif %}
}
{% if levels %}

State recount(int line, int tile) {
    State own = IDENTITY;
    for (uint team = 0u; team < uint(TEAMS); team++) {
        State running = IDENTITY;
        for (int quad = 0; quad < {{ quads }}; quad++) {
{{ fetch("next", "team", "quad") | indent(8, true) -}}
            advance(running, {{ four("next") }});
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
{{ fetch("four%d" % quad, "kw_team", quad) -}}
{% endfor %}
    State running = IDENTITY;
{% for quad in range(quads) %}
    State before{{ quad }} = advance(running, {{ four("four%d" % quad) }});
{% endfor %}
    State total;
    State start = kw_teams_exclusive(running, total);
{% if levels %}
    chain_publish(line, tile, total);
    start = combine(chain_before(line, tile, total), start);
{% endif %}
{% for quad in range(quads) %}
    finish(line, index_of(tile, kw_team, {{ quad }}), combine(start, before{{ quad }}), {{ four("four%d" % quad) }});
{% endfor %}
}
