import sys
from typing import Annotated

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    BOOL,
    FLOAT64,
    INT32,
    Alarm,
    Array,
    Buffer,
    Range,
    Term,
    apply,
    argreduce,
    check,
    evaluate,
    histogram,
    node,
    position,
    read,
    reduce,
    scan,
    take,
    term,
)

from ..filter.axes import ordered

MAX_BINS = 2**24

NOT_FINITE = Alarm(
    "x holds NaN or infinity. Leave them out with `compact` first.", high=sys.float_info.max
)


def reference(x: Array, bins: int = 256) -> Array:
    from skimage import filters

    values = x.astype(INT32) if x.dtype == BOOL else x
    return np.asarray(filters.threshold_otsu(values.ravel(), bins), values.dtype)


@node(reference=reference, examples=[{}, {"bins": 16}])
def otsu(x: Buffer, bins: Annotated[int, Field(ge=2, le=MAX_BINS), Range(2, 1024)] = 256) -> Buffer:
    """Find the threshold that best splits the values in two, as `skimage.filters.threshold_otsu`.

    Args:
        x: Finite values, of any shape.
        bins: The bins of the histogram, for floats. Integers get one for each value.

    Returns:
        out: The threshold. The foreground is what is greater.
    """
    values = term(x, INT32) if x.dtype == BOOL else ordered(x)
    if not x.size:
        raise NodeError("x is empty, so it has no threshold.")
    low, high = reduce(values, "min"), reduce(values, "max")
    if x.dtype.kind == "f":
        check(NOT_FINITE, evaluate(apply("max", apply("abs", low), apply("abs", high))))
        counts, edges = histogram(values, bins, (low, high), main=True)
        split = _best_split(counts)
        centre = (take(edges, split) + take(edges, apply("add", split, 1))) / 2
        return evaluate(apply("where", apply("equal", low, high), low, centre))
    span = int(read(high)) - int(read(low)) + 1
    if span > MAX_BINS:
        raise NodeError(f"x spans {span:,} integers, too many for a bin each. Cast it to float32.")
    counts, _ = histogram(values - low, span, (-0.5, span - 0.5), main=True)
    return evaluate(term(_best_split(counts), low.dtype) + low)


def _best_split(counts: Buffer) -> Buffer:
    """The last bin of the lower class, where the variance between the classes is greatest."""
    # Sums of whole numbers are exact, so splits with only empty bins between them tie exactly.
    weights = term(counts, FLOAT64)
    below, moment = (term(scan(part)) for part in (weights, weights * position(counts.shape)))
    total, total_moment = (take(part, counts.size - 1) for part in (below, moment))
    gap = total_moment * below - moment * total
    variance: Term = gap * gap / apply("max", below * (total - below), 1)
    return argreduce(variance, "max")[0]
