"""The flood of a watershed, with no priority queue.

A flood reaches each element at some level, and after some steps at that level. That pair is the
least that any neighbour offers, so relaxing the pairs until none falls gives the order in which a
queue would flood them, whatever the order of the work. Each element then points at the neighbour
that was flooded first, and the pointers lead to the markers.

A thread relaxes one small tile in place. Tiles that touch have different colours, and a launch
takes one colour, so no thread reads what another writes. A tile rests until one near it changes.
"""

from dataclasses import replace
from itertools import product
from math import ceil, log, prod

from kernelwire.kernel import (
    INT32,
    UINT32,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Shape,
    Term,
    Update,
    apply,
    broadcast,
    ceil_div,
    cover,
    evaluate,
    iterate,
    position,
    reduce,
    term,
)

SOURCES, RELAX, PARENTS, FOLLOW = (
    Kernel(f"watershed/{name}.comp") for name in ("sources", "relax", "parents", "follow")
)

# A tile's width, height and depth, by the number of axes.
TILES = {1: (64, 1, 1), 2: (8, 8, 1), 3: (4, 4, 4)}
# The pointers that a thread follows in one launch.
HOPS = 256
# The most times that ties are broken anew, each time by the pointers of the time before.
TIE_ROUNDS = 16


def flood_sources(heights: Buffer, seeds: Term, inside: Term, steps: list[Shape]) -> Buffer:
    """The position of the marker that floods each element, or its own if none does."""
    size, pointers = heights.size, Form(heights.shape, INT32)
    neighbours = tuple((*step[::-1], 0, 0)[:3] for step in steps)
    costs = _costs(heights, seeds, inside, neighbours)

    def choose(earlier: Buffer) -> tuple[Buffer, Buffer]:
        (parents,) = PARENTS.using(neighbours=neighbours)(
            replace(cover(size), work=HOPS),
            costs=costs,
            earlier=earlier,
            grid=heights.grid,
            hops=HOPS,
            parents=New(pointers),
        )
        return parents, reduce(apply("equal", parents, earlier), "all")

    (parents,) = iterate(choose, [evaluate(position(heights.shape))], most=TIE_ROUNDS)
    for _ in range(ceil(log(size, HOPS))):
        geometry = replace(cover(size), work=HOPS)
        (parents,) = FOLLOW(geometry, parents=parents, hops=HOPS, ancestors=New(pointers))
    return parents


def _costs(heights: Buffer, seeds: Term, inside: Term, neighbours: tuple[Shape, ...]) -> Buffer:
    """Each element's level and steps, as shaders/watershed/costs.glsl holds them."""
    tile = TILES[heights.ndim]
    tiles = tuple(map(ceil_div, heights.grid, tile))

    def relax(costs: Buffer, awake: Buffer) -> tuple[Buffer, Buffer, Buffer]:
        for color in product(*(range(min(count, 2)) for count in tiles)):
            own = tuple(ceil_div(n - first, 2) for n, first in zip(tiles, color, strict=True))
            costs, awake = RELAX.using(neighbours=neighbours, tile=tile)(
                replace(cover(prod(own), 64), work=2 * prod(tile) * len(neighbours)),
                heights=heights,
                costs=Update(costs),
                awake=Update(awake),
                grid=heights.grid,
                tiles=tiles,
                color=color,
                own=own,
            )
        return costs, awake, evaluate(apply("not", reduce(awake, "any")))

    (costs,) = SOURCES(
        cover(heights.size),
        heights=heights,
        seeds=Fused(seeds),
        inside=Fused(inside),
        costs=New(Form((heights.size, 2), UINT32)),
    )
    awake = evaluate(broadcast(term(1, UINT32), (prod(tiles),)))
    return iterate(relax, [costs, awake], most=heights.size + 1)[0]
