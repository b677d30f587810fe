"""The bin of a grid that each point falls in, with NumPy's edges to the last bit."""

from typing import Any

import numpy as np

from kernelwire.dtypes import FLOAT32, FLOAT64, INT32, Array, Shape
from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Term,
    apply,
    broadcast,
    check,
    constant,
    cover,
    evaluate,
    position,
    reshaped,
    term,
)
from kernelwire.kernel.algorithms.operation import MAX, MIN
from kernelwire.kernel.algorithms.reduce import reduce

BINS = Kernel("geometry/bins.comp")


def bins_of(points: Buffer, grid: Shape, range: Any) -> Buffer:
    """The flat position of each of N×D points in the grid, or -1 for one outside."""
    count, axes = points.shape
    ends = evaluate(_spanning(points) if range is None else _given(range, axes))

    def judge(found: Array) -> None:
        if range is None and not np.isfinite(found).all():
            raise NodeError("a point is NaN or infinite. Give a `range`, which leaves those out.")
        if not (np.isfinite(found).all() and (found[:, 0] <= found[:, 1]).all()):
            raise NodeError(
                f"range must be finite, each low before its high, not {found.tolist()}."
            )

    check(judge, ends)
    # NumPy works the edges out in the type of the range, which it may take from the points.
    (bins,) = BINS.using(axes=axes, narrow=range is None and points.dtype == FLOAT32)(
        cover(count),
        points=Fused(term(points, FLOAT64)),
        ends=ends,
        sizes=np.array(grid, np.int32),
        bins=New(Form((count,), INT32), fused=True),
    )
    return bins


def _spanning(points: Buffer) -> Term:
    count, axes = points.shape
    if not count:
        return term(position((axes, 2), [0, 1]), FLOAT64)
    low, high = (reshaped(reduce(points, op, 0)[0], (axes, 1)) for op in (MIN, MAX))
    return term(apply("where", position((2,)), high, low), FLOAT64)


def _given(range: Any, axes: int) -> Term:
    ends = range if isinstance(range, Buffer) else constant(np.array(range, np.float64))
    if ends.shape not in ((2,), (axes, 2)):
        raise NodeError(f"range needs [low, high] for each of {axes} axes, or one pair for all.")
    return broadcast(term(ends, FLOAT64), (axes, 2))
