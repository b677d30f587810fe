from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Edge, Range, node, warn_across_channels

from .axes import Axes, by_axis
from .weighted import blur

MAX_RADIUS = 2**20

_Width: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]


def reference(
    x: Array,
    sigma: float | list[float] = 2.0,
    truncate: float = 4.0,
    mode: Edge = "reflect",
    cval: float = 0,
    axes: Axes = None,
) -> Array:
    from scipy import ndimage

    wide = x.astype(np.float64)
    out = ndimage.gaussian_filter(wide, sigma, mode=mode, cval=cval, truncate=truncate, axes=axes)
    return np.asarray(out, np.float32)


def _radius(sigma: float, truncate: float) -> int:
    return int(truncate * sigma + 0.5)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    sigmas = by_axis("sigma", params["sigma"], inputs["x"], params["axes"])
    return {axis: _radius(sigma, params["truncate"]) for axis, sigma in sigmas.items()}


@node(reference=reference, examples=[{"sigma": 0.5}, {"sigma": 9, "mode": "wrap"}], reach=_reach)
def gaussian(
    x: Buffer,
    sigma: Annotated[_Width | list[_Width], Range(0, 32)] = 2.0,
    truncate: Annotated[_Width, Range(1, 8)] = 4.0,
    mode: Edge = "reflect",
    cval: float | Buffer = 0,
    axes: Axes = None,
) -> Buffer:
    """Blur with a Gaussian, as `scipy.ndimage.gaussian_filter`.

    Args:
        x: A signal, a picture or a volume. The result is float32.
        sigma: The standard deviation in elements: one number, or one for each axis.
        truncate: The weights end at this many standard deviations.
        mode: What lies beyond the edges.
        cval: The value there, in the mode constant.
        axes: The axes to blur. By default, all but a picture's channels.
    """
    weights = {}
    for axis, deviation in by_axis("sigma", sigma, x, axes).items():
        if truncate * deviation > MAX_RADIUS:
            raise NodeError(
                f"sigma times truncate is {truncate * deviation:.3g}, and the weights may reach "
                f"{MAX_RADIUS:,} elements at most."
            )
        if radius := _radius(deviation, truncate):
            bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / deviation) ** 2)
            weights[axis] = bell / bell.sum()
    warn_across_channels(x, weights)
    return blur(x, weights, mode, cval)
