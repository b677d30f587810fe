from collections.abc import Mapping
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    UINT32,
    UINT64,
    Array,
    Buffer,
    Edge,
    Form,
    Kernel,
    New,
    Term,
    limits,
    node,
)

from .axes import Axes, Size, by_axis, filtered_axes, ordered, window_sizes
from .networks import median_network
from .window import Window, by_lines, centred, iterations
from .window_tiles import by_blocks, planes_of

SMALL = Kernel("filter/median.comp")
RANK = Kernel("filter/rank.comp")

# The most values that a network sorts.
SMALL_SIZE = 49
MAX_SIZE = 2**20


def reference(
    x: Array, size: Size = 3, mode: Edge = "reflect", cval: float = 0, axes: Axes = None
) -> Array:
    from scipy import ndimage

    if x.ndim == 1:
        # SciPy's path for one axis reads out of bounds where the window is the longer.
        axes = filtered_axes(Form(x.shape, x.dtype), axes)
        return reference(x[:, None], size, mode, cval, axes)[:, 0]
    gaps = np.isnan(x)
    out = ndimage.median_filter(np.where(gaps, False, x), size, mode=mode, cval=cval, axes=axes)
    if gaps.any():
        out[ndimage.maximum_filter(gaps, size, mode=mode, axes=axes)] = np.nan
    return np.asarray(out)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    sizes = by_axis("size", params["size"], inputs["x"], params["axes"])
    return {axis: size // 2 for axis, size in sizes.items()}


@node(reference=reference, examples=[{}, {"size": 4, "mode": "nearest"}], reach=_reach)
def median(
    x: Buffer, size: Size = 3, mode: Edge = "reflect", cval: float | Buffer = 0, axes: Axes = None
) -> Buffer | Term:
    """Take the median of each neighbourhood, as `scipy.ndimage.median_filter`.

    It removes specks and keeps edges. Of an even number of values it takes the upper middle one.
    A window that holds a NaN gives NaN, where SciPy leaves the result undefined.

    Args:
        x: A signal, a picture or a volume. The result has its type.
        size: The window's length: one number, or one for each axis.
        mode: What lies beyond the edges.
        cval: The value there, in the mode constant.
        axes: The axes to filter. By default, all but a picture's channels.
    """
    source, window = ordered(x), centred(window_sizes(size, x, axes), mode, cval)
    if not x.size or not window.axes:
        return source
    planes = planes_of(x, window)
    if not planes or window.size > SMALL_SIZE:
        return _by_halving(source, window)
    exchanges, middle = median_network(planes.lines, planes.columns)
    kernel = SMALL.using(exchanges=exchanges, middle=middle)
    return by_blocks(kernel, source, window, planes, costly=window.size > 9)


def _by_halving(x: Term, window: Window) -> Buffer:
    """Any window. Where loops are limited, the range left is handed from launch to launch."""
    lines = window.size // window.sizes[window.axes[-1]]
    cost = window.size + 2 * lines + 2
    if cost > (most := min((limits().loop_budget or 2**31) // 2 - 1, MAX_SIZE)):
        raise NodeError(
            f"a window of {window.size:,} values is too large: on this device a median takes "
            f"about {most:,} at most."
        )
    keys, bits = (UINT64, 64) if x.dtype.itemsize == 8 else (UINT32, 32)
    halvings = min(max(iterations(x) // cost, 1), bits)
    earlier: dict[str, Buffer] = {}
    for done in range(0, bits, halvings):
        last = done + halvings >= bits
        out = by_lines(
            RANK.using(resumed=bool(earlier), last=last),
            x,
            window,
            run=1,
            work=halvings * cost,
            passes=halvings,
            line_count=lines,
            rank=window.size // 2,
            result=New(x, fused=True) if last else New(Form((x.size, 2), keys)),
            **earlier,
        )
        earlier = {"earlier": out}
    return out
