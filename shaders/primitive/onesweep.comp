// One pass of Onesweep (Adinets and Merrill, 2022), which reads and writes each key once.
//
// A tile counts its digits and publishes the counts. It then sorts its keys by digit into shared
// memory, adds up the counts of the tiles before it, and writes each digit's keys out together.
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
{% if ranking == "or" %}
shared uint matches[TEAMS * DIGITS];
{% endif %}

int digit_of(uint key) {
    return int({{ "kw_tied_key(key)" if floats else "key" }} >> shift & uint(DIGITS - 1));
}

// The next free slot for this digit of this team. Lanes with equal digits take theirs in order.
int take_slot(int digit) {
    int counter = int(kw_team) * DIGITS + digit;
{% if ranking == "unordered" %}
    return atomicAdd(counters[counter], 1);
{% else %}
{% if ranking == "partition" %}
    uint peers = subgroupPartitionNV(digit).x;
{% elif ranking == "or" %}
    atomicOr(matches[counter], gl_SubgroupEqMask.x);
    subgroupBarrier();
    uint peers = matches[counter];
    subgroupBarrier();
{% else %}
    uint peers = 0xffffffffu >> (32 - LANES);
    for (int bit = 1; bit < DIGITS; bit *= 2) {
        bool set = (digit & bit) != 0;
        uint votes = subgroupBallot(set).x;
{% if ranking == "ballot2" %}
        if (!set) votes = ~votes;
        peers &= votes;
{% else %}
        peers &= votes ^ (set ? 0u : 0xffffffffu);
{% endif %}
    }
{% endif %}
    uint last = uint(findMSB(peers));
    int earlier = bitCount(peers & gl_SubgroupLtMask.x);
    int first = 0;
    if (kw_lane == last) {
        first = atomicAdd(counters[counter], earlier + 1);
{% if ranking == "or" %}
        matches[counter] = 0u;
{% endif %}
    }
    return subgroupShuffle(first, last) + earlier;
{% endif %}
}

// Keys with this digit in the tiles before. OpenGL does not promise that other workgroups make
// progress, so a thread that has asked `patience` times counts for itself.
uint look_back(int tile, int digit) {
    uint before = 0u;
    int tries = 0;
    for (int other = tile - 1; other >= 0;) {
        int link = first_link + other * DIGITS + digit;
        // Several links at once, since each read is a round trip to memory.
{% for k in range(reach) %}
        uint seen{{ k }} = other >= {{ k }} ? links[link - {{ k }} * DIGITS] : SO_FAR;
{% endfor %}
        if (seen0 == 0u && ++tries > patience) {
            seen0 = OWN;
            for (int at = other * TILE; at < (other + 1) * TILE; at++) {
                seen0 += uint(digit_of(load_keys(at)) == digit);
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

void main() {
    int tile = int(kw_group);
    int first = tile * TILE + int(kw_team) * LANES * KW_ITEMS + int(kw_lane);
    int present = min(size - tile * TILE, TILE);
    // What pads the last tile has the last digit, and so stays behind the keys.
{% for k in items %}
    uint key{{ k }} = first + {{ k }} * LANES < size ? load_keys(first + {{ k }} * LANES) : 0xffffffffu;
{% endfor %}
    for (int at = int(kw_local); at < TEAMS * DIGITS; at += KW_THREADS) counters[at] = {{ "int(matches[at] = 0u)" if ranking == "or" else 0 }};
    barrier();
{% for k in items %}
    atomicAdd(counters[int(kw_team) * DIGITS + digit_of(key{{ k }})], 1);
{% endfor %}
    barrier();

    // From here on, the first threads each look after one digit as well.
    int digit = int(kw_local);
    int link = first_link + tile * DIGITS + digit;
    int count = 0;
    if (digit < DIGITS) {
        for (int team = 0; team < TEAMS; team++) count += counters[team * DIGITS + digit];
        links[link] = OWN | uint(count);
    }
    int total;
    int start = kw_workgroup_exclusive(count, total);
    int offset = 0;
    if (digit < DIGITS) {
        offset = starts[first_start + digit] - start;
        for (int team = 0; team < TEAMS; team++) {
            int in_team = counters[team * DIGITS + digit];
            counters[team * DIGITS + digit] = start;
            start += in_team;
        }
    }
    barrier();

{% for k in items %}
    int slot{{ k }} = take_slot(digit_of(key{{ k }}));
    staged[slot{{ k }}] = key{{ k }};
{% endfor %}
{% for k in items if carries %}
    uint carried{{ k }} = uint(load_carried(min(first + {{ k }} * LANES, size - 1)));
{% endfor %}
    if (digit < DIGITS) {
        uint before = look_back(tile, digit);
        links[link] = SO_FAR | (before + uint(count));
        offsets[digit] = offset + int(before);
    }
    barrier();

    int own = int(kw_local);
{% for k in items %}
    key{{ k }} = staged[own + {{ k }} * KW_THREADS];
    int place{{ k }} = offsets[digit_of(key{{ k }})] + own + {{ k }} * KW_THREADS;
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
