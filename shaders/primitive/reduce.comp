// One round of one or more reductions along the same lines. Each line is cut into tiles. A team of
// threads takes a tile of ACROSS neighbouring lines, and ALONG threads share each by turns.
#define ACROSS {{ across }}
#define ALONG {{ along }}
{# Turns that a subgroup combines by itself, and what is then left of a line for shared memory. #}
{% set shuffled = [[lanes // across, 1] | max, along] | min %}
{% set parts = along // shuffled %}
#define THREAD {{ "(gl_SubgroupID * uint(LANES) + gl_SubgroupInvocationID)" if lanes > 1 else "kw_local" }}
#define COLUMN int(THREAD % uint(ACROSS))
#define TURN int(THREAD / uint(ACROSS) % uint(ALONG))
{% if parts > 1 %}

shared {{ "uvec4" if members | map(attribute="words") | max > 2 else "uvec2" }} totals[KW_THREADS / {{ shuffled }}];
{% endif %}
{% if meets %}
shared bool is_last;
{% endif %}
{% for member in members %}
{% with n = member.n, operation = member.operation, kind = member.kind, element = member.element, words = member.words %}

{% include "primitive/operation.glsl" %}
{% if first_round %}
{% include "primitive/gathering.glsl" %}
{% endif %}
{% if along > 1 %}
{% include "primitive/team_total.glsl" %}
{% endif %}
{% endwith %}
{% endfor %}

{# An array of `count` tiles' states has a row for each word, from `start` on. #}
{% macro word(array, start, count, member, k, at) -%}
{{ array }}[{{ start }}{{ member.first_word + k }} * {{ count }} + {{ at }}]
{%- endmacro %}
{% macro state_at(array, start, count, member, at) -%}
unpacked_state{{ member.n }}(Words{{ member.n }}({% for k in range(member.words) %}{{ word(array, start, count, member, k, at) }}{{ ", " if not loop.last }}{% endfor %}))
{%- endmacro %}
{% macro leave(array, start) %}
{% for member in members %}
        Words{{ member.n }} words{{ member.n }} = packed_state{{ member.n }}(state{{ member.n }});
{% for k in range(member.words) %}
        {{ word(array, start, "results", member, k, "(row * tiles + tile) * inner + column") }} = words{{ member.n }}{{ "." ~ "xyzw"[k] if member.words > 1 }};
{% endfor %}
{% endfor %}
{% endmacro %}
{% macro total() %}
{% for member in members if along > 1 %}
{% if parts > 1 and not loop.first %}
    barrier();
{% endif %}
    state{{ member.n }} = team_total{{ member.n }}(state{{ member.n }});
{% endfor %}
{% endmacro %}
{# Add `count` elements or fours, a team's width apart. All loads start before the first is needed. #}
{% macro gather(count, fours) %}
{% set step = (4 if fours else 1) * along %}
{% for k in range(count) %}
{% set at = "line + (own + %d)%s" % (k * step, "" if wide else " * inner") %}
{% for member in members %}
{% if not first_round %}
        State{{ member.n }} next{{ k }}_{{ member.n }} = {{ state_at("states", "", "given", member, at) }};
{% elif fours %}
        {{ member.quad }} next{{ k }}_{{ member.n }} = load4_x{{ member.n }}({{ at }});
{% else %}
        {{ member.element }} next{{ k }}_{{ member.n }} = load_x{{ member.n }}({{ at }});
{% endif %}
{% endfor %}
{% endfor %}
{% for k in range(count) %}
{% for n in members | map(attribute="n") %}
{% if not first_round %}
        state{{ n }} = combine{{ n }}(state{{ n }}, next{{ k }}_{{ n }});
{% elif fours %}
        add_four{{ n }}(state{{ n }}, next{{ k }}_{{ n }}, own + {{ k * step }});
{% else %}
        add{{ n }}(state{{ n }}, Value{{ n }}(next{{ k }}_{{ n }}), own + {{ k * step }});
{% endif %}
{% endfor %}
{% endfor %}
{% endmacro %}
void main() {
    uint team = kw_group * uint(KW_THREADS / (ACROSS * ALONG)) + THREAD / uint(ACROSS * ALONG);
{% if along == 1 or meets %}
    if (team >= uint(teams)) return;
{% endif %}
    int row = int(team / uint(blocks) / uint(tiles));
    int tile = int(team / uint(blocks) % uint(tiles));
    int block = int(team % uint(blocks));
    int column = block * ACROSS + COLUMN;
    // A thread with no line stays for the barriers.
    bool has_line = {{ "true" if along == 1 else "team < uint(teams) && column < inner" }};
    int line = has_line ? row * line_length * inner + column : 0;
    int start = tile * tile_length;
    int end = start + (has_line ? min(tile_length, line_length - start) : 0);
    // It may pass 2^31 and wrap, so loops test differences.
    int own;

{% for member in members %}
    State{{ member.n }} state{{ member.n }} = IDENTITY{{ member.n }};
{% if first_round and member.operation.name == "spread" %}
    choose_pivot{{ member.n }}(line);
{% endif %}
{% endfor %}
{% if wide and ragged %}
    // Fours start at a multiple of 4.
    own = start + TURN;
    for (start += min(-(line + start) & 3, end - start); start - own > 0; own += ALONG) {
{{ gather(1, false) }}    }
{% endif %}
{% set unit = 4 if wide else 1 %}
    own = start + {{ unit }} * TURN;
{% for count in [batch, 1] | unique %}
    for (; end - own >= {{ unit * (along * (count - 1) + 1) }}; own += {{ unit * along * count }}) {
{{ gather(count, wide) }}    }
{% endfor %}
{% if wide %}
{% for member in members if member.operation.indexed and member.element == "float" and not member.operation.skip_nan %}
    find_nan{{ member.n }}(state{{ member.n }}, line, start + 4 * TURN, own);
{% endfor %}
    for (own = end - ((end - start) & 3) + TURN; end - own > 0; own += ALONG) {
{{ gather(1, false) }}    }
{% endif %}
{{ total() }}
{% if meets %}
    // The workgroup that is the last to leave its tile's states combines all the tiles'. None waits
    // for another, and the order of combining does not depend on which is last.
    if (has_line && TURN == 0) {
{{ leave("left", "counters + ") }}        memoryBarrierBuffer();
    }
{% if across > 1 %}
    barrier();
{% endif %}
    if (THREAD == 0u) {
        is_last = atomicAdd(left[row * blocks + block], 1u) == uint(tiles - 1);
        memoryBarrierBuffer();
    }
    barrier();
    if (!is_last) return;
    if (THREAD == 0u) left[row * blocks + block] = 0u;
{% for member in members %}
    state{{ member.n }} = IDENTITY{{ member.n }};
{% endfor %}
    for (tile = TURN; has_line && tile < tiles; tile += ALONG) {
        int at = (row * tiles + tile) * inner + column;
{% for member in members %}
        state{{ member.n }} = combine{{ member.n }}(state{{ member.n }}, {{ state_at("left", "counters + ", "results", member, "at") }});
{% endfor %}
    }
{{ total() }}
{% endif %}
    if (has_line && TURN == 0) {
{% if not last_round %}
{{ leave("tile_states", "") -}}
{% endif %}
{% for member in members if last_round %}
{% set n = member.n %}
{% if member.operation.indexed %}
        store_result{{ n }}(row * inner + column, {{ member.result }}(state{{ n }}.value));
        store_place{{ n }}(row * inner + column, state{{ n }}.index);
{% elif member.operation.name == "spread" %}
        precise double spread{{ n }} = state{{ n }}.squares - state{{ n }}.sum * (state{{ n }}.sum * share);
        store_result{{ n }}(row * inner + column, spread{{ n }} < 0.0lf ? 0.0lf : spread{{ n }});
{% else %}
        store_result{{ n }}(row * inner + column, {{ member.result }}(state{{ n }}));
{% endif %}
{% endfor %}
    }
}
