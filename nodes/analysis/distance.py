"""The exact Euclidean distance transform, one axis at a time.

Along the last axis, the nearest zero is found in packed bits. Along each other axis, an element
takes the least of (an earlier squared distance + the squared way there) over its line. The place of
that least never moves back as the element moves on, so it is searched for every 512th element,
then for every 64th between those places, and so on. A line takes time in proportion to its length
however far the zeros are, and neighbouring threads always read neighbouring memory.
"""

from dataclasses import replace
from math import prod
from typing import Annotated

import numpy as np

from kernelwire.kernel import (
    BOOL,
    FLOAT32,
    INT32,
    UINT32,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Range,
    Term,
    apply,
    broadcast,
    ceil_div,
    cover,
    node,
    reshaped,
    scan,
    strided,
    strides,
    term,
    warn_across_channels,
)

from .pictures import Spacing, check_plain, spacings

ZEROS, ROWS, NEAREST, LEAST = (
    Kernel(f"distance/{name}.comp") for name in ("zeros", "rows", "nearest", "least")
)

# Each round searches for this many times as many elements as the one before.
REFINEMENT = 8
# A thread may walk a whole line of any axis but the last, which llvmpipe's loop budget limits.
LONGEST_LINE = 2**15


def reference(x: Array, spacing: Spacing = 1.0) -> Array:
    from scipy import ndimage

    if x.all():
        return np.full(x.shape, np.inf, FLOAT32)
    return np.asarray(ndimage.distance_transform_edt(x != 0, spacing), FLOAT32)


@node(reference=reference, examples=[{}, {"spacing": 0.3}])
def distance(x: Buffer, spacing: Annotated[Spacing, Range(0.1, 4)] = 1.0) -> Term:
    """The exact distance to the nearest zero, as `scipy.ndimage.distance_transform_edt`.

    Args:
        x: A mask or any numbers, on 1 to 3 axes. With no zero at all, the distance is infinite.
        spacing: The size of an element: one number, or one for each axis.
    """
    check_plain("x", x)
    sizes, shape = spacings(spacing, x), x.space
    warn_across_channels(x, range(len(shape)))
    if not x.size:
        return broadcast(0.0, x.shape)
    order = list(range(len(shape)))
    if max(shape) > LONGEST_LINE:
        order.sort(key=lambda axis: shape[axis])
    # In units of the smallest size, equal sizes give whole squares, which float32 holds exactly.
    unit = min(sizes)
    steps = [sizes[axis] / unit for axis in order]
    squares = _along_rows(_transposed(reshaped(term(x, BOOL), shape), order), steps[-1])
    for axis in reversed(range(len(shape) - 1)):
        squares = _along(squares, axis, steps[axis])
    lengths = apply("sqrt", _transposed(term(squares), np.argsort(order).tolist())) * unit
    return reshaped(lengths, x.shape, x.channels)


def _transposed(x: Term, order: list[int]) -> Term:
    steps = strides(x.shape)
    return strided(x, tuple(x.shape[axis] for axis in order), [steps[axis] for axis in order])


def _along_rows(mask: Term, step: float) -> Buffer:
    """The squared distance to the nearest zero of the same row."""
    words = ceil_div(mask.size, 32)
    bits, ends = ZEROS(
        cover(words),
        mask=Fused(mask),
        size=mask.size,
        words=words,
        bits=New(Form((words,), UINT32)),
        ends=New(Form((2, words), INT32)),
    )
    (squares,) = ROWS(
        cover(mask.size, per_thread=4),
        bits=bits,
        ends=scan(ends, "max", axis=1, exclusive=True),
        size=mask.size,
        words=words,
        width=mask.shape[-1],
        spacing=step,
        squares=New(Form(mask.shape, FLOAT32)),
    )
    return squares


def _along(squares: Buffer, axis: int, step: float) -> Buffer:
    """The squared distances with one more axis taken into account."""
    outer, length = prod(squares.shape[:axis]), squares.shape[axis]
    inner = strides(squares.shape)[axis]
    line = {"squares": squares, "count": length, "inner": inner, "weight": step * step}
    coarser: dict[str, Buffer] = {}
    for stride in (REFINEMENT**power for power in (3, 2, 1)):
        if stride == REFINEMENT or 2 * stride <= length:
            places = Form((outer, ceil_div(length, stride) + 1, inner), INT32)
            work = min(length, 2 * REFINEMENT * stride) if coarser else length
            (coarser["coarser"],) = NEAREST.using(stride=stride, bounded=bool(coarser))(
                replace(cover(places.size), work=work), **line, **coarser, places=New(places)
            )
    geometry = replace(cover(outer * ceil_div(length, REFINEMENT) * inner), work=4 * REFINEMENT**2)
    (least,) = LEAST(geometry, **line, **coarser, least=New(squares, fused=True))
    return least
