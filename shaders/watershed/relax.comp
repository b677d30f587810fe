// Lowers the costs in each tile of one colour that is awake, in a sweep forwards and one back.
{% include "watershed/costs.glsl" %}

const ivec3 TILE = ivec3{{ tile }};
const int ELEMENTS = TILE.x * TILE.y * TILE.z;

// Whether the element's cost fell.
bool relax(ivec3 at) {
    if (any(greaterThanEqual(at, grid))) return false;
    int i = flat_position(at);
    uvec2 cost = cost_of(i);
    uint height = heights[i];
    // Nothing is cheaper than being reached from below.
    if (cost == MASKED || (cost.x == height && cost.y <= 1u)) return false;
    uvec2 best = cheapest_around(at);
    uvec2 offer = height > best.x ? uvec2(height, 1u) : uvec2(best.x, max(best.y, 1u) + 1u);
    if (best == DRY || !cheaper(offer, cost)) return false;
    costs[2 * i] = offer.x;
    costs[2 * i + 1] = offer.y;
    return true;
}

int tile_number(ivec3 tile) {
    return (tile.z * tiles.y + tile.y) * tiles.x + tile.x;
}

// Only tiles of other colours are woken, whose flags no thread of this launch reads.
void wake(ivec3 tile) {
    if (all(lessThan(uvec3(tile), uvec3(tiles)))) atomicOr(awake[tile_number(tile)], 1u);
}

void main() {
    KW_EACH(i) {
        ivec3 tile = 2 * ivec3(i % own.x, i / own.x % own.y, i / own.x / own.y) + color;
        if (awake[tile_number(tile)] == 0u) continue;
        bool fell = false;
        for (int turn = 0; turn < 2 * ELEMENTS; turn++) {
            // If a whole sweep changes nothing, nor will the next.
            if (turn == ELEMENTS && !fell) break;
            int k = min(turn, 2 * ELEMENTS - 1 - turn);
            ivec3 within = ivec3(k % TILE.x, k / TILE.x % TILE.y, k / TILE.x / TILE.y);
            fell = relax(tile * TILE + within) || fell;
        }
        if (!fell) {
            awake[tile_number(tile)] = 0u;
            continue;
        }
{% for step in neighbours %}
        wake(tile + ivec3{{ step }});
{% endfor %}
    }
}
