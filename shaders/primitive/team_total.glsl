{# For one operation with the suffix `n`, whose state is so many `words`. #}

// The states of the threads that share a line, combined in a fixed order for the first of them.
// Every thread must make each call, and a barrier must part one call from the next.
State{{ n }} team_total{{ n }}(State{{ n }} state) {
{% if shuffled > 1 %}
    for (uint reach = uint(ACROSS); reach < uint(ACROSS * {{ shuffled }}); reach *= 2u) {
        Words{{ n }} other = subgroupShuffle(packed_state{{ n }}(state), gl_SubgroupInvocationID ^ reach);
        state = combine{{ n }}(state, unpacked_state{{ n }}(other));
    }
{% endif %}
{% if parts > 1 %}
    bool leads = TURN % {{ shuffled }} == 0;
    int part = TURN / {{ shuffled }};
    int slot = (int(THREAD) / (ACROSS * {{ shuffled }})) * ACROSS + COLUMN;
    for (int reach = {{ 2 ** ((parts - 1).bit_length() - 1) }}; reach > 0; reach /= 2) {
        if (leads && part >= reach && part < 2 * reach) {
            totals[slot].{{ "xyzw"[:words] }} = packed_state{{ n }}(state);
        }
        barrier();
        if (leads && part < reach && part + reach < {{ parts }}) {
            Words{{ n }} other = totals[slot + reach * ACROSS].{{ "xyzw"[:words] }};
            state = combine{{ n }}(state, unpacked_state{{ n }}(other));
        }
    }
{% endif %}
    return state;
}
