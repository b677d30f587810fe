from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np

from kernelwire.kernel import BOOL, Array, Buffer, Edge, Kernel, New, Term, apply, node, term

from .axes import Axes, Size, by_axis, ordered, window_sizes
from .window import RUN, Window, by_lines, centred, iterations, run_length
from .window_tiles import by_strips

EXTREME = Kernel("filter/extreme.comp")

Op: TypeAlias = Literal["erode", "dilate", "open", "close", "tophat"]
STEPS = {
    "erode": ["min"],
    "dilate": ["max"],
    "open": ["min", "max"],
    "close": ["max", "min"],
    "tophat": ["min", "max"],
}


def reference(
    x: Array,
    op: Op = "erode",
    size: Size = 3,
    mode: Edge = "reflect",
    cval: float = 0,
    axes: Axes = None,
) -> Array:
    from scipy import ndimage

    out = x
    for step in STEPS[op]:
        function = ndimage.grey_erosion if step == "min" else ndimage.grey_dilation
        gaps = np.isnan(out)
        out = function(np.where(gaps, False, out), size, mode=mode, cval=cval, axes=axes)
        if gaps.any():
            sign = -1 if step == "min" else 1
            out[function(sign * gaps, size, mode=mode, axes=axes) != 0] = np.nan
    return out if op != "tophat" else x ^ out if x.dtype == BOOL else x - out


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    sizes = by_axis("size", params["size"], inputs["x"], params["axes"])
    return {axis: size // 2 * len(STEPS[params["op"]]) for axis, size in sizes.items()}


@node(
    reference=reference,
    examples=[{}, {"op": "tophat", "size": 10}, {"op": "close", "size": 2}],
    reach=_reach,
)
def morphology(
    x: Buffer,
    op: Op = "erode",
    size: Size = 3,
    mode: Edge = "reflect",
    cval: float | Buffer = 0,
    axes: Axes = None,
) -> Term:
    """Shrink or grow bright regions with a box, as `scipy.ndimage.grey_erosion` and its kin.

    A window that holds a NaN gives NaN, where SciPy leaves the result undefined.

    Args:
        x: A mask, a signal, a picture or a volume. The result has its type.
        op: erode takes the least value in the box and dilate the greatest. open removes bright
            things smaller than the box, and close dark ones. tophat keeps what open removes,
            which evens out a background.
        size: The box's length: one number, or one for each axis.
        mode: What lies beyond the edges.
        cval: The value there, in the mode constant.
        axes: The axes to filter. By default, all but a picture's channels.
    """
    out = ordered(x)
    # A box that covers the whole axis from every element gains nothing by growing.
    sizes = tuple(map(min, window_sizes(size, x, axes), (2 * length + 1 for length in x.shape)))
    for step in STEPS[op] if x.size else ():
        out = _extreme(out, centred(sizes, mode, cval, flipped=step == "max"), step)
    if op == "tophat":
        return apply("xor" if x.dtype == BOOL else "subtract", x, out)
    return out


def _extreme(x: Term, window: Window, op: str) -> Term:
    axes = window.axes
    if (tiled := by_strips(x, window.only(*axes[-2:]), op)) is not None:
        x, axes = term(tiled), axes[:-2]
    for axis in axes:
        for part in _parts(window.only(axis), axis, reach=iterations(x) // 2 - 1):
            size = part.size
            run = next(run for run in (run_length(x, part), RUN, 2) if run <= size)
            x = term(by_lines(EXTREME.using(op=op), x, part, run, size, result=New(x, fused=True)))
    return x


def _parts(line: Window, axis: int, reach: int) -> Iterator[Window]:
    """Windows that reach no further than one launch can, and make up `line` one after another."""

    def sized(size: int, before: int) -> Window:
        count = len(line.sizes)
        return replace(line, sizes=(size,) * count, before=(before,) * count).only(axis)

    size, before = line.size, line.before[axis]
    while size > 2 * reach + 1:
        yield sized(2 * reach + 1, reach)
        size, before = size - 2 * reach, before - reach
    yield sized(size, before)
