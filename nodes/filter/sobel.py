from collections.abc import Mapping
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Edge, Kernel, Term, apply, node, warn_across_channels

from .axes import Axes, filtered_axes
from .modes import Modes, edges_by_axis
from .weighted import by_parts, correlate_axes
from .window import centred
from .window_tiles import by_blocks, planes_of

SOBEL = Kernel("filter/sobel.comp")

SLOPE = np.array([-1.0, 0.0, 1.0])
SMOOTH = np.array([1.0, 2.0, 1.0])


def _rounds(axis: int, axes: list[int]) -> dict[int, Array]:
    return {axis: SLOPE} | {other: SMOOTH for other in axes if other != axis}


def reference(
    x: Array, axis: int | None = None, mode: Modes = "reflect", cval: float = 0, axes: Axes = None
) -> Array:
    from scipy import ndimage

    chosen = [int(a) % x.ndim for a in np.ravel(range(x.ndim) if axes is None else axes)]
    directions = chosen if axis is None else [axis % x.ndim]
    edges = edges_by_axis(mode, dict.fromkeys([*chosen, *directions]))
    slopes = []
    for along in directions:
        slopes.append(x.astype(np.result_type(x, np.float64)))
        for other, weights in _rounds(along, chosen).items():
            slopes[-1] = ndimage.correlate1d(slopes[-1], weights, other, None, edges[other], cval)
    out = np.linalg.norm(slopes, axis=0) if axis is None else slopes[0]
    return np.asarray(out, np.complex64 if np.iscomplexobj(out) else np.float32)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    x, axis = inputs["x"], params["axis"]
    direction = [] if axis is None else filtered_axes(x, axis)
    return dict.fromkeys([*filtered_axes(x, params["axes"]), *direction], 1)


@node(reference=reference, examples=[{}, {"axis": 0, "mode": "mirror"}], reach=_reach)
def sobel(
    x: Buffer,
    axis: int | None = None,
    mode: Modes = "reflect",
    cval: float | Buffer = 0,
    axes: Axes = None,
) -> Buffer | Term:
    """Find edges with Sobel's derivative, as `scipy.ndimage.sobel`.

    Args:
        x: A signal, a picture or a volume. The result is float32, but a derivative of complex
            values along one axis is complex64.
        axis: The derivative's direction: 0 is down a picture and 1 is across. With none, the
            result is the root of the summed squares over all directions, unscaled.
        mode: What lies beyond the edges: one mode, or one for each axis.
        cval: The value there, in the mode constant.
        axes: The axes that count as directions. By default, all but a picture's channels.
    """
    chosen = filtered_axes(x, axes)
    directions = sorted(chosen) if axis is None else filtered_axes(x, axis)
    if not directions:
        raise NodeError(f"x is {x.describe()}, with no axis to take a derivative along.")
    edges = edges_by_axis(mode, dict.fromkeys([*chosen, *directions]))
    warn_across_channels(x, sorted(edges))
    out = by_parts(partial(_slope, edges, directions, axis is None), x, cval)
    return apply("abs", out) if axis is None and x.dtype.kind == "c" else out


def _slope(
    edges: Mapping[int, Edge], directions: list[int], length: bool, x: Term, cval: float | Buffer
) -> Buffer | Term:
    """The derivative in one direction, or the `length` of those in all."""
    mode, *others = set(edges.values())
    window = centred(tuple(3 if axis in edges else 1 for axis in range(x.ndim)), mode, cval)
    planes = None if others else planes_of(x, window)
    # SciPy pads the derivative with cval before it smooths, which no single window does.
    if planes and len(window.axes) == 2 and x.size and (mode != "constant" or cval == 0):
        names = dict(zip(window.axes, ("down", "across"), strict=True))
        kernel = SOBEL.using(direction="both" if length else names[directions[0]])
        return by_blocks(kernel, x, window, planes, zero=0.0)
    slopes = [correlate_axes(x, _rounds(along, sorted(edges)), edges, cval) for along in directions]
    if not length:
        return slopes[0]
    return apply("sqrt", reduce(add, [apply("multiply", slope, slope) for slope in slopes]))
