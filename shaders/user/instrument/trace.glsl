{# Logs one thread, whose id is the three arguments. #}
{% include "user/instrument/common.glsl" %}

#define kw_traced uvec3(kw_argument(0), kw_argument(1), kw_argument(2))
#define kw_in_traced_group (kw_WorkGroupID == kw_traced / gl_WorkGroupSize)
#define kw_is_logging (kw_GlobalInvocationID == kw_traced && !kw_is_full && kw_is_own_run)

uint kw_logged = 0u;
bool kw_is_full = false;

bool kw_event(uint number, uint words);

void kw_log(uint word) {
    kw_side[2u + kw_logged++] = word;
}

int kw_within(int index, int size) {
    return clamp(index, 0, size - 1);
}

// Keeps, inverted, how many barriers had passed when an element of shared memory was first written.
void kw_note_written(bool inside, uint at) {
    if (inside && kw_in_traced_group) atomicMax(kw_side[at], ~kw_barriers);
}

void kw_missed(uint number) {}
{{ body }}

bool kw_event(uint kw_number, uint kw_words) {
    bool kw_logs = kw_is_logging;
    kw_is_full = kw_is_full || kw_logs && kw_logged + kw_words >= {{ log_words }}u;
    kw_logs = kw_logs && !kw_is_full;
    if (kw_logs) kw_log(kw_number);
    return kw_logs;
}

void kw_passed() {
    kw_event(0u, 0u);
{% if shared %}
    if (kw_in_traced_group && kw_barriers <= {{ most_snapshots }}u) {
        uint kw_to = {{ snapshots_start }}u + (kw_barriers - 1u) * {{ snapshot_words }}u;
{% for count, words in shared %}
        for (uint kw_at = gl_LocalInvocationIndex; kw_at < {{ count }}u; kw_at += kw_group_threads) {
{% for word in words %}
            kw_side[kw_to + {{ words | length }}u * kw_at + {{ loop.index0 }}u] = {{ word }};
{% endfor %}
        }
        kw_to += {{ count * words | length }}u;
{% endfor %}
    }
    // No thread may change shared memory before all of it is copied.
    barrier();
{% endif %}
}

void kw_start() {
    {{ start }};
}

void kw_finish() {
    if (kw_GlobalInvocationID == kw_traced) {
        kw_side[0] = kw_logged;
        kw_side[1] = uint(kw_is_full);
    }
}
