"""A picture's colour and alpha, taken apart and put together as terms, and as arrays for twins."""

from dataclasses import dataclass

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Array,
    Buffer,
    Operand,
    Term,
    apply,
    as_float32,
    broadcast,
    position,
    reshaped,
    strided,
    strides,
    take,
)

LUMINANCE = 0.2125, 0.7154, 0.0721


def has_channels(x: Buffer | Term | Array) -> bool:
    """An array that was passed in as numbers has no mark, so its shape counts too."""
    return bool(getattr(x, "channels", False)) or (x.ndim >= 3 and x.shape[-1] in (3, 4))


def is_color(x: Term | Array) -> bool:
    return x.shape in ((3,), (4,))


@dataclass(frozen=True)
class ColorLayer:
    """float32 `values` with a last axis of 1 to 4 channels, which is new if it `is_plain`."""

    values: Term
    is_plain: bool

    @classmethod
    def of(cls, x: Operand, name: str = "x", or_color: bool = False) -> "ColorLayer":
        """With `or_color`, three or four numbers are one pixel."""
        values = as_float32(x)
        if not (has_channels(values) or (or_color and is_color(values))):
            return cls(reshaped(values, (*values.shape, 1)), is_plain=True)
        if not 1 <= values.shape[-1] <= 4:
            raise NodeError(f"a colour has 1 to 4 channels, and {name} is {values.describe()}.")
        return cls(values, is_plain=False)

    @property
    def space(self) -> tuple[int, ...]:
        return self.values.shape[:-1]

    @property
    def colors(self) -> int:
        """The number of channels besides alpha: 1 or 3."""
        return 1 if self.values.shape[-1] < 3 else 3

    @property
    def alpha(self) -> Term | None:
        return self.plane(self.colors) if self.values.shape[-1] > self.colors else None

    def plane(self, channel: int) -> Term:
        """One channel, with a last axis of 1."""
        return strided(self.values, (*self.space, 1), strides(self.values.shape), channel)

    def spread(self, count: int) -> Term:
        """The colour, to broadcast against `count` channels. What lies under alpha is not used."""
        if self.colors == 1:
            return self.plane(0)
        if self.values.shape[-1] == count:
            return self.values
        first = position((*self.space, count), [*strides(self.values.shape)[:-1], 0])
        return take(self.values, first + apply("min", position((count,)), 2))

    def luminance(self) -> Term:
        if self.colors == 1:
            return self.plane(0)
        red, green, blue = (self.plane(at) * weight for at, weight in enumerate(LUMINANCE))
        return red + green + blue

    def recolored(self, color: Term) -> Term:
        """The picture in its own shape, with `color` in all channels but alpha."""
        return joined(color, self.alpha, self.values.shape, self.is_plain)


def joined(color: Term, alpha: Term | None, shape: tuple[int, ...], is_plain: bool) -> Term:
    """A picture of this shape. One that `is_plain` loses its last axis, which is of size 1."""
    if alpha is not None:
        color = apply("where", apply("less", position(shape[-1:]), shape[-1] - 1), color, alpha)
    whole = broadcast(color, shape)
    return reshaped(whole, shape[:-1]) if is_plain else reshaped(whole, shape, len(shape) > 1)


def split(x: Array | float, or_color: bool = False) -> tuple[Array, Array]:
    """For twins: float64 colour and alpha, each with a last axis. That of alpha may be empty."""
    x = np.asarray(x).astype(np.float32).astype(np.float64)
    values = x if has_channels(x) or (or_color and is_color(x)) else x[..., None]
    return values[..., :3], values[..., 3:]


def recolored(x: Array, color: Array) -> Array:
    """For twins: as `ColorLayer.recolored`."""
    return np.concatenate([color, split(x)[1]], -1).reshape(x.shape).astype(np.float32)
