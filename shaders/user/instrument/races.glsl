{# Finds races. No thread waits for another, and it does not matter which comes first. #}
{% include "user/instrument/common.glsl" %}

layout(std430, binding = {{ binding + 1 }}) buffer KwHazards { uint kw_hazards[]; };

#define KW_READ 0
#define KW_ATOMIC 1
#define KW_EXCHANGE 2
#define KW_WRITE 3
#define KW_UPDATE 4

const uint kw_site_bits = {{ site_bits }}u;
const uint kw_sites = {{ sites }}u;
const uint kw_none = ~0u;

// The first thread to fail gets the record. The first 8 words say what was left unchecked.
void kw_hazard(uint record, uint cell, uint other, uint detail) {
    uint at = 8u * (record + 1u);
    if (atomicOr(kw_hazards[at], 1u) == 0u) {
        kw_hazards[at + 1u] = kw_thread;
        kw_hazards[at + 2u] = kw_NumWorkGroups.x;
        kw_hazards[at + 3u] = kw_NumWorkGroups.y;
        kw_hazards[at + 4u] = kw_barriers;
        kw_hazards[at + 5u] = cell;
        kw_hazards[at + 6u] = other;
        kw_hazards[at + 7u] = detail;
    }
}

uint kw_hash(uint sum, uint word) {
    sum *= 0x9e3779b1u;
    return (sum ^ sum >> 15) + word;
}

// A key is a thread and a site in the bits of `mask`, under an `era` in the bits above. A pair of
// words has the greatest key and, inverted, the least, so atomicMax keeps both and a later era wins.
// This gives one of the pair that is of the era, and is not from `own.x` to `own.y`.
uint kw_foreign(uvec2 pair, uint era, uint mask, uvec2 own) {
    uint greatest = pair.x & mask, least = ~pair.y & mask;
    bool above = (pair.x & ~mask) == era && (greatest > own.y || greatest < own.x);
    bool below = (pair.y & ~mask) == era && (least < own.x || least > own.y);
    return below ? least : above ? greatest : kw_none;
}

uvec2 kw_enter(uint at, uint era, uint mask, uint key) {
    return uvec2(atomicMax(kw_side[at], era | key), atomicMax(kw_side[at + 1u], era | ~key & mask));
}

uvec2 kw_pair(uint at) {
    return uvec2(kw_side[at], kw_side[at + 1u]);
}

// A shadow is three pairs: readers, writers and the values written. An atomic counts as a read,
// since it conflicts only with a plain write. A thread enters its own access and then looks at the
// other side's, so of two that run at once at least one sees the other. It gives that one's key.
uint kw_conflict(uint at, int mode, uint era, uint mask, uint key, uvec2 own, uint value) {
    if (mode != KW_WRITE) kw_enter(at, era, mask, key);
    uvec2 earlier = uvec2(0u);
    if (mode >= KW_WRITE) earlier = kw_enter(at + 2u, era, mask, key);
    memoryBarrierBuffer();
    bool differs = mode != KW_WRITE;
    uint reader = kw_none;
    if (mode >= KW_WRITE) {
        value &= mask;
        differs = kw_foreign(kw_enter(at + 4u, era, mask, value), era, mask, uvec2(value)) != kw_none
            || differs;
        memoryBarrierBuffer();
        reader = kw_foreign(kw_pair(at), era, mask, own);
    }
    uint writer = kw_foreign(earlier, era, mask, own);
    uint later = kw_foreign(kw_pair(at + 2u), era, mask, own);
    writer = writer != kw_none ? writer : later;
    return differs && writer != kw_none ? writer : reader;
}

// Within a group, the era is the number of barriers passed. It gives a key as those across groups.
uint kw_conflict_within(uint at, uint site, int mode, uint value) {
    uint bits = max(uint(findMSB(kw_group_threads - 1u) + 1) + kw_site_bits, 16u);
    uint mask = (1u << bits) - 1u, first = gl_LocalInvocationIndex << kw_site_bits;
    uint other = kw_none;
    if (kw_barriers + 1u < 1u << 32u - bits) {
        uvec2 own = uvec2(first, first + (1u << kw_site_bits) - 1u);
        uint folded = value + 40503u * (value >> 16);
        other = kw_conflict(at, mode, kw_barriers + 1u << bits, mask, first | site, own, folded);
    } else {
        kw_hazards[2] = 1u;
        if (mode >= KW_WRITE) kw_side[at + 4u] = 1u;
    }
    return other;
}

// Which of the `kept` shadows is that of thing `number`: the first and the last things have one.
uint kw_slot(uint number, uint count, uint kept) {
    if (count <= kept || number < kept / 2u) return number;
    return count - number <= kept - kept / 2u ? number - (count - kept) : kw_none;
}

// The three arguments from `memory` on are where its shadows start, how many groups have them, and
// the words for a group.
void kw_touch_shared(uint site, int mode, int memory, bool inside, uint cell, uint value) {
    uvec3 groups = kw_NumWorkGroups;
    uint slot = kw_slot(kw_group, groups.x * groups.y * groups.z, kw_argument(memory + 1));
    if (slot == kw_none) {
        kw_hazards[1] = 1u;
    } else if (inside) {
        uint at = kw_argument(memory) + slot * kw_argument(memory + 2) + 6u * cell;
        // A value, or this mark, says that the cell has been written.
        if (mode == KW_EXCHANGE) atomicMax(kw_side[at + 4u], 1u);
        if (mode != KW_WRITE && kw_side[at + 4u] == 0u) kw_hazard(kw_sites + site, cell, 0u, 0u);
        uint other = kw_conflict_within(at, site, mode, value);
        if (other != kw_none) {
            uint thread = kw_group * kw_group_threads + (other >> kw_site_bits);
            kw_hazard(site, cell, thread, other & (1u << kw_site_bits) - 1u);
        }
    }
}

// Here they are where its shadows start, how many cells have one, and how many cells there are.
void kw_touch_buffer(uint site, int mode, int memory, bool inside, uint cell, uint value) {
    uint slot = kw_slot(cell, kw_argument(memory + 2), kw_argument(memory + 1));
    bool fits = kw_group < (1u << 31u - kw_site_bits) / kw_group_threads;
    if (inside && (slot == kw_none || !fits)) {
        kw_hazards[fits ? 0 : 2] = 1u;
    } else if (inside) {
        // Barriers order nothing across groups, so there is one era. Without any, each thread is
        // as good as a group.
{% if barriers.places %}
        uint at = kw_argument(memory) + 12u * slot;
        uint first = kw_group * kw_group_threads, count = kw_group_threads;
{% else %}
        uint at = kw_argument(memory) + 6u * slot;
        uint first = kw_thread, count = 1u;
{% endif %}
        uvec2 own = uvec2(first << kw_site_bits, (first + count << kw_site_bits) - 1u);
        uint key = kw_thread << kw_site_bits | site, folded = value + 0x2545f491u * (value >> 31);
        uint other = kw_conflict(at, mode, 1u << 31, ~0u >> 1, key, own, folded);
{% if barriers.places %}
        if (other == kw_none) {
            other = kw_conflict_within(at + 6u, site, mode, value);
            other += other == kw_none ? 0u : own.x;
        }
{% endif %}
        if (other != kw_none) {
            kw_hazard(site, cell, other >> kw_site_bits, other & (1u << kw_site_bits) - 1u);
        }
    }
}

void kw_missed(uint number) {
    kw_hazard(2u * kw_sites + number, 0u, kw_group * kw_group_threads + kw_absent, kw_split_row);
}

void kw_passed() {}
void kw_start() {}
void kw_finish() {}
{{ body }}
