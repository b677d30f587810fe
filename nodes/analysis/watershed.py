from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    BOOL,
    FLOAT32,
    INT32,
    UINT32,
    Array,
    Buffer,
    Range,
    Shape,
    Term,
    apply,
    broadcast,
    describe,
    evaluate,
    formula,
    node,
    reshaped,
    shifted,
    take,
    term,
    warn_across_channels,
)

from .flood import flood_sources
from .label import connected
from .pictures import check_labels, check_plain
from .regions import flagged, ranks


def reference(
    x: Array, markers: Array | None = None, mask: Array | None = None, connectivity: int = 1
) -> Array:
    from skimage import segmentation

    if not x.size:
        return x.astype(INT32)
    seeds = None if markers is None else markers.astype(INT32)
    labels = segmentation.watershed(x.astype(np.float64), seeds, connectivity, mask=mask)
    return np.asarray(labels, INT32)


@node(reference=reference, examples=[{}])
def watershed(
    x: Buffer,
    markers: Buffer | None = None,
    mask: Buffer | None = None,
    connectivity: Annotated[int, Field(ge=1), Range(1, 3)] = 1,
) -> Term:
    """Flood a landscape from markers until they meet, as `skimage.segmentation.watershed`.

    Every run gives the same labels. Where two floods tie, scikit-image may choose the other.

    Args:
        x: The heights, on 1 to 3 axes, such as a gradient or a negated `distance`. NaN is highest.
        markers: The int32 label that floods from each element, or 0. By default, the local minima.
        mask: Where it is false, nothing is flooded and the label is 0.
        connectivity: On how many axes neighbours may differ: 1 joins by sides only.
    """
    check_plain("x", x)
    shape, axes = x.space, len(x.space)
    for name, other in (("markers", markers), ("mask", mask)):
        if other is not None and (other.space != shape or other.cell != 1):
            raise NodeError(f"{name} is {describe(other.shape)}, and x is {describe(x.shape)}.")
    if markers is not None:
        check_labels("markers", markers)
    if connectivity > axes:
        raise NodeError(f"connectivity is {connectivity}, and x has only {axes} axes.")
    warn_across_channels(x, range(axes))
    if not x.size:
        return broadcast(0, x.shape)
    heights = evaluate(reshaped(_keys(x), shape))
    inside = broadcast(True, shape) if mask is None else reshaped(term(mask, BOOL), shape)
    if markers is None:
        markers = connected(apply("and", _minima(heights, connectivity), inside), connectivity)[0]
    seeds = apply("where", inside, reshaped(term(markers, INT32), shape), 0)
    sources = flood_sources(heights, seeds, inside, _neighbours(axes, connectivity))
    return reshaped(take(seeds, sources), x.shape, x.channels)


def _keys(x: Buffer) -> Term:
    """uint32 in the order of the values, and equal where they are."""
    if x.dtype.itemsize == 8:
        return term(ranks(x), UINT32)
    if x.dtype == FLOAT32:
        return formula("kw_tied_key(kw_sort_key(floatBitsToUint({0})))", UINT32, x)
    return formula("uint({0}) ^ 0x80000000u", UINT32, x) if x.dtype == INT32 else term(x, UINT32)


def _neighbours(axes: int, connectivity: int) -> list[Shape]:
    """The steps to an element's neighbours, those across a side first."""
    steps = product((-1, 0, 1), repeat=axes)
    near = [step for step in steps if 0 < np.count_nonzero(step) <= connectivity]
    return sorted(near, key=np.count_nonzero)


def _minima(heights: Buffer, connectivity: int) -> Term:
    """The plateaus that have no lower neighbour. A level picture has none."""
    # Each must be other than 0, which would be background.
    plateaus, count = connected(apply("min", heights, 2**32 - 2) + 1, connectivity)
    drains = broadcast(apply("equal", count, 1), heights.shape)
    for step in _neighbours(heights.ndim, connectivity):
        beside = shifted(heights, step, "constant", 2**32 - 1)
        drains = apply("or", drains, apply("less", beside, heights))
    return apply("not", take(flagged(plateaus, drains, heights.size), plateaus))
