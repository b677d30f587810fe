// Scans within a workgroup of any size. Every thread must make each call, and a barrier must part
// one call from the next. With subgroups, there are at most LANES teams.
#include "lib/subgroup.glsl"

shared Words kw_team_totals[TEAMS];

// The totals of the teams before this thread's, combined; `total` has all of them.
State kw_teams_exclusive(State team_total, out State total) {
    if (kw_lane == 0u) kw_team_totals[kw_team] = packed_state(team_total);
    barrier();
#if LANES > 1
    // Each team scans the totals for itself, which saves a barrier.
    State own = kw_lane < uint(TEAMS) ? unpacked_state(kw_team_totals[kw_lane]) : IDENTITY;
    return kw_team_read(kw_team_exclusive(own, total), kw_team);
#else
    for (uint reach = 1u; reach < uint(TEAMS); reach *= 2u) {
        if (kw_team >= reach) {
            team_total = combine(unpacked_state(kw_team_totals[kw_team - reach]), team_total);
        }
        barrier();
        kw_team_totals[kw_team] = packed_state(team_total);
        barrier();
    }
    total = unpacked_state(kw_team_totals[TEAMS - 1]);
    return kw_team == 0u ? IDENTITY : unpacked_state(kw_team_totals[kw_team - 1u]);
#endif
}

// The states of the threads before this one, combined; `total` has all of them.
State kw_workgroup_exclusive(State state, out State total) {
    State team_total;
    State in_team = kw_team_exclusive(state, team_total);
    return combine(kw_teams_exclusive(team_total, total), in_team);
}
