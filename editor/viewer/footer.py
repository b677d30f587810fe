"""The two lines under the viewer: what is under the mouse, and the value's statistics."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .. import colors
from ..colors import Color
from ..model.formatting import format_number
from ..model.geometry import Box
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit, place
from ..worker.kernels import Statistics


@lru_cache(1)
def statistics(stats: Statistics, integers: bool) -> str:
    """The minimum, maximum, mean and deviation of all lanes together, as text."""
    count = stats.count.sum()
    if not count:
        return ""
    means, deviations = np.nan_to_num(stats.mean), np.nan_to_num(stats.deviation)
    with np.errstate(all="ignore"):
        mean = (means * stats.count).sum() / count
        deviation = np.sqrt((stats.count * (deviations**2 + (means - mean) ** 2)).sum() / count)
    low, high = (format_number(end, 15 if integers else 5) for end in stats.bounds)
    return (
        f"min {low}   max {high}   mean {format_number(mean, 5)}   σ {format_number(deviation, 5)}"
    )


class Footer:
    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self._toolkit, self._region = toolkit, toolkit.region(parent)
        self.surface = Surface(toolkit, self._region)

    def update(self, box: Box, lines: tuple[str, str], marks: Sequence[tuple[str, Color]]) -> None:
        """`marks` are words of warning, at the right of the first line."""
        place(self._region, box)
        surface, px, font = self.surface, self._toolkit.px, self._toolkit.theme.small
        if not surface.fresh(box.width, box.height, lines, marks):
            return
        pad = px(10)
        right = float(surface.width - pad)
        for text, color in marks:
            right -= surface.text((right, px(13)), text, color, font, align="right") + pad
        surface.text((pad, px(13)), lines[0], colors.TEXT, font, width=right - pad)
        surface.text((pad, px(30)), lines[1], colors.MUTED, font, width=surface.width - 2 * pad)
