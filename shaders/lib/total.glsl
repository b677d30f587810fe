// The states of a whole workgroup, combined in a fixed order, for its leader. `combine` must be
// commutative. Every thread must make each call, and a barrier must part one call from the next.
#include "lib/subgroup.glsl"

#define kw_leader (kw_team == 0u && kw_lane == 0u)

shared Words kw_totals[TEAMS];

#if LANES > 1
State kw_team_total(State state) {
    for (uint reach = 1u; reach < uint(LANES); reach *= 2u) {
        state = combine(state, kw_team_read(state, kw_lane ^ reach));
    }
    return state;
}

State kw_workgroup_total(State state) {
    state = kw_team_total(state);
    if (kw_lane == 0u) kw_totals[kw_team] = packed_state(state);
    barrier();
    if (kw_team != 0u) return state;
    return kw_team_total(kw_lane < uint(TEAMS) ? unpacked_state(kw_totals[kw_lane]) : IDENTITY);
}
#else
State kw_workgroup_total(State state) {
    for (uint reach = 1u; reach < uint(TEAMS); reach *= 2u) {
        uint place = kw_team % (2u * reach);
        if (place == reach) kw_totals[kw_team] = packed_state(state);
        barrier();
        if (place == 0u && kw_team + reach < uint(TEAMS)) {
            state = combine(state, unpacked_state(kw_totals[kw_team + reach]));
        }
    }
    return state;
}
#endif
