from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np

from kernelwire.kernel import FLOAT32, Array, Buffer, Range, Term, apply, formula, node

from .layers import ColorLayer, recolored, split
from .numbers import Finite, number

Method: TypeAlias = Literal["aces", "reinhard", "clip"]

# Every curve is white long before this, and its square is still finite.
BRIGHTEST = 1e12

# For terms and arrays alike. The first is Narkowicz's fit of the ACES film curve.
CURVES: dict[Method, Callable[[Any], Any]] = {
    "aces": lambda x: x * (x * 2.51 + 0.03) / (x * (x * 2.43 + 0.59) + 0.14),
    "reinhard": lambda x: x / (x + 1.0),
    "clip": lambda x: x,
}


def reference(x: Array, exposure: float, method: Method, srgb: bool) -> Array:
    light = np.minimum(CURVES[method]((split(x)[0] * 2.0**exposure).clip(0, BRIGHTEST)), 1)
    encoded = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, light * 12.92)
    return recolored(x, encoded if srgb else light)


@node(
    reference=reference,
    examples=[{}, {"exposure": 1.5, "method": "reinhard", "srgb": False}],
    reach=0,
)
def tonemap(
    x: Buffer,
    exposure: Annotated[Finite | Buffer, Range(-6, 6)] = 0.0,
    method: Method = "aces",
    srgb: bool = True,
) -> Term:
    """Fit light of any brightness into 0…1, for a screen.

    Args:
        x: Linear light. For a photograph, use `color` to make it linear first. Alpha is kept.
        exposure: In stops: each doubles the light.
        method: aces is like film, with deep shadows and soft highlights. reinhard is x / (1 + x),
            which is flatter. clip cuts off at 1.
        srgb: Apply sRGB's gamma, as screens and PNG files expect.
    """
    layer = ColorLayer.of(x)
    exposed = layer.values * apply("exp2", number("exposure", exposure))
    light = apply("min", CURVES[method](apply("clip", exposed, 0.0, BRIGHTEST)), 1.0)
    if srgb:
        light = formula("kw_linear_to_rgb(vec3({0})).r", FLOAT32, light)
    return layer.recolored(light)
