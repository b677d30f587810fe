from collections.abc import Mapping
from itertools import product
from math import ceil
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    Array,
    Buffer,
    Fused,
    Kernel,
    New,
    Range,
    Term,
    as_float32,
    cover,
    node,
    reduce,
    single,
    warn_across_channels,
)

from .window import centred, governed

BILATERAL = Kernel("filter/bilateral.comp")

# The largest window, which keeps a thread's loops within llvmpipe's budget.
MAX_TAPS = 30_000


def _radius(sigma: float) -> int:
    return max(2, ceil(3 * sigma))


def reference(x: Array, sigma_color: float | None = None, sigma_spatial: float = 1.0) -> Array:
    """Of an array with no channels."""
    wide, radius = x.astype(FLOAT32).astype(np.float64), _radius(sigma_spatial)
    width = max(wide.std() if sigma_color is None else abs(sigma_color), 1e-18)
    padded, total, weights = np.pad(wide, radius, "symmetric"), 0 * wide, 0 * wide
    for start in product(range(2 * radius + 1), repeat=x.ndim):
        other = padded[tuple(slice(at, at + size) for at, size in zip(start, x.shape, strict=True))]
        away = sum((at - radius) ** 2 for at in start) / sigma_spatial**2
        weight = np.exp(-0.5 * (away + ((other - wide) / width) ** 2))
        total, weights = total + weight * other, weights + weight
    return np.asarray(total / weights, FLOAT32)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    if params["sigma_color"] is None:
        raise NodeError("with no sigma_color it needs the deviation of all values. Set one.")
    return dict.fromkeys(range(len(inputs["x"].space)), _radius(params["sigma_spatial"]))


@node(reference=reference, examples=[{}, {"sigma_color": 0.1, "sigma_spatial": 2}], reach=_reach)
def bilateral(
    x: Buffer,
    sigma_color: Annotated[float | Buffer | None, Range(0, 1)] = None,
    sigma_spatial: Annotated[float, Field(ge=1e-3, allow_inf_nan=False), Range(0.5, 8)] = 1.0,
) -> Buffer | Term:
    """Blur and keep the edges: a neighbour counts for less the further its value is.

    The window reaches three times sigma_spatial, and is reflected at the borders.

    Args:
        x: A signal, a picture or a volume. Channels are compared together, by the distance
            between two colours. The result is float32.
        sigma_color: The difference in value at which a neighbour's weight is down to 0.6. By
            default, the standard deviation of x.
        sigma_spatial: The same for its distance, in elements.
    """
    values, axes, radius = as_float32(x), len(x.space), _radius(sigma_spatial)
    if not 1 <= axes <= 3 or x.cell > 16:
        raise NodeError(f"x is {x.describe()}, and may have 1 to 3 axes and up to 16 channels.")
    if (taps := (2 * radius + 1) ** axes) > MAX_TAPS:
        raise NodeError(
            f"with a sigma_spatial of {sigma_spatial:g} the window has {taps:,} elements, and it "
            f"may have {MAX_TAPS:,}. Make x smaller with `resize`."
        )
    if not x.size:
        return values
    warn_across_channels(x, range(axes))
    width = reduce(values, "std") if sigma_color is None else sigma_color
    window = centred(tuple(2 * radius * (a < axes) + 1 for a in range(x.ndim)), "reflect", 0)
    geometry, each = governed(x, cover(x.size // x.cell), work=taps)
    (out,) = BILATERAL.using(**window.variables(values), cell=x.cell, each=each)(
        geometry,
        x=Fused(values, reuse=taps),
        sigma_color=Fused(single("sigma_color", width, FLOAT32)),
        falloff=0.5 / sigma_spatial**2,
        radius=(*[radius] * axes, 0, 0)[:3],
        grid=x.grid,
        result=New(values, fused=True),
    )
    return out
