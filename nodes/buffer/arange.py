from math import ceil, isfinite

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    FLOAT64,
    Array,
    DType,
    DTypeName,
    Term,
    node,
    position,
    term,
    to_array,
)


def _natural(start: float, stop: float, step: float) -> DType:
    """float32 if any of them is a float, else the narrower integer type that holds the range."""
    if any(isinstance(number, float) for number in (start, stop, step)):
        return FLOAT32
    return to_array([start, stop, step]).dtype


def reference(start: float, stop: float, step: float, dtype: DTypeName | None) -> Array:
    return np.arange(start, stop, step).astype(dtype or _natural(start, stop, step))


@node(
    reference=reference,
    examples=[
        {"stop": 257},
        {"start": 1, "stop": -1, "step": -0.01},
        {"start": 2**40, "stop": 2**40 + 9, "step": 2},
        {"stop": 1, "step": 0.1, "dtype": "float64"},
    ],
)
def arange(
    start: int | float = 0,
    stop: int | float = 256,
    step: int | float = 1,
    dtype: DTypeName | None = None,
) -> Term:
    """Evenly spaced numbers, as `np.arange`.

    Args:
        start: The first number.
        stop: Where to stop. It is left out.
        step: The distance from each number to the next; negative to count down.
        dtype: What to cast them to. By default whole numbers give int32, or int64 if need be,
            and others float32.
    """
    if step == 0:
        raise NodeError("step cannot be 0.")
    natural = _natural(start, stop, step)
    steps = (stop - start) / step
    if not isfinite(steps) or steps >= 2**31:
        raise NodeError(f"from {start} to {stop} by {step} is more numbers than a buffer holds.")
    length = ceil(steps) if natural == FLOAT32 else int(-((start - stop) // step))
    # In float32 the step's rounding error would grow with the index, and the index itself round.
    index = term(position((max(length, 0),)), FLOAT64 if natural == FLOAT32 else natural)
    return term(index * step + start, np.dtype(dtype or natural))
