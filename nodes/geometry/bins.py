"""The bin of a grid that each point falls in, with NumPy's edges to the last bit."""

from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    FLOAT64,
    INT32,
    Buffer,
    Operand,
    Shape,
    Term,
    apply,
    evaluate,
    from_parameter,
    histogram,
    is_wired,
    strided,
    take,
    term,
)


def bins_of(points: Buffer, grid: Shape, range: Any) -> Buffer:
    """The flat position of each of N×D points in the grid, or -1 for one outside."""
    count, axes = points.shape
    flat, inside = term(0, INT32), term(True)
    for axis, (size, ends) in enumerate(zip(grid, _ends(range, axes), strict=True)):
        # NumPy works the edges out in float64, unless it takes the range from float32 points.
        real = FLOAT32 if ends is None and points.dtype == FLOAT32 else FLOAT64
        x = term(strided(points, (count,), [axes], axis), real)
        # Nothing reads the counts, so only the edges are computed.
        own, within = _along(x, histogram(x, size, ends)[1])
        flat, inside = flat * size + own, apply("and", inside, within)
    return evaluate(apply("where", inside, flat, -1))


def _ends(range: Any, axes: int) -> list[list[Operand] | None]:
    if range is None:
        return [None] * axes
    if isinstance(range, list) and None in range:
        pairs = _ends([pair or (0, 1) for pair in range], axes)
        return [None if own is None else pair for own, pair in zip(range, pairs, strict=True)]
    given = range if isinstance(range, Buffer) else np.array(range, FLOAT64)
    if given.shape not in ((2,), (axes, 2)):
        raise NodeError(f"range needs [low, high] for each of {axes} axes, or one pair for all.")
    places = np.broadcast_to(np.arange(given.size).reshape(-1, 2), (axes, 2)).tolist()
    if is_wired(range):
        return [[take(range, at) for at in pair] for pair in places]
    return [[from_parameter(_end, range, at) for at in pair] for pair in places]


def _end(range: Any, at: int) -> float:
    return float(np.ravel(range)[at])


def _along(x: Term, edges: Buffer) -> tuple[Term, Term]:
    """Each value's bin, and whether it has one. A quotient guesses, and the edges decide."""
    size = edges.size - 1
    low, high = take(edges, 0), take(edges, size)
    wide, start = term(x, FLOAT64), term(low, FLOAT64)
    guess = term((wide - start) / (high - start) * size, INT32)
    guess = apply("clip", guess, 0, size - 1)
    below = apply("less", x, take(edges, guess))
    above = apply("greater_equal", x, take(edges, guess + 1))
    within = apply("and", apply("greater_equal", x, low), apply("less_equal", x, high))
    return apply("clip", guess - below + above, 0, size - 1), within
