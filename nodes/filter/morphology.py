from collections.abc import Collection, Mapping
from functools import partial
from typing import Any, Literal, TypeAlias

from kernelwire.kernel import BOOL, Array, Buffer, Term, apply, node, term

from .axes import Axes, Origin, Size, filtered_axes, ordered
from .extremes import extreme, trimmed
from .footprint import Outline, neighbourhood, neighbourhood_reach, reference_filter
from .modes import Modes, edges_by_axis, with_edges

Op: TypeAlias = Literal["erode", "dilate", "open", "close", "tophat"]
STEPS = {
    "erode": ["min"],
    "dilate": ["max"],
    "open": ["min", "max"],
    "close": ["max", "min"],
    "tophat": ["min", "max"],
}


def reference(x: Array, op: Op = "erode", **params: Any) -> Array:
    from scipy import ndimage

    filters = {
        "min": (ndimage.grey_erosion, ndimage.maximum_filter),
        "max": (ndimage.grey_dilation, ndimage.grey_dilation),
    }
    out = x
    for step in STEPS[op]:
        out = reference_filter(*filters[step], out, **params)
    return out if op != "tophat" else x ^ out if x.dtype == BOOL else x - out


def _reach(
    params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: Collection[str]
) -> dict[int, int]:
    step = neighbourhood_reach(params, inputs, tiled)
    return {axis: far * len(STEPS[params["op"]]) for axis, far in step.items()}


@node(
    reference=reference,
    examples=[
        {},
        {"op": "tophat", "size": 10},
        {"op": "close", "size": 2},
        {"op": "dilate", "size": 4, "window": "disk", "origin": -1},
    ],
    reach=_reach,
)
def morphology(
    x: Buffer,
    op: Op = "erode",
    size: Size = 3,
    mode: Modes = "reflect",
    cval: float | Buffer = 0,
    axes: Axes = None,
    window: Outline = "box",
    origin: Origin = 0,
    footprint: Buffer | None = None,
) -> Term:
    """Shrink or grow bright regions, as `scipy.ndimage.grey_erosion` and its kin.

    A window that holds a NaN gives NaN, where SciPy leaves the result undefined.

    Args:
        x: A mask, a signal, a picture or a volume. The result has its type.
        op: erode takes the least value in the window and dilate the greatest. open removes bright
            things smaller than the window, and close dark ones. tophat keeps what open removes,
            which evens out a background.
        size: The window's length: one number, or one for each axis.
        mode: What lies beyond the edges: one mode, or one for each axis.
        cval: The value there, in the mode constant.
        axes: The axes to filter. By default, all but a picture's channels.
        window: The whole box, or the disk or ball within it. A size of 2r + 1 gives
            scikit-image's `disk(r)`.
        origin: Moves the window of an erosion towards lower indices: one number, or one for each
            axis. A dilation turns the window round.
        footprint: A window of your own, which overrules `size` and `window`. It has an axis for
            each that is filtered, and is not zero where a neighbour counts.
    """
    out, taps = ordered(x), neighbourhood(x, size, window, footprint, origin, axes, cval)
    edges = edges_by_axis(mode, filtered_axes(x, axes))
    taps = trimmed(taps, x.shape)
    for step in STEPS[op] if x.size else ():
        turned = taps.flipped() if step == "max" else taps
        out = term(with_edges(edges, partial(extreme, op=step), out, turned))
    if op == "tophat":
        return apply("xor" if x.dtype == BOOL else "subtract", x, out)
    return out
