from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Range, Term, node, warn_across_channels

from .axes import Axes, by_axis
from .modes import Modes, edges_by_axis
from .weighted import blur, by_parts, correlate_axes

MAX_RADIUS = 2**20

_Width: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Order: TypeAlias = Annotated[int, Field(ge=0, le=32)]


def reference(
    x: Array,
    sigma: float | list[float] = 2.0,
    truncate: float = 4.0,
    mode: Modes = "reflect",
    cval: float = 0,
    axes: Axes = None,
    order: int | list[int] = 0,
) -> Array:
    from scipy import ndimage

    wide, options = x.astype(np.result_type(x, np.float64)), {"truncate": truncate, "axes": axes}
    out = ndimage.gaussian_filter(wide, sigma, order, mode=mode, cval=cval, **options)
    return np.asarray(out, np.complex64 if np.iscomplexobj(x) else np.float32)


def _bell(sigma: float, radius: int, order: int) -> Array:
    """The weights that correlate a line with this derivative of a Gaussian."""
    offsets = np.arange(-radius, radius + 1) / sigma
    bell = np.exp(-0.5 * offsets**2)
    # Each derivative is the Gaussian times a Hermite polynomial.
    hermite = np.polynomial.hermite_e.hermeval(offsets, [0] * order + [1])
    return np.asarray(bell / bell.sum() * hermite / np.float64(sigma) ** order)


def _radius(sigma: float, truncate: float) -> int:
    return int(truncate * sigma + 0.5)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    sigmas = by_axis("sigma", params["sigma"], inputs["x"], params["axes"])
    return {axis: _radius(sigma, params["truncate"]) for axis, sigma in sigmas.items()}


@node(
    reference=reference,
    examples=[{"sigma": 0.5}, {"sigma": 9, "mode": "wrap"}, {"order": 1}],
    reach=_reach,
)
def gaussian(
    x: Buffer,
    sigma: Annotated[_Width | list[_Width], Range(0, 32)] = 2.0,
    truncate: Annotated[_Width, Range(1, 8)] = 4.0,
    mode: Modes = "reflect",
    cval: float | Buffer = 0,
    axes: Axes = None,
    order: Annotated[_Order | list[_Order], Range(0, 3)] = 0,
) -> Buffer | Term:
    """Blur with a Gaussian, as `scipy.ndimage.gaussian_filter`.

    Args:
        x: A signal, a picture or a volume. The result is float32, or complex64 if x is.
        sigma: The standard deviation in elements: one number, or one for each axis.
        truncate: The weights end at this many standard deviations.
        mode: What lies beyond the edges: one mode, or one for each axis.
        cval: The value there, in the mode constant.
        axes: The axes to blur. By default, all but a picture's channels.
        order: Which derivative of the blurred values to take: one number, or one for each axis.
            [0, 1] is a picture's slope from left to right.
    """
    weights, orders = {}, by_axis("order", order, x, axes)
    for axis, deviation in by_axis("sigma", sigma, x, axes).items():
        if truncate * deviation > MAX_RADIUS:
            raise NodeError(
                f"sigma times truncate is {truncate * deviation:.3g}, and the weights may reach "
                f"{MAX_RADIUS:,} elements at most."
            )
        radius = _radius(deviation, truncate)
        if radius or (orders[axis] and deviation > 1e-15):
            weights[axis] = _bell(deviation, radius, orders[axis])
    warn_across_channels(x, weights)
    edges = edges_by_axis(mode, orders)
    along_axes = correlate_axes if any(orders[axis] for axis in weights) else blur
    return by_parts(lambda part, outside: along_axes(part, weights, edges, outside), x, cval)
