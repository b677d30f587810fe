from math import prod
from typing import Any, TypeAlias

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    INT32,
    Array,
    Buffer,
    Form,
    Operand,
    Term,
    apply,
    as_float32,
    broadcast,
    describe,
    node,
    position,
    reshaped,
    row_positions,
    term,
    zeros,
)

from ..array.accumulate import atomically
from ..buffer.shapes import Sizes
from .bins import bins_of

Ends: TypeAlias = tuple[float, float]


def reference(points: Array, shape: Sizes, range: Any, values: Any = None) -> Array:
    rows = points.reshape(len(points), *points.shape[1:] or (1,))
    ends = [range] * rows.shape[1] if isinstance(range, tuple) else range
    bins = np.broadcast_to(shape, rows.shape[1])
    if np.ndim(values) == 2:
        return np.stack([reference(points, shape, range, column) for column in values.T], axis=-1)
    weights = None if values is None else np.broadcast_to(values, len(rows))
    return np.histogramdd(rows, bins, ends, weights=weights)[0].astype(np.float32)


@node(reference=reference)
def splat(
    points: Buffer,
    values: Operand | None = None,
    shape: Sizes = (10,),
    range: Ends | list[Ends | None] | Buffer | None = None,
) -> Term | Buffer:
    """Add up points in the bins of a grid, as `np.histogramdd` with weights.

    Values are added in no fixed order, so the last bits may vary from run to run.

    Args:
        points: N×D coordinates, in the order of the grid's axes, or N for one axis.
        values: What each point adds, by default 1. N×C values give a picture with C channels.
        shape: The bins along each axis, or one number for all.
        range: [low, high] for each axis, or one pair for all. Points outside it, and NaN, are
            left out, and the last bin includes its upper edge. By default, or where a pair is
            null, it spans the points.
    """
    if points.ndim not in (1, 2) or 0 in points.shape[1:] or points.dtype.kind not in "biuf":
        raise NodeError(f"points must be N×D real numbers, not {points.describe()}.")
    count, axes = (*points.shape, 1)[:2]
    grid = shape * axes if len(shape) == 1 else shape
    if len(grid) != axes or 0 in grid:
        raise NodeError(f"shape needs a positive size for each of {axes} axes, not {list(shape)}.")
    weights = term(1, INT32) if values is None else as_float32(values)
    if weights.ndim > 2 or weights.shape[:1] not in ((), (1,), (count,)):
        raise NodeError(f"values is {describe(weights.shape)}, and there are {count:,} points.")
    cell = weights.shape[1:]
    totals = zeros(Form(grid + cell, weights.dtype, bool(cell)))

    bins = bins_of(points.view((count, axes)), grid, range)
    inside = apply("greater_equal", bins, 0)
    # A point outside adds 0, each to another bin, so that they do not queue up at one.
    places = apply("where", inside, bins, apply("mod", position((count,)), prod(grid)))
    added = apply("where", reshaped(inside, (count, *[1] * len(cell))), weights, 0)
    shaped = broadcast(added, (count, *cell))
    return term(atomically("add", totals, row_positions(places, cell), shaped), FLOAT32)
