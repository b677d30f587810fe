"""`histogram`: how many values fall in each bin."""

from typing import Annotated, Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    INT64,
    UINT64,
    Buffer,
    DType,
    Form,
    Operand,
    Range,
    apply,
    bin_numbers,
    broadcast,
    common_shape,
    evaluate,
    histogram,
    node,
    term,
    zeros,
)

from ..array.accumulate import accumulated


def _summed(dtype: DType) -> DType:
    return {"b": INT64, "i": INT64, "u": UINT64}.get(dtype.kind, dtype)


def reference(x: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Any:
    x = np.asarray(x)
    x = x.astype(np.int32) if x.dtype == bool else x
    counts, edges = np.histogram(x, bins, range)
    if weights is None:
        return counts, edges
    # NumPy takes differences of running sums, in which one NaN spoils every later bin.
    weights = np.broadcast_to(weights, x.shape)
    inside = (x >= edges[0]) & (x <= edges[-1])
    sums = np.zeros(
        len(counts),
        np.result_type(weights, np.float64)
        if weights.dtype.kind in "fc"
        else _summed(weights.dtype),
    )
    np.add.at(sums, np.searchsorted(edges[:-1], x[inside], "right") - 1, weights[inside])
    return sums.astype(_summed(weights.dtype)), edges


@node(outputs=("out", "edges"), reference=reference, examples=[{"bins": 7, "range": [-1, 2]}])
def histogram_(
    x: Operand,
    bins: Annotated[int, Range(1, 256)] | list[float] = 10,
    range: tuple[float, float] | Buffer | None = None,
    weights: Operand | None = None,
) -> tuple[Buffer, Buffer]:
    """Count the values in each bin, as `np.histogram` does.

    A bin holds its lower edge, and the last one its upper edge too. A bin so narrow that its edges
    round to the same number, which NumPy refuses, is empty unless it is the last.

    Args:
        x: The values, of any shape.
        bins: The number of equal bins, or a list of their edges.
        range: The lowest and highest edge. Values outside, and NaN, are left out. By default it
            is that of x, which must then be finite.
        weights: What each value adds to its bin, in place of 1. They broadcast to the shape of x.

    Returns:
        out: The counts, as int64. Sums of weights have their type, or 64 bits for integers.
        edges: One more than there are bins.
    """
    if weights is None:
        return histogram(x, bins, range, main=True)
    source, given = term(x), term(weights)
    if common_shape(source.shape, given.shape) != source.shape:
        raise NodeError(f"the weights are {given.describe()}, and x is only {source.describe()}.")
    numbers, edges = bin_numbers(source, bins, range)
    count, dtype = edges.size - 1, _summed(given.dtype)
    # One more bin, at the end, takes the values that are left out.
    places = apply("where", apply("less", numbers, 0), count, numbers)
    values = broadcast(term(given, dtype), source.shape)
    sums = accumulated("add", zeros(Form((count + 1,), dtype)), places, values)
    return evaluate(sums).view((count,)), edges
