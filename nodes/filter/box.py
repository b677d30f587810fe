from collections.abc import Mapping
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Term, node, warn_across_channels

from .axes import Axes, Size, by_axis
from .modes import Modes, edges_by_axis
from .weighted import blur, by_parts, correlate_axes

MAX_SIZE = 2**21


def reference(
    x: Array, size: Size = 3, mode: Modes = "reflect", cval: float = 0, axes: Axes = None
) -> Array:
    from scipy import ndimage

    wide = x.astype(np.result_type(x, np.float64))
    out = ndimage.uniform_filter(wide, size, mode=mode, cval=cval, axes=axes)
    return np.asarray(out, np.complex64 if np.iscomplexobj(x) else np.float32)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    sizes = by_axis("size", params["size"], inputs["x"], params["axes"])
    return {axis: size // 2 for axis, size in sizes.items()}


@node(reference=reference, examples=[{}, {"size": 10, "mode": "wrap"}], reach=_reach)
def box(
    x: Buffer,
    size: Size = 3,
    mode: Modes = "reflect",
    cval: float | Buffer = 0,
    axes: Axes = None,
) -> Buffer | Term:
    """Take the mean of each neighbourhood, as `scipy.ndimage.uniform_filter`.

    Args:
        x: A signal, a picture or a volume. The result is float32, or complex64 if x is.
        size: The window's length: one number, or one for each axis.
        mode: What lies beyond the edges: one mode, or one for each axis.
        cval: The value there, in the mode constant.
        axes: The axes to filter. By default, all but a picture's channels.
    """
    sizes = by_axis("size", size, x, axes)
    if (longest := max(sizes.values(), default=1)) > MAX_SIZE:
        raise NodeError(f"size is {longest:,}, and may be {MAX_SIZE:,} at most.")
    weights = {axis: np.full(length, 1 / length) for axis, length in sizes.items() if length > 1}
    warn_across_channels(x, weights)
    along_axes = blur if all(length % 2 for length in sizes.values()) else correlate_axes
    edges = edges_by_axis(mode, sizes)
    return by_parts(lambda part, outside: along_axes(part, weights, edges, outside), x, cval)
