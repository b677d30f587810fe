// An element's cost is two words: the level at which the flood reaches it, and its steps at that
// level. A marker has 0 steps, and an element that raises the level has 1.
const uvec2 DRY = uvec2(0xffffffffu, 0xfffffffeu), MASKED = uvec2(0xffffffffu);

uvec2 cost_of(int i) {
    return uvec2(costs[2 * i], costs[2 * i + 1]);
}

bool cheaper(uvec2 a, uvec2 b) {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

int flat_position(ivec3 at) {
    return (at.z * grid.y + at.y) * grid.x + at.x;
}

// The cost of any position, with all beyond the edges masked.
uvec2 cost_at(ivec3 at) {
    ivec3 within = clamp(at, ivec3(0), grid - 1);
    uvec2 cost = cost_of(flat_position(within));
    return within == at ? cost : MASKED;
}

uvec2 cheapest_around(ivec3 at) {
    uvec2 best = DRY, cost;
{% for step in neighbours %}
    cost = cost_at(at + ivec3{{ step }});
    if (cheaper(cost, best)) best = cost;
{% endfor %}
    return best;
}
