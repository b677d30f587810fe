"""From the values of a tile to the pixels on show: one picture, a wipe, or a difference."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..engine import Array
from ..worker.colouring import colored, natural_map
from ..worker.display import Display, settled
from ..worker.document import Answer


class PictureLayer(NamedTuple):
    """Rows × columns × lanes of values, and a display whose bounds are settled.

    The values of a played frame are `painted`: they are RGBA bytes already.
    """

    values: Array
    display: Display
    painted: bool = False

    def pixels(self, rows: slice, columns: slice) -> Array:
        """A part of the layer as RGBA bytes."""
        values, display = self.values[rows, columns], self.display
        if self.painted:
            return values
        low, high = display.bounds or (0, 1)
        return colored(
            values if display.alpha else values[..., :3],
            low,
            high,
            display.color_map or natural_map(values.dtype),
            exposure=display.exposure,
            linear=display.linear,
        )


def layers(answer: Answer, display: Display) -> list[PictureLayer]:
    """What an answer to a tile shows: one layer, or the left and the right side of a wipe."""
    sides = [
        PictureLayer(one.data, settled(display, one.data.dtype, one.data.shape[2], one.stats))
        for one in (answer, answer.against)
        if one and one.data is not None and one.stats
    ]
    if len(sides) < 2 or sides[0].values.shape[:2] != sides[1].values.shape[:2]:
        return sides[:1]
    first, second = sides
    if display.comparison == "difference":
        apart = difference(first.values, second.values, display.alpha)
        bounds = display.bounds or (0.0, greatest(apart) or 1.0)
        return [PictureLayer(apart, replace(display, bounds=bounds))]
    # Values of one kind share a scale, or the wipe would hide that one of them is brighter.
    alike = first.values.dtype.kind == second.values.dtype.kind
    return [first, second._replace(display=first.display) if alike else second]


def difference(first: Array, second: Array, alpha: bool) -> Array:
    """How far apart two pictures are, in one lane or three. Gray counts as equal colours.

    A difference in alpha shows in every colour, since as alpha it could not be seen.
    """
    kind = np.result_type(first, second, np.float32)
    with np.errstate(all="ignore"):
        if first.shape[2] == second.shape[2] == 1:
            return np.asarray(np.abs(first.astype(kind) - second))
        apart = np.abs(_as_rgba(first.astype(kind)) - _as_rgba(second.astype(kind)))
    has_alpha = alpha and first.shape[2] == second.shape[2] == 4
    return np.asarray(np.maximum(apart[..., :3], apart[..., 3:]) if has_alpha else apart[..., :3])


def _as_rgba(values: Array) -> Array:
    lanes = values.repeat(3, axis=2) if values.shape[2] == 1 else values
    return np.pad(lanes, ((0, 0), (0, 0), (0, 4 - lanes.shape[2])))


def greatest(values: Array) -> float:
    """The greatest finite value, or 0."""
    return float(values.max(initial=0, where=np.isfinite(values)))


def brightest(pixels: Array, block: int) -> Array:
    """A smaller picture, with the greatest of each block of pixels, so that a lone one shows."""
    for axis in (0, 1):
        pixels = np.maximum.reduceat(pixels, np.arange(0, pixels.shape[axis], block), axis)
    return pixels
