// Scans within a team: the LANES threads of a subgroup, or one thread where LANES is 1.
//
// Define first: LANES; the type State, with IDENTITY and an associative combine(earlier, later);
// and packed_state and unpacked_state, which turn a State into Words (uint or uvecN) and back.
// Every thread of a team must make each call.

#define TEAMS (KW_THREADS / LANES)

#if LANES > 1
#define kw_team gl_SubgroupID
#define kw_lane gl_SubgroupInvocationID

State kw_team_read(State state, uint lane) {
    return unpacked_state(subgroupShuffle(packed_state(state), lane));
}

// The states of this lane and all before it, combined.
State kw_team_inclusive(State state) {
    for (uint reach = 1u; reach < uint(LANES); reach *= 2u) {
        State earlier = unpacked_state(subgroupShuffleUp(packed_state(state), reach));
        if (kw_lane >= reach) state = combine(earlier, state);
    }
    return state;
}

// The states of the lanes before this one, combined; `total` has all of them.
State kw_team_exclusive(State state, out State total) {
    State inclusive = kw_team_inclusive(state);
    total = kw_team_read(inclusive, uint(LANES - 1));
    State earlier = unpacked_state(subgroupShuffleUp(packed_state(inclusive), 1u));
    return kw_lane == 0u ? IDENTITY : earlier;
}
#else
#define kw_team kw_local
#define kw_lane 0u

State kw_team_exclusive(State state, out State total) {
    total = state;
    return IDENTITY;
}
#endif
