// Reductions along rows and the work around them. A team of threads takes each row.
{% set team, lanes = layout.team, layout.lanes %}
{% set shuffled = [team, lanes] | min %}
{% for operation, kind in totals %}
{% set n = loop.index0 %}
{% include "primitive/operation.glsl" %}

{% if operation.indexed %}
// A thread meets its elements in order, so a tie needs no look at the indices.
void add{{ n }}(inout State{{ n }} state, Value{{ n }} value, int index) {
    if (beats{{ n }}(value, state.value)) state = State{{ n }}(value, index);
}
{% else %}
void add{{ n }}(inout State{{ n }} state, Value{{ n }} value) {
    state = combine{{ n }}(state, value);
}
{% endif %}

{% endfor %}
{% if lanes > 1 %}
#define THREAD (gl_SubgroupID * uint(LANES) + gl_SubgroupInvocationID)
{% else %}
#define THREAD kw_local
{% endif %}
{% if team > lanes > 1 %}
// One for each subgroup and each total, so that no barrier has to part two totals.
shared uvec4 parts[{{ layout.threads // lanes * totals | length }}];
{% elif team > lanes and totals %}
shared uvec4 parts[KW_THREADS];
{% endif %}
{% for operation, kind in totals if team > 1 %}
{% set n = loop.index0 %}

{% if lanes > 1 %}
State{{ n }} shuffled_total{{ n }}(State{{ n }} state, uint count) {
    for (uint reach = 1u; reach < count; reach *= 2u) {
        Words{{ n }} other = subgroupShuffle(packed_state{{ n }}(state), gl_SubgroupInvocationID ^ reach);
        state = combine{{ n }}(state, unpacked_state{{ n }}(other));
    }
    return state;
}

{% endif %}
// The states of a team, combined in a fixed order, for all of its threads.
State{{ n }} team_total{{ n }}(State{{ n }} state) {
{% if lanes > 1 %}
    state = shuffled_total{{ n }}(state, {{ shuffled }}u);
{% if team > lanes %}
    uint own = {{ n * layout.threads // lanes }}u + gl_SubgroupID;
    if (gl_SubgroupInvocationID == 0u) parts[own] = uvec4(packed_state{{ n }}(state), uvec3(0));
    barrier();
    uint other = (own & ~{{ team // lanes - 1 }}u) + gl_SubgroupInvocationID % {{ team // lanes }}u;
    state = shuffled_total{{ n }}(unpacked_state{{ n }}(Words{{ n }}(parts[other])), {{ team // lanes }}u);
{% endif %}
{% if operation.name in ("min", "max") and not operation.indexed %}
    // Of 0 and -0, each thread has kept its own.
    uint first = gl_SubgroupInvocationID & ~{{ shuffled - 1 }}u;
    state = unpacked_state{{ n }}(subgroupShuffle(packed_state{{ n }}(state), first));
{% endif %}
{% else %}
    uint lane = THREAD % {{ team }}u;
    for (uint reach = {{ team // 2 }}u; reach > 0u; reach /= 2u) {
        if (lane >= reach && lane < 2u * reach) parts[THREAD] = uvec4(packed_state{{ n }}(state), uvec3(0));
        barrier();
        if (lane < reach) state = combine{{ n }}(state, unpacked_state{{ n }}(Words{{ n }}(parts[THREAD + reach])));
    }
    if (lane == 0u) parts[THREAD] = uvec4(packed_state{{ n }}(state), uvec3(0));
    barrier();
    state = unpacked_state{{ n }}(Words{{ n }}(parts[THREAD - lane]));
{% endif %}
    return state;
}
{% endfor %}

{% for output in staged %}
shared {{ output.kind }} staged_{{ output.name }}[KW_THREADS * {{ output.width }}];
{% endfor %}

{% if divides %}
// a / count, for a whole count below 2^31. Such a quotient is never so near a tie that one
// correction rounds it otherwise than a division. On an H200, standardising 2^24 rows of 3 takes
// 0.13 ms, and 0.24 with divisions.
double divided(double a, double count, double reciprocal) {
    precise double estimate = a * reciprocal;
    precise double rest = fma(-estimate, count, a);
    precise double quotient = fma(rest, reciprocal, estimate);
    // The correction would spoil an infinity and the sign of a zero.
    uint exponent = unpackDouble2x32(estimate).y >> 20 & 0x7ffu;
    return exponent - 1u < 0x7feu ? quotient : estimate;
}

{% endif %}
void main() {
    // Teams past the last row do that one again, since every thread must reach each barrier.
    uint number = kw_group * {{ layout.threads // team }}u + THREAD / {{ team }}u;
    bool is_row = number < {{ rows }}u;
    int row = int(min(number, {{ rows - 1 }}u));
{% if apart > 1 %}
    int outer = int(uint(row) / {{ apart }}u);
    int inner = int(uint(row) % {{ apart }}u);
{% endif %}
    int thread = int(THREAD);
    int lane = int(THREAD % {{ team }}u);

{% for statement in statements %}
    {{ statement }}
{% endfor %}
{% if staged %}

    // Stores that fill only parts of the cache's sectors are slow, so neighbours store neighbours.
    barrier();
{% for output in staged %}
    for (int i = 4 * thread; i < KW_THREADS * {{ output.width }}; i += 4 * KW_THREADS) {
        uint at = kw_group * uint(KW_THREADS * {{ output.width }}) + uint(i);
        {{ output.quad }} four;
{% for lane in "xyzw" %}
        four.{{ lane }} = staged_{{ output.name }}[i + {{ loop.index0 }}];
{% endfor %}
        if (at < {{ rows * output.width }}u) store4_{{ output.name }}(int(at), four);
    }
{% endfor %}
{% endif %}
}
