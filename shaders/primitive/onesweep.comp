// One pass of Onesweep (Adinets and Merrill, 2022), which reads and writes each key once.
//
// A tile counts its digits and publishes the counts. It then sorts its keys by digit through shared
// memory, adds up the counts of the tiles before it in its line, and writes each digit's keys out
// together.
//
// Keys with equal digits must keep their order, and finding a lane's peers is the costliest part.
// Cards tend to serve atomics in the order of the lanes, but none promises it. So a tile first
// tries plain atomics, checks the order that it got, and starts again with care if that is wrong.
{% include "primitive/operation.glsl" %}
#include "lib/workgroup.glsl"
{% set items = range(geometry.items) %}
{% set teams = range(geometry.group_threads // lanes) %}

#define DIGITS {{ 2 ** bits }}
#define TILE (KW_THREADS * KW_ITEMS)
// A link counts one digit: in one tile, or in that and all before it. It is 0 until published.
#define OWN 0x40000000u
#define SO_FAR 0x80000000u
#define COUNT 0x3fffffffu

// First a counter for each team and digit, and then the tile's keys in their new order.
shared uint scratch[{{ [teams | length * 2 ** bits, geometry.group_threads * geometry.items] | max }}];
shared uint offsets[DIGITS];
shared uint has_ties;
shared uint disordered;

// This tile's line, the first tile of that, and the position after its last key.
int line, first_tile, line_end;

// The position of the first key in a tile of this line.
int start_of(int tile) {
    return line * line_length + (tile - first_tile) * TILE;
}

uint hasty_digit(uint key) {
    return bitfieldExtract(key, shift, min({{ bits }}, 32 - shift));
}

uint careful_digit(uint key) {
    return hasty_digit({{ "kw_tied_key(key)" if floats else "key" }});
}

#define COUNTER(team, digit) scratch[uint(team) * uint(DIGITS) + (digit)]

// A key's number among its team's with this digit.
uint hasty_rank(uint digit) {
    return atomicAdd(COUNTER(kw_team, digit), 1u);
}

// The same, and lanes with equal digits are sure to be numbered in order.
uint careful_rank(uint digit) {
    uint peers = 0xffffffffu >> (32 - LANES);
{% for bit in range(bits) %}
    peers &= subgroupBallot((digit & {{ 2 ** bit }}u) != 0u).x ^ (bitfieldExtract(digit, {{ bit }}, 1) - 1u);
{% endfor %}
    uint last = uint(findMSB(peers));
    uint earlier = uint(bitCount(peers & gl_SubgroupLtMask.x));
    uint first = 0u;
    if (kw_lane == last) first = atomicAdd(COUNTER(kw_team, digit), earlier + 1u);
    return subgroupShuffle(first, last) + earlier;
}

// The first threads each look after one digit as well. These are their tile's figures for it.
uint digit_count, digit_offset;
#define LINK(tile) links[first_link + (tile) * DIGITS + int(kw_local)]

// Publish the tile's counts, and turn each team's into its first slot for that digit.
void place_teams() {
    bool has_digit = kw_local < uint(DIGITS);
    uint digit = kw_local % uint(DIGITS);
    digit_count = 0u;
    if (has_digit) {
{% for team in teams %}
        digit_count += COUNTER({{ team }}, digit);
{% endfor %}
        digit_offset = uint(line * line_length + starts[line * line_starts + first_start + int(digit)]);
        LINK(int(kw_group)) = OWN | digit_count;
    }
    uint total;
    uint start = kw_workgroup_exclusive(digit_count, total);
    if (has_digit) {
        digit_offset -= start;
{% for team in teams %}
        uint count{{ team }} = COUNTER({{ team }}, digit);
{% endfor %}
{% for team in teams %}
        COUNTER({{ team }}, digit) = start;
        start += count{{ team }};
{% endfor %}
    }
    barrier();
}

// Keys with this thread's digit in the tiles before. OpenGL does not promise that other workgroups
// make progress, so a thread that has asked `patience` times counts for itself.
uint look_back() {
    uint before = 0u;
    int tries = 0;
    for (int other = int(kw_group) - 1; other >= first_tile;) {
        // Several links at once, since each read is a round trip to memory.
{% for k in range(reach) %}
        uint seen{{ k }} = LINK(max(other - {{ k }}, 0));
{% endfor %}
        if (seen0 == 0u && ++tries > patience) {
            seen0 = OWN;
            for (int at = start_of(other); at < start_of(other + 1); at++) {
                seen0 += uint(careful_digit(load_keys(at)) == kw_local);
            }
            atomicMax(LINK(other), seen0);
        }
{% for k in range(reach) %}
        if (seen{{ k }} == 0u) continue;
        before += seen{{ k }} & COUNT;
        if (seen{{ k }} >= SO_FAR || --other < first_tile) break;
{% endfor %}
    }
    return before;
}

// Find how far each digit's keys move from their slots to their places.
void place_tile() {
    if (kw_local < uint(DIGITS)) {
        uint before = look_back();
        LINK(int(kw_group)) = SO_FAR | (before + digit_count);
        offsets[kw_local] = digit_offset + before;
    }
    barrier();
}

{# Drivers move no load above a store, so each stage does all of its loads first. #}
{% for way in ("hasty", "careful") %}
{% set hasty = way == "hasty" %}
{% if hasty %}
// Whether it worked. The tile is whole, and comes in the order of its lower digits, and if
// what goes with the keys is `rising`, of that.
{% endif %}
bool {{ way }}_sort(int first, int present) {
{% for k in items %}
{% if hasty %}
    uint key{{ k }} = load_keys(first + {{ k }} * LANES);
{% else %}
    uint key{{ k }} = load_keys(min(first + {{ k }} * LANES, line_end - 1));
{% endif %}
{% endfor %}
    for (int at = int(kw_local); at < TEAMS * DIGITS; at += KW_THREADS) scratch[at] = 0u;
{% if hasty %}
    if (kw_local == 0u) has_ties = disordered = 0u;
{% else %}
    // What pads the last tile has the last digit, and so stays behind the keys.
{% for k in items %}
    if (first + {{ k }} * LANES >= line_end) key{{ k }} = 0xffffffffu;
{% endfor %}
{% endif %}
    barrier();
{% for k in items %}
    uint slot{{ k }} = {{ way }}_rank({{ way }}_digit(key{{ k }}));
{% endfor %}
{% if hasty and floats %}
    // Keys that differ and yet tie need their digits worked out with care.
    uint ties = 0u;
{% for k in items %}
    ties |= kw_tied_key(key{{ k }}) ^ key{{ k }};
{% endfor %}
    if (ties != 0u) has_ties = 1u;
    barrier();
    if (has_ties != 0u) return false;
{% else %}
    barrier();
{% endif %}
    place_teams();
{% for k in items %}
    slot{{ k }} += COUNTER(kw_team, {{ way }}_digit(key{{ k }}));
{% endfor %}
    barrier();
{% for k in items %}
    scratch[slot{{ k }}] = key{{ k }};
{% endfor %}
{% for k in items if ordered %}
    uint origin{{ k }} = uint(load_order({{ "first + %d * LANES" % k if hasty else "min(first + %d * LANES, line_end - 1)" % k }}));
{% endfor %}
    barrier();

    int own = int(kw_local);
{% for k in items %}
    key{{ k }} = scratch[own + {{ k }} * KW_THREADS];
{% endfor %}
{% if hasty %}
    uint so_far = (uint(DIGITS) << shift) - 1u;
    uint wrong = 0u;
{% if rising %}
    uint equal = 0u;
{% endif %}
{% for k in items %}
    uint previous{{ k }} = scratch[{{ "own + %d * KW_THREADS - 1" % k if k else "max(own - 1, 0)" }}] & so_far;
    if ((key{{ k }} & so_far) < previous{{ k }}) wrong = 1u;
{% if rising %}
    if ((key{{ k }} & so_far) == previous{{ k }}) equal |= {{ 2 ** k }}u;
{% endif %}
{% endfor %}
{% endif %}
{% if ordered %}
    barrier();
{% for k in items %}
    scratch[slot{{ k }}] = origin{{ k }};
{% endfor %}
    barrier();
{% for k in items %}
    origin{{ k }} = scratch[own + {{ k }} * KW_THREADS];
{% if hasty and rising %}
    if (origin{{ k }} < scratch[{{ "own + %d * KW_THREADS - 1" % k if k else "max(own - 1, 0)" }}]) wrong |= equal & {{ 2 ** k }}u;
{% endif %}
{% endfor %}
{% endif %}
{% if hasty %}
    if (wrong != 0u) disordered = 1u;
{% endif %}
    place_tile();
{% if hasty %}
    if (disordered != 0u) return false;
{% endif %}

{% for k in items %}
    int place{{ k }} = int(offsets[{{ way }}_digit(key{{ k }})]) + own + {{ k }} * KW_THREADS;
{% endfor %}
{% for k in items %}
{% set guard = "" if hasty else "if (own + %d * KW_THREADS < present) " % k %}
    {{ guard }}store_sorted(place{{ k }}, key{{ k }});
{% if ordered %}
    {{ guard }}store_moved(place{{ k }}, int(origin{{ k }}));
{% endif %}
{% endfor %}
    return true;
}

{% endfor %}
void main() {
    line = int(kw_group / uint(tiles));
    first_tile = line * tiles;
    line_end = (line + 1) * line_length;
    int first = start_of(int(kw_group)) + int(kw_team) * LANES * KW_ITEMS + int(kw_lane);
    int present = min(line_end - start_of(int(kw_group)), TILE);
    if (present < TILE || !hasty_sort(first, present)) careful_sort(first, present);
}
