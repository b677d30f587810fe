"""`Display`: how the viewer turns values into colours, in the window and in the worker."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from .coloring import natural_range
from .gpu import DType
from .kernels import Statistics

Comparison: TypeAlias = Literal["wipe", "difference", "overlay"]


@dataclass(frozen=True)
class Display:
    """How values become colours. `bounds` and `color_map` are chosen to suit if they are None.

    `exposure` is in stops. `linear` values are light, which is encoded as sRGB for the screen.
    """

    bounds: tuple[float, float] | None = None
    color_map: str | None = None
    exposure: float = 0
    linear: bool = False
    alpha: bool = True
    comparison: Comparison = "wipe"


def settled(display: Display, dtype: DType, lanes: int, stats: Statistics) -> Display:
    """The display with bounds that suit a picture of this type and these statistics."""
    if display.bounds:
        return display
    if display.linear and dtype.kind == "f":
        return replace(display, bounds=(0.0, 1.0))
    # Alpha has a scale of its own, so it has no say in the range of the colours.
    kept = slice(3 if lanes == 4 else None)
    counted = stats.count[kept] > 0
    if not counted.any():
        return replace(display, bounds=(0.0, 1.0))
    low, high, mean = (each[kept][counted] for each in (stats.low, stats.high, stats.mean))
    ends = float(low.min()), float(high.max()), float(mean.mean())
    return replace(display, bounds=natural_range(*ends, dtype, lanes))
