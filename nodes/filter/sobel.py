from collections.abc import Mapping
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Edge, Kernel, Term, apply, as_float32, node

from .axes import Axes, filtered_axes, window_sizes
from .weighted import correlate_axes
from .window import centred
from .window_tiles import by_blocks, planes_of

SOBEL = Kernel("filter/sobel.comp")

SLOPE = np.array([-1.0, 0.0, 1.0])
SMOOTH = np.array([1.0, 2.0, 1.0])


def _rounds(axis: int, axes: list[int]) -> dict[int, Array]:
    return {axis: SLOPE} | {other: SMOOTH for other in axes if other != axis}


def reference(
    x: Array, axis: int | None = None, mode: Edge = "reflect", cval: float = 0, axes: Axes = None
) -> Array:
    from scipy import ndimage

    chosen = [int(a) % x.ndim for a in np.ravel(range(x.ndim) if axes is None else axes)]
    slopes = []
    for along in chosen if axis is None else [axis % x.ndim]:
        slopes.append(x.astype(np.float64))
        for other, weights in _rounds(along, chosen).items():
            slopes[-1] = ndimage.correlate1d(slopes[-1], weights, other, mode=mode, cval=cval)
    return np.asarray(np.linalg.norm(slopes, axis=0) if axis is None else slopes[0], np.float32)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    x, axis = inputs["x"], params["axis"]
    direction = [] if axis is None else filtered_axes(x, axis)
    return dict.fromkeys([*filtered_axes(x, params["axes"]), *direction], 1)


@node(reference=reference, examples=[{}, {"axis": 0, "mode": "mirror"}], reach=_reach)
def sobel(
    x: Buffer,
    axis: int | None = None,
    mode: Edge = "reflect",
    cval: float | Buffer = 0,
    axes: Axes = None,
) -> Buffer | Term:
    """Find edges with Sobel's derivative, as `scipy.ndimage.sobel`.

    Args:
        x: A signal, a picture or a volume. The result is float32.
        axis: The derivative's direction: 0 is down a picture and 1 is across. With none, the
            result is the root of the summed squares over all directions, unscaled.
        mode: What lies beyond the edges.
        cval: The value there, in the mode constant.
        axes: The axes that count as directions. By default, all but a picture's channels.
    """
    source, chosen = as_float32(x), sorted(filtered_axes(x, axes))
    directions = chosen if axis is None else filtered_axes(x, axis)
    if not directions:
        raise NodeError(f"x is {x.describe()}, with no axis to take a derivative along.")
    window = centred(window_sizes(3, x, list({*chosen, *directions})), mode, cval)
    planes = planes_of(x, window)
    # SciPy pads the derivative with cval before it smooths, which no single window does.
    if planes and len(window.axes) == 2 and x.size and (mode != "constant" or cval == 0):
        names = dict(zip(window.axes, ("down", "across"), strict=True))
        kernel = SOBEL.using(direction="both" if axis is None else names[directions[0]])
        return by_blocks(kernel, source, window, planes, zero=0.0)
    slopes = [correlate_axes(source, _rounds(along, chosen), mode, cval) for along in directions]
    if axis is not None:
        return slopes[0]
    return apply("sqrt", reduce(add, [apply("multiply", slope, slope) for slope in slopes]))
