{# What every instrument has: its buffer and arguments, and barriers that cannot hang. #}
layout(std430, binding = {{ binding }}) coherent volatile buffer KwSide { uint kw_side[]; };
layout(std140, binding = {{ block }}) uniform KwSideArguments { uvec4 kw_arguments[{{ arguments }}]; };
#define kw_argument(number) kw_arguments[number].x

const uint kw_group_threads = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;

uint kw_flat(uvec3 at, uvec3 size) {
    return at.x + size.x * (at.y + size.y * at.z);
}

#define kw_group kw_flat(kw_WorkGroupID, kw_NumWorkGroups)
// A thread's number when they are counted group by group, and when row by row.
#define kw_thread (kw_group * kw_group_threads + gl_LocalInvocationIndex)
#define kw_pixel_number kw_flat(kw_GlobalInvocationID, kw_NumWorkGroups * gl_WorkGroupSize)
// For its derivatives, a Shadertoy shader first runs as its neighbours.
#define kw_is_own_run {{ "!kw_beside" if has_neighbours else "true" }}

int kw_keep(out int kept, int index) {
    kept = index;
    return index;
}

uint kw_keep(out int kept, uint index) {
    kept = int(index);
    return index;
}

// The barriers that the whole group has passed.
uint kw_barriers = 0u;
// While the group is split: where in the text, on what row, and a thread that chose otherwise.
uint kw_split = 0u;
uint kw_split_row = 0u;
uint kw_absent = 0u;
// Whether this thread has skipped a barrier since.
bool kw_stranded = false;
{% if barriers.has_votes %}

// The first thread's choice, and the least thread that differs. Votes take turns with two pairs.
shared uint kw_ballots[4];
uint kw_ballot = 0u;

uint kw_vote(uint site, uint row, uint choice) {
    if (kw_split == 0u) {
        kw_ballot ^= 2u;
        if (gl_LocalInvocationIndex == 0u) {
            kw_ballots[kw_ballot] = choice;
            kw_ballots[kw_ballot + 1u] = ~0u;
        }
        memoryBarrierShared();
        barrier();
        bool differs = kw_ballots[kw_ballot] != choice;
        if (differs) atomicMin(kw_ballots[kw_ballot + 1u], gl_LocalInvocationIndex);
        memoryBarrierShared();
        barrier();
        uint least = kw_ballots[kw_ballot + 1u];
        kw_split = least == ~0u ? 0u : site;
        kw_split_row = row;
        kw_absent = differs ? 0u : least;
    }
    return choice;
}

int kw_vote(uint site, uint row, int choice) { return int(kw_vote(site, row, uint(choice))); }
bool kw_vote(uint site, uint row, bool choice) { return bool(kw_vote(site, row, uint(choice))); }
{% endif %}

void kw_rejoin(uint start, uint end) {
    if (start <= kw_split && kw_split < end) {
        kw_split = 0u;
        kw_stranded = false;
    }
}

// The instrument defines these: a barrier has been passed, or only some threads came to one.
void kw_passed();
void kw_missed(uint number);

void kw_barrier(uint number) {
{% if is_software %}
    // llvmpipe never hangs, so there the result can stay what it is without the instrument.
    barrier();
{% else %}
    if (kw_split == 0u) barrier();
    kw_stranded = kw_split != 0u;
{% endif %}
    if (kw_split == 0u) {
        kw_barriers++;
        kw_passed();
    } else {
        kw_missed(number);
    }
}
