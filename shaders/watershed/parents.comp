// Points each flooded element at the neighbour that was flooded first, and any other at itself.
{% include "watershed/costs.glsl" %}

const int COUNT = {{ neighbours | length }};
const ivec3 STEPS[COUNT] = ivec3[](ivec3{{ neighbours | join(", ivec3") }});

// Of two elements with one cost, a queue holds first the one whose parent left it first. That is
// asked of the round before, as far back as the two ways tie.
bool flooded_before(int a, int b) {
    for (int hop = 0; hop < hops; hop++) {
        int above_a = earlier[a], above_b = earlier[b];
        if (above_a == above_b || above_a == a) break;
        a = above_a;
        b = above_b;
        if (cost_of(a) != cost_of(b)) return cheaper(cost_of(a), cost_of(b));
    }
    return a < b;
}

void main() {
    KW_EACH(i) {
        uvec2 own = cost_of(i);
        int parent = i;
        if (own.y != 0u && cheaper(own, DRY)) {
            ivec3 at = ivec3(i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y);
            uvec2 least = cheapest_around(at);
            for (int k = 0; k < COUNT; k++) {
                ivec3 there = at + STEPS[k];
                if (cost_at(there) != least) continue;
                int other = flat_position(there);
                if (parent == i || flooded_before(other, parent)) parent = other;
            }
        }
        parents[i] = parent;
    }
}
