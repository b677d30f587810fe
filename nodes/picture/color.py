from typing import Literal, TypeAlias

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    Array,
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
    warn,
)

from .layers import LUMINANCE, has_channels

Space: TypeAlias = Literal["rgb", "hsv", "lab", "linear"]
Target: TypeAlias = Literal["gray", "rgb", "rgba", "hsv", "lab", "linear"]


def _needs_range(to: Target, source: Space) -> bool:
    """Whether the conversion is right only for values from 0 to 1."""
    return source != "lab" and not (source == "rgb" and to in ("gray", "rgb"))


def reference(x: Array, to: Target, source: Space) -> Array:
    from skimage import color as convert

    if x.dtype.kind in "iu" and x.itemsize < 4 and _needs_range(to, source):
        ends = np.iinfo(x.dtype)
        x = (x.astype(np.float64) - ends.min) / (ends.max - ends.min)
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


def _levels(x: Buffer) -> Term:
    """Integer samples from 0 to 1, if it is known what type they came in."""
    if isinstance(x.tag, np.dtype):
        ends = np.iinfo(x.tag)
        return (as_float32(x) - float(ends.min)) / float(ends.max - ends.min)
    warn(
        f"x holds {x.dtype.name} values, and colours run from 0 to 1. Read the picture with an "
        "`image` node, or divide it by its white."
    )
    return as_float32(x)


def _planes(x: Buffer, values: Term) -> list[Term]:
    """Each channel of x's values, with a last axis of 1."""
    if not has_channels(x):
        return [reshaped(values, (*x.shape, 1))]
    if not 1 <= x.shape[-1] <= 4:
        raise NodeError(f"a colour has 1 to 4 channels, and x is {x.describe()}.")
    shape = (*x.shape[:-1], 1)
    return [strided(values, shape, strides(x.shape), channel) for channel in range(x.shape[-1])]


@node(reference=reference, examples=[{"to": "gray"}, {"to": "rgba"}, {"to": "hsv"}], reach=0)
def color(x: Buffer, to: Target = "gray", source: Space = "rgb") -> Term:
    """Convert a picture's colours, as `skimage.color`.

    Args:
        x: A gray or three-channel picture, with or without alpha. RGB runs from 0 to 1. An 8- or
            16-bit input is scaled to that, except from rgb to gray or rgb, which keep its units.
        to: gray is 0.2125 R + 0.7154 G + 0.0721 B, with no channel axis. hsv runs from 0 to 1,
            lab is CIE L*a*b* under D65, and linear is RGB without sRGB's gamma. gray and rgb
            drop alpha, and the others keep it.
        source: What the channels of `x` are.
    """
    is_raw = x.dtype.kind in "iu" and _needs_range(to, source)
    planes = _planes(x, _levels(x) if is_raw else as_float32(x))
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
