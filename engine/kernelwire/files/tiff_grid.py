"""A TIFF's axes and scale, as OME, ImageJ or the plain resolution tags give them."""

from pathlib import Path
from typing import Any

import numpy as np

from ..dtypes import Array
from ..grid import NANOMETRES, PIXEL, Grid, resolution_steps

# Values of the ResolutionUnit tag, which is an inch if it is left out.
_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "um"}
_IMAGEJ_TYPES = ("uint8", "uint16", "float32")


def read(file: Any, series: Any, axes: str) -> Grid:
    """`axes` are the letters of the array that was made of the file, without its samples."""
    page = series.keyframe
    across, down = (_fraction(page.tags.valueof(f"{axis}Resolution")) for axis in "XY")
    unit = _UNITS.get(page.tags.valueof("ResolutionUnit", 2))
    steps: dict[str, tuple[Any, Any]] = _ome_steps(file.ome_metadata) if file.is_ome else {}
    imagej = (file.imagej_metadata if file.is_imagej else None) or {}
    if "X" not in steps and across and down:
        if unit and "unit" not in imagej and (across, down, unit) != (1, 1, "inch"):
            steps |= resolution_steps(across, down, unit)
        else:
            name = imagej.get("unit")
            steps |= {"X": (1 / across, name), "Y": (1 / down, imagej.get("yunit", name))}
    if imagej:
        steps["Z"] = imagej.get("spacing"), imagej.get("zunit", imagej.get("unit"))
        steps["T"] = imagej.get("finterval"), imagej.get("tunit")
        # A stack that ImageJ has not been told the axes of is one of slices.
        axes = axes.replace("I", "Z")
    return Grid.of(axes, steps).turned(page.tags.valueof("Orientation", 1))


def _fraction(value: Any) -> float:
    return value[0] / value[1] if isinstance(value, tuple) and len(value) == 2 and value[1] else 0


def _ome_steps(xml: str) -> dict[str, tuple[Any, Any]]:
    from xml.etree import ElementTree

    try:
        found = ElementTree.fromstring(xml).find(".//{*}Pixels")
    except ElementTree.ParseError:
        return {}
    given = {} if found is None else found.attrib
    names = {"T": "TimeIncrement", **{axis: f"PhysicalSize{axis}" for axis in "XYZ"}}
    return {
        axis: (given[name], given.get(f"{name}Unit", "um"))
        for axis, name in names.items()
        if name in given
    }


def write(path: Path, samples: Array, grid: Grid, *, ome: bool) -> None:
    """As ImageJ's own kind of TIFF where that can hold it, and otherwise as OME."""
    import tifffile

    axes, unit = grid.axes, grid.unit or "um"
    if "C" in axes and axes.index("C") > axes.index("Y"):
        # Neither kind has planes of anything but Y×X.
        samples = np.moveaxis(samples, axes.index("C"), axes.index("Y"))
        axes = axes.replace("C", "").replace("Y", "CY")
    in_order = axes == "".join(axis for axis in "TZCYXS" if axis in axes)
    is_plain_colour = samples.dtype == np.uint8 and samples.shape[-1] == 3
    fits = is_plain_colour if "S" in axes else samples.dtype.name in _IMAGEJ_TYPES
    imagej = in_order and fits and not ome
    scale, tag = 1.0, "NONE"
    if imagej:
        metadata = {"unit": unit, "spacing": grid.step("Z"), "finterval": grid.step("T")}
    else:
        metadata = {"TimeIncrement": grid.step("T")} if "T" in axes else {}
        for axis in (axis for axis in "XYZ" if axis in axes and unit != PIXEL):
            metadata[f"PhysicalSize{axis}"] = grid.step(axis)
            metadata[f"PhysicalSize{axis}Unit"] = {"um": "µm", "inch": "in"}.get(unit, unit)
        if unit != PIXEL:
            # For programs that read only the plain tags.
            scale, tag = NANOMETRES["cm"] / NANOMETRES[unit], "CENTIMETER"
    tifffile.imwrite(
        path,
        samples,
        imagej=imagej,
        ome=not imagej,
        photometric="rgb" if "S" in axes else "minisblack",
        resolution=(scale / grid.step("X"), scale / grid.step("Y")),
        resolutionunit=tag,
        metadata={"axes": axes, **metadata},
    )
