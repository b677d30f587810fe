from typing import Literal, TypeAlias

import numpy as np

from kernelwire.dtypes import FLOAT32, Array
from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Buffer,
    Term,
    apply,
    as_float32,
    broadcast,
    formula,
    node,
    position,
    reshaped,
    strided,
    strides,
)

Space: TypeAlias = Literal["rgb", "hsv", "lab", "linear"]
Target: TypeAlias = Literal["gray", "rgb", "rgba", "hsv", "lab", "linear"]

LUMINANCE = 0.2125, 0.7154, 0.0721


def reference(x: Array, to: Target, source: Space) -> Array:
    from skimage import color as convert

    if x.ndim < 3:
        if to == "gray":
            return x.astype(np.float32)
        x = np.stack([x] * 3, -1)
    rgb, alpha = x[..., :3].astype(np.float64), x[..., 3:]
    if source == "linear":
        rgb = np.where(rgb > 0.0031308, 1.055 * abs(rgb) ** (1 / 2.4) - 0.055, rgb * 12.92)
    elif source != "rgb":
        rgb = getattr(convert, f"{source}2rgb")(rgb)
    if to == "linear":
        rgb = np.where(rgb > 0.04045, abs((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    elif not to.startswith("rgb"):
        rgb = getattr(convert, f"rgb2{to}")(rgb)
    if to == "rgba" and not alpha.size:
        alpha = np.ones_like(x[..., :1])
    return (rgb if to in ("gray", "rgb") else np.concatenate([rgb, alpha], -1)).astype(np.float32)


def _planes(x: Buffer) -> list[Term]:
    """Each channel, with a last axis of 1."""
    values = as_float32(x)
    # An array that was passed in as numbers has no mark.
    if not (x.channels or (x.ndim >= 3 and x.shape[-1] in (3, 4))):
        return [reshaped(values, (*x.shape, 1))]
    if not 1 <= x.shape[-1] <= 4:
        raise NodeError(f"a colour has 1 to 4 channels, and x is {x.describe()}.")
    shape = (*x.shape[:-1], 1)
    return [strided(values, shape, strides(x.shape), channel) for channel in range(x.shape[-1])]


@node(reference=reference, examples=[{"to": "gray"}, {"to": "rgba"}, {"to": "hsv"}])
def color(x: Buffer, to: Target = "gray", source: Space = "rgb") -> Term:
    """Convert a picture's colours, as `skimage.color`.

    Args:
        x: A gray or three-channel picture, with or without alpha. RGB runs from 0 to 1.
        to: gray is 0.2125 R + 0.7154 G + 0.0721 B, with no channel axis. hsv runs from 0 to 1,
            lab is CIE L*a*b* under D65, and linear is RGB without sRGB's gamma. gray and rgb
            drop alpha, and the others keep it.
        source: What the channels of `x` are.
    """
    planes = _planes(x)
    alpha = planes.pop() if len(planes) in (2, 4) else None
    *space, _ = planes[0].shape
    if len(planes) == 1:
        if source in ("hsv", "lab"):
            raise NodeError(f"a picture in {source} has three channels, and x is {x.describe()}.")
        if to == "gray" and source == "rgb":
            return reshaped(planes[0], tuple(space))
        planes *= 3

    code = "vec3({0}, {1}, {2})"
    if source not in ("rgb", to):
        code = f"kw_{source}_to_rgb({code})"
    if to not in ("gray", "rgb", "rgba", source):
        code = f"kw_rgb_to_{to}({code})"
    if to == "gray":
        red, green, blue = (
            formula(f"{code}.{name}", FLOAT32, *planes) * weight
            for name, weight in zip("rgb", LUMINANCE, strict=True)
        )
        return reshaped(red + green + blue, tuple(space))

    count = 4 if to == "rgba" or (alpha is not None and to != "rgb") else 3
    shape = (*space, count)
    channel = broadcast(position((count,)), shape)
    out = formula(f"kw_channel({code}, {{3}})", FLOAT32, *planes, channel)
    if count == 4:
        out = apply("where", apply("less", channel, 3), out, 1.0 if alpha is None else alpha)
    return reshaped(out, shape, channels=True)
