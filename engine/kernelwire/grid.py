"""The physical scale of an array: what its axes are, and how far apart its elements lie."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

from .errors import FileError

Unit: TypeAlias = Literal["nm", "um", "mm", "cm", "m", "inch"]
# The unit of a spacing that is no physical length.
PIXEL = "pixel"
NANOMETRES = {"nm": 1, "um": 1e3, "mm": 1e6, "cm": 1e7, "m": 1e9, "inch": 2.54e7}
SECONDS = {"ms": 1e-3, "msec": 1e-3, "millisecond": 1e-3, "usec": 1e-6, "min": 60, "minute": 60}
_SPELLINGS = {
    **dict.fromkeys(("um", "µm", "μm", "\\u00b5m", "micron", "micrometer"), ("um", 1)),
    **{name: (name, 1) for name in NANOMETRES},
    **{f"{prefix}meter": (f"{prefix[:1]}m", 1) for prefix in ("nano", "milli", "centi", "")},
    **{"in": ("inch", 1), "inches": ("inch", 1), "pm": ("nm", 1e-3)},
    **dict.fromkeys(("å", "\\u00c5", "angstrom"), ("nm", 0.1)),
}
# What programs write when they know nothing of the scale, in pixels an inch.
_SCREENS = (72, 96)


@dataclass(frozen=True)
class Grid:
    """A letter and a step for each axis: X, Y and Z in `unit`, T in seconds, and the others 1.

    C is an axis of channels, and S holds the samples of a colour. With no `unit`, a writer takes
    the usual one of its format. `affine` is NIfTI's: it takes (x, y, z, 1) to a place in the
    scanner, in `unit`.
    """

    axes: str
    spacing: tuple[float, ...]
    unit: str | None = PIXEL
    affine: tuple[tuple[float, ...], ...] | None = None

    @classmethod
    def of(cls, axes: str, steps: Mapping[str, tuple[Any, Any]]) -> Self:
        """From the step and the unit's name that a file has for some axes. X's unit is kept."""
        unit, spacing = _known(steps.get("X", (1, None))[1])[0], []
        for axis in axes:
            step, name = steps.get(axis, (None, None))
            own, factor = _known(name)
            if axis == "T":
                factor = SECONDS.get(str(name), 1)
            elif PIXEL not in (own, unit):
                factor *= NANOMETRES[own] / NANOMETRES[unit]
            spacing.append(_positive(step, factor))
        return cls(axes, tuple(spacing), unit)

    def step(self, axis: str) -> float:
        return self.spacing[self.axes.index(axis)] if axis in self.axes else 1.0

    def converted(self, unit: str | None) -> Self:
        """The same lengths in another unit, if both are known."""
        if unit not in NANOMETRES or self.unit not in NANOMETRES:
            return self
        factor = NANOMETRES[self.unit] / NANOMETRES[unit]
        steps = zip(self.axes, self.spacing, strict=True)
        spacing = tuple(step * factor if axis in "XYZ" else step for axis, step in steps)
        affine = self.affine and tuple(tuple(v * factor for v in row) for row in self.affine)
        return replace(self, spacing=spacing, unit=unit, affine=affine)

    def check_axes(self, format: str) -> None:
        if "Y" not in self.axes or "Q" in self.axes:
            raise FileError(f"a {format} with a scale has 2 to 4 axes beside its channels.")

    def without(self, axis: int) -> Self:
        spacing = (*self.spacing[:axis], *self.spacing[axis + 1 :])
        return replace(self, axes=self.axes[:axis] + self.axes[axis + 1 :], spacing=spacing)

    def turned(self, orientation: int) -> Self:
        """As `upright` turns the pixels."""
        if orientation not in (5, 6, 7, 8):
            return self
        return replace(self, spacing=(*self.spacing[:-2], self.spacing[-1], self.spacing[-2]))


def resolution_steps(across: float, down: float, unit: str) -> dict[str, tuple[float, str]]:
    """The steps, in micrometres, of a picture with so many pixels in a `unit`."""
    an_inch = across * NANOMETRES["inch"] / NANOMETRES[unit]
    if min(across, down) <= 0 or (across == down and round(an_inch) in _SCREENS):
        return {}
    micrometres = NANOMETRES[unit] / NANOMETRES["um"]
    return {"X": (micrometres / across, "um"), "Y": (micrometres / down, "um")}


def _known(name: object) -> tuple[str, float]:
    """Our unit for a file's name of one, and how many of ours that is."""
    spelling = str(name).strip().lower().replace("metre", "meter").removesuffix("s")
    return _SPELLINGS.get(spelling) or _SPELLINGS.get(f"{spelling}s", (PIXEL, 1))


def _positive(step: Any, factor: float) -> float:
    """Files say 0, or nothing, for a step that they do not know."""
    try:
        size = abs(float(step)) * factor
    except (TypeError, ValueError):
        return 1.0
    return size if math.isfinite(size) and size else 1.0
