"""From the values of a tile to the pixels on show: a picture, a wipe, a difference, or labels."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..engine import Array
from ..worker.coloring import LABELS, colored, natural_map, overlaid
from ..worker.display import Display, settled
from ..worker.document import Answer


class PictureLayer(NamedTuple):
    """Rows × columns × lanes of values, and a display whose bounds are settled.

    The values of a played frame are `painted`: they are RGBA bytes already. With a layer `under`
    them, they are labels.
    """

    values: Array
    display: Display
    painted: bool = False
    under: "PictureLayer | None" = None

    def pixels(self, rows: slice, columns: slice) -> Array:
        """A part of the layer as RGBA bytes."""
        values, display = self.values[rows, columns], self.display
        if self.painted:
            return values
        if self.under:
            edges = outline(self.values[..., 0])[rows, columns]
            return overlaid(self.under.pixels(rows, columns), values[..., 0], edges)
        low, high = display.bounds or (0, 1)
        suits = display.color_map != LABELS or holds_labels(values)
        return colored(
            values if display.alpha else values[..., :3],
            low,
            high,
            (suits and display.color_map) or natural_map(values.dtype),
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
    if display.comparison == "overlay":
        # A scan may be whole numbers too. Then the shown value is the labels only if it says so.
        is_said = display.color_map == LABELS or first.values.dtype == bool
        labels, under = sides if is_said or not holds_labels(second.values) else sides[::-1]
        if not holds_labels(labels.values):
            return [first]
        # The chosen map and range are for the picture, which is gray so that labels stand out.
        color_map = "gray" if display.color_map in (None, LABELS) else display.color_map
        under = under._replace(display=replace(under.display, color_map=color_map))
        return [labels._replace(under=under)]
    if display.comparison == "difference":
        apart = difference(first.values, second.values, display.alpha)
        bounds = display.bounds or (0.0, greatest(apart) or 1.0)
        return [PictureLayer(apart, replace(display, bounds=bounds))]
    # Values of one kind share a scale, or the wipe would hide that one of them is brighter.
    alike = first.values.dtype.kind == second.values.dtype.kind
    return [first, second._replace(display=first.display) if alike else second]


def holds_labels(values: Array) -> bool:
    return values.dtype.kind in "biu" and values.shape[2] == 1


def outline(labels: Array) -> Array:
    """Where an element differs from one of its four neighbours."""
    around = np.pad(labels, 1, "edge")
    sides = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    return np.asarray(np.logical_or.reduce([side != labels for side in sides]))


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
