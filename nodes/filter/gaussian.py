from typing import Annotated, TypeAlias

import numpy as np
from pydantic import Field

from kernelwire.algorithms.convolve import blur
from kernelwire.dtypes import Array
from kernelwire.errors import NodeError
from kernelwire.kernel import Buffer, Edge, Range, node
from kernelwire.kernel.channels import check_across

from .axes import Axes, by_axis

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


@node(reference=reference, examples=[{"sigma": 0.5}, {"sigma": 9, "mode": "wrap"}])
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
        if radius := int(truncate * deviation + 0.5):
            bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / deviation) ** 2)
            weights[axis] = bell / bell.sum()
    check_across(x, weights)
    return blur(x, weights, mode, cval)
