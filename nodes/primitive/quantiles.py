"""Medians and percentiles: two neighbours in the order of each line are found, and mixed."""

from math import nan, prod

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    FLOAT64,
    INT32,
    Buffer,
    Term,
    apply,
    broadcast,
    common_shape,
    constant,
    evaluate,
    position,
    reduce,
    reshaped,
    sort,
    strides,
    take,
    term,
)

from ..array.transpose import transpose
from . import selection


def percentile(x: Term, q: float | list[float] | None, axes: list[int], skip_nan: bool) -> Buffer:
    """`np.percentile` with its linear method, or without `q` `np.median`."""
    if x.dtype.kind == "c":
        raise NodeError("complex numbers have no order. Take `abs` or `real` first.")
    if len(set(axes)) < len(axes):
        raise NodeError("axis names one axis twice.")
    others = [axis for axis in range(x.ndim) if axis not in axes]
    kept, length = tuple(x.shape[axis] for axis in others), prod(x.shape[axis] for axis in axes)
    shares = np.divide(50 if q is None else q, 100)
    shares = np.reshape(shares, np.shape(shares) + (1,) * len(kept))
    shape, dtype = common_shape(shares.shape, kept), FLOAT64 if x.dtype == FLOAT64 else FLOAT32
    channels = x.channels and x.ndim - 1 in others
    if not x.size:
        return evaluate(reshaped(broadcast(term(nan, dtype), shape), shape, channels), main=True)

    moved = evaluate(transpose(evaluate(x), (*others, *sorted(axes))))
    lines = reshaped(moved, (*kept, length))
    # NaN comes last in the order.
    nans = term(reduce(apply("isnan", lines), "sum", -1), INT32) if x.dtype.kind == "f" else term(0)
    last = apply("max", length - 1 - nans, 0) if skip_nan else term(length - 1, INT32)
    exact = broadcast(term(last, FLOAT64) * constant(shares), shape)
    below = term(exact, INT32)
    if selection.suits(lines, shares.size):
        low, high = selection.neighbours(lines, below)
        has_nan = apply("greater", nans, 0)
    else:
        ordered, _ = sort(lines, positions=False, main=True)
        starts = position(kept, strides(ordered.shape)[:-1])
        low, high = (take(ordered, starts + below + step) for step in (0, 1))
        has_nan = apply("isnan", take(ordered, starts + last))
    low, high = term(low, FLOAT64), term(high, FLOAT64)
    high = apply("where", apply("less", below, last), high, low)
    low = low if skip_nan else apply("where", has_nan, nan, low)
    rest = exact - below
    if q is None:
        mixed = apply("where", rest, (low + high) * 0.5, low)
    else:
        # From the nearer neighbour, as NumPy does, so that the ends are exact.
        gap = high - low
        mixed = apply("where", apply("less", rest, 0.5), low + gap * rest, high - gap * (1 - rest))
    return evaluate(reshaped(term(mixed, dtype), shape, channels))
