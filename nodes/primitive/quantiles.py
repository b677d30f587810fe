"""Medians and percentiles: each line is sorted, and two neighbours of it are mixed."""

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
    strided,
    strides,
    take,
    term,
)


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

    order, steps = [*others, *sorted(axes)], strides(x.shape)
    moved = strided(x, tuple(x.shape[axis] for axis in order), [steps[axis] for axis in order])
    lines, _ = sort(reshaped(moved, (*kept, length)), positions=False, main=True)
    starts = position(kept, strides(lines.shape)[:-1])

    def at(place: Term) -> Term:
        return term(take(lines, starts + place), FLOAT64)

    # NaN is sorted last. Where it counts, or is all there is, both neighbours are the last value.
    last = term(length - 1, INT32)
    if skip_nan and x.dtype.kind == "f":
        last = apply("max", last - term(reduce(apply("isnan", lines), "sum", -1), INT32), 0)
    exact = term(last, FLOAT64) * constant(shares)
    exact = apply("where", apply("isnan", at(last)), last, exact)
    below = term(exact, INT32)
    low, high, rest = at(below), at(apply("min", below + 1, last)), exact - below
    if q is None:
        mixed = apply("where", rest, (low + high) * 0.5, low)
    else:
        # From the nearer neighbour, as NumPy does, so that the ends are exact.
        gap = high - low
        mixed = apply("where", apply("less", rest, 0.5), low + gap * rest, high - gap * (1 - rest))
    return evaluate(reshaped(term(mixed, dtype), shape, channels))
