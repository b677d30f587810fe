// One pass of Onesweep (Adinets and Merrill, 2022), which reads and writes each key once.
//
// A tile counts its digits and publishes the counts. It then sorts its keys by digit into shared
// memory, adds up the counts of the tiles before it, and writes each digit's keys out together.
//
// Keys with equal digits must keep their order, and finding a lane's peers is the costliest part.
// Cards tend to serve atomics in the order of the lanes, but none promises it. So a tile that
// carries nothing first tries plain atomics, checks its result, and starts again if that is wrong.
{% include "primitive/operation.glsl" %}
{% if ranking == "partition" %}
#extension GL_NV_shader_subgroup_partitioned : require
{% endif %}
#include "lib/workgroup.glsl"
{% set items = range(geometry.items) %}

#define DIGITS {{ 2 ** bits }}
#define TILE (KW_THREADS * KW_ITEMS)
// A link counts one digit: in one tile, or in that and all before it. It is 0 until published.
#define OWN 0x40000000u
#define SO_FAR 0x80000000u
#define COUNT 0x3fffffffu

shared int counters[TEAMS * DIGITS];
shared uint staged[TILE];
shared int offsets[DIGITS];
shared uint has_ties;
shared uint disordered;

int hasty_digit(uint key) {
    return int(key >> shift & uint(DIGITS - 1));
}

int careful_digit(uint key) {
    return hasty_digit({{ "kw_tied_key(key)" if floats else "key" }});
}

// A key's number among its team's with this digit.
int hasty_rank(int digit) {
    return atomicAdd(counters[int(kw_team) * DIGITS + digit], 1);
}

// The same, and lanes with equal digits are sure to be numbered in order.
int careful_rank(int digit) {
{% if ranking == "partition" %}
    uint peers = subgroupPartitionNV(digit).x;
{% else %}
    uint peers = 0xffffffffu >> (32 - LANES);
    for (int bit = 1; bit < DIGITS; bit *= 2) {
        bool set = (digit & bit) != 0;
        uint votes = subgroupBallot(set).x;
        if (!set) votes = ~votes;
        peers &= votes;
    }
{% endif %}
    uint last = uint(findMSB(peers));
    int earlier = bitCount(peers & gl_SubgroupLtMask.x);
    int first = 0;
    if (kw_lane == last) first = atomicAdd(counters[int(kw_team) * DIGITS + digit], earlier + 1);
    return subgroupShuffle(first, last) + earlier;
}

// Keys with this digit in the tiles before. OpenGL does not promise that other workgroups make
// progress, so a thread that has asked `patience` times counts for itself.
uint look_back(int digit) {
    uint before = 0u;
    int tries = 0;
    for (int other = int(kw_group) - 1; other >= 0;) {
        int link = first_link + other * DIGITS + digit;
        // Several links at once, since each read is a round trip to memory.
{% for k in range(reach) %}
        uint seen{{ k }} = other >= {{ k }} ? links[link - {{ k }} * DIGITS] : SO_FAR;
{% endfor %}
        if (seen0 == 0u && ++tries > patience) {
            seen0 = OWN;
            for (int at = other * TILE; at < (other + 1) * TILE; at++) {
                seen0 += uint(careful_digit(load_keys(at)) == digit);
            }
            atomicMax(links[link], seen0);
        }
{% for k in range(reach) %}
        if (seen{{ k }} == 0u) continue;
        before += seen{{ k }} & COUNT;
        if (seen{{ k }} >= SO_FAR) break;
        other--;
{% endfor %}
    }
    return before;
}

// The first threads each look after one digit as well. These are their tile's figures for it.
int digit_count, digit_offset;

void clear_counters() {
    for (int at = int(kw_local); at < TEAMS * DIGITS; at += KW_THREADS) counters[at] = 0;
}

// Publish the tile's counts, and turn each team's into its first slot for that digit.
void place_teams() {
    int digit = int(kw_local);
    barrier();
    digit_count = 0;
    if (digit < DIGITS) {
        for (int team = 0; team < TEAMS; team++) digit_count += counters[team * DIGITS + digit];
        links[first_link + int(kw_group) * DIGITS + digit] = OWN | uint(digit_count);
    }
    int total;
    int start = kw_workgroup_exclusive(digit_count, total);
    if (digit < DIGITS) {
        digit_offset = starts[first_start + digit] - start;
        for (int team = 0; team < TEAMS; team++) {
            int in_team = counters[team * DIGITS + digit];
            counters[team * DIGITS + digit] = start;
            start += in_team;
        }
    }
    barrier();
}

// Find how far each digit's keys move from their slots to their places.
void place_tile() {
    int digit = int(kw_local);
    if (digit < DIGITS) {
        uint before = look_back(digit);
        links[first_link + int(kw_group) * DIGITS + digit] = SO_FAR | (before + uint(digit_count));
        offsets[digit] = digit_offset + int(before);
    }
    barrier();
}

{% macro stage(way) %}
{% if early %}
{% for k in items %}
    hasty_rank({{ way }}_digit(key{{ k }}));
{% endfor %}
    place_teams();
{% for k in items %}
    int slot{{ k }} = {{ way }}_rank({{ way }}_digit(key{{ k }}));
    staged[slot{{ k }}] = key{{ k }};
{% endfor %}
{% else %}
{% for k in items %}
    int slot{{ k }} = {{ way }}_rank({{ way }}_digit(key{{ k }}));
{% endfor %}
    place_teams();
{% for k in items %}
    slot{{ k }} += counters[int(kw_team) * DIGITS + {{ way }}_digit(key{{ k }})];
    staged[slot{{ k }}] = key{{ k }};
{% endfor %}
{% endif %}
{% endmacro %}
{% if hasty %}
// Whether it worked. The tile is whole, and its keys come in the order of their lower digits.
bool sort_hastily(int first) {
{% for k in items %}
    uint key{{ k }} = load_keys(first + {{ k }} * LANES);
{% endfor %}
    clear_counters();
    if (kw_local == 0u) has_ties = disordered = 0u;
    barrier();
{% if floats %}
    // The check below cannot see the order of keys that differ and yet tie.
    bool ties = false;
{% for k in items %}
    ties = ties || kw_tied_key(key{{ k }}) != key{{ k }};
{% endfor %}
    if (ties) has_ties = 1u;
    barrier();
    if (has_ties != 0u) return false;
{% endif %}
{{ stage("hasty") -}}
    place_tile();

    uint so_far = (uint(DIGITS) << shift) - 1u;
    bool wrong = false;
    for (int k = 0; k < KW_ITEMS; k++) {
        int slot = int(kw_local) + k * KW_THREADS;
        uint key = staged[slot];
        store_sorted(offsets[hasty_digit(key)] + slot, key);
        if ((key & so_far) < (staged[k == 0 ? max(slot - 1, 0) : slot - 1] & so_far)) wrong = true;
    }
    if (wrong) disordered = 1u;
    barrier();
    return disordered == 0u;
}

{% endif %}
void main() {
    int first = int(kw_group) * TILE + int(kw_team) * LANES * KW_ITEMS + int(kw_lane);
    int present = min(size - int(kw_group) * TILE, TILE);
{% if hasty %}
    if (present == TILE && sort_hastily(first)) return;
    // What was stored in haste must not overtake what replaces it.
    memoryBarrierBuffer();
{% endif %}
    // What pads the last tile has the last digit, and so stays behind the keys.
{% for k in items %}
    uint key{{ k }} = first + {{ k }} * LANES < size ? load_keys(first + {{ k }} * LANES) : 0xffffffffu;
{% endfor %}
    clear_counters();
    barrier();
{{ stage("careful") -}}
{% for k in items if carries %}
    uint carried{{ k }} = uint(load_carried(min(first + {{ k }} * LANES, size - 1)));
{% endfor %}
    place_tile();

    int own = int(kw_local);
{% for k in items %}
    key{{ k }} = staged[own + {{ k }} * KW_THREADS];
    int place{{ k }} = offsets[careful_digit(key{{ k }})] + own + {{ k }} * KW_THREADS;
    if (own + {{ k }} * KW_THREADS < present) store_sorted(place{{ k }}, key{{ k }});
{% endfor %}
{% if carries %}
    barrier();
{% for k in items %}
    staged[slot{{ k }}] = carried{{ k }};
{% endfor %}
    barrier();
{% for k in items %}
    if (own + {{ k }} * KW_THREADS < present) store_moved(place{{ k }}, int(staged[own + {{ k }} * KW_THREADS]));
{% endfor %}
{% endif %}
}
