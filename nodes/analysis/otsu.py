import sys
from typing import Annotated

import numpy as np
from pydantic import Field

from kernelwire.algorithms.histogram import histogram
from kernelwire.algorithms.operation import SUM
from kernelwire.algorithms.scan import scan
from kernelwire.algorithms.statistics import statistic
from kernelwire.dtypes import BOOL, FLOAT64, INT32, Array
from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Alarm,
    Buffer,
    Range,
    Term,
    apply,
    check,
    evaluate,
    node,
    position,
    read,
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
    low, high = (statistic(values, op)[0] for op in ("min", "max"))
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
    below, moment = (term(scan(part, SUM)) for part in (weights, weights * position(counts.shape)))
    total, total_moment = (take(part, counts.size - 1) for part in (below, moment))
    gap = total_moment * below - moment * total
    variance: Term = gap * gap / apply("max", below * (total - below), 1)
    return statistic(variance, "argmax")[0]
