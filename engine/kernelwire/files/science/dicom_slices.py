"""Where DICOM slices lie, and the order and the scale that follow from it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...dtypes import Shape
from ...errors import FileError
from ...grid import Grid
from ..loaded import check_size
from ..samples import Warn

# Slices nearer than this, in millimetres, are in one place.
SAME_PLACE = 1e-3
# Headers round positions, so steps that differ by less than this share are even.
UNEVEN = 0.05
# As many of 64×64 as a file may hold values.
MAX_FRAMES = 2**17

Numbers = tuple[float, ...]


@dataclass(frozen=True)
class Slice:
    """One frame of a file, which messages call `title`. What a header lacks is empty."""

    path: Path
    title: str
    frame: int
    series: tuple[int, str]
    instance: tuple[float, str]
    shape: Shape
    position: Numbers
    orientation: Numbers
    pixel: Numbers
    thickness: Numbers
    rescale: Numbers
    has_table: bool

    @property
    def identity(self) -> object:
        return self.series, self.instance, self.frame, self.position, self.instance[1] or self.path


def frame_shape(header: Any, samples: int) -> Shape:
    plane = int(header.Rows), int(header.Columns)
    return (*plane, samples) if samples > 1 else plane


def slices_of(path: Path, title: str, header: Any) -> list[Slice]:
    has_palette = header.get("PhotometricInterpretation") == "PALETTE COLOR"
    samples = 3 if has_palette else int(header.get("SamplesPerPixel") or 1)
    shape = frame_shape(header, samples)
    count = int(header.get("NumberOfFrames") or 1)
    check_size((count, *shape))
    if count > MAX_FRAMES:
        raise FileError(f"{title} has {count:,} frames, and the limit is {MAX_FRAMES:,}.")
    if count > path.stat().st_size:
        raise ValueError
    return [_slice(path, title, header, frame, shape) for frame in range(count)]


def _slice(path: Path, title: str, header: Any, frame: int, shape: Shape) -> Slice:
    # An enhanced file has these in groups, for one frame or for all. Others have them at the top.
    groups = [
        *header.get("PerFrameFunctionalGroupsSequence", [])[frame : frame + 1],
        *header.get("SharedFunctionalGroupsSequence", []),
    ]

    def numbers(group: str, *names: str) -> Numbers:
        places = [*(item for each in groups for item in each.get(f"{group}Sequence", [])), header]
        values = (place.get(name) for name in names for place in places)
        value = next((value for value in values if value not in (None, "")), ())
        return tuple(np.array(value, float).ravel().tolist())

    position = numbers("PlanePosition", "ImagePositionPatient")
    orientation = numbers("PlaneOrientation", "ImageOrientationPatient")
    is_placed = (len(position), len(orientation)) == (3, 6)
    if is_placed and not groups and (offsets := numbers("", "GridFrameOffsetVector")):
        normal = np.cross(orientation[:3], orientation[3:])
        position = tuple(position + normal * (offsets[frame] - offsets[0]))
    (slope,) = numbers("PixelValueTransformation", "RescaleSlope", "DoseGridScaling") or (1,)
    (intercept,) = numbers("PixelValueTransformation", "RescaleIntercept") or (0,)
    return Slice(
        path=path,
        title=title,
        frame=frame,
        series=(int(header.get("SeriesNumber") or 0), str(header.get("SeriesInstanceUID"))),
        instance=(float(header.get("InstanceNumber") or 0), header.get("SOPInstanceUID", "")),
        shape=shape,
        position=position if is_placed else (),
        orientation=orientation if is_placed else (),
        pixel=numbers("PixelMeasures", "PixelSpacing", "ImagerPixelSpacing"),
        thickness=numbers("PixelMeasures", "SpacingBetweenSlices", "SliceThickness"),
        rescale=(slope or 1, intercept),
        has_table=bool(header.get("ModalityLUTSequence")),
    )


def arranged(slices: list[Slice], warn: Warn) -> tuple[list[Slice], Shape, Grid]:
    """The slices in order, the axes that they make before their rows, and the scale.

    They rise along their normal. If each place has several, they make as many volumes, in the
    order of their numbers.
    """
    slices = sorted(slices, key=lambda each: (each.instance[0], each.path, each.frame))
    first, count = slices[0], len(slices)
    if count == 1:
        return slices, (), _grid("YX", first)
    if not all(each.position for each in slices):
        return slices, (count,), _grid("ZYX", first)
    if not np.allclose([each.orientation for each in slices], first.orientation, atol=0.01):
        warn("its slices are not parallel, so they are in the order of their numbers.")
        return slices, (count,), _grid("ZYX", first)
    normal = np.cross(first.orientation[:3], first.orientation[3:])
    depths = np.array([each.position for each in slices]) @ normal
    order = np.argsort(depths, kind="stable")
    places = np.split(order, np.flatnonzero(np.diff(depths[order]) > SAME_PLACE) + 1)
    if len(places) == 1:
        return slices, (count,), _grid("ZYX", first)
    if len({len(place) for place in places}) > 1:
        raise FileError(
            f"its {count:,} slices lie in {len(places):,} places, some of which have more than "
            "others, so they make no volume. Some files may be missing."
        )
    volumes = np.sort(places).T
    gaps = np.diff(depths[volumes[0]])
    step = float(gaps.mean())
    if np.ptp(gaps) > UNEVEN * step:
        step = float(np.sort(gaps)[(len(gaps) - 1) // 2])
        warn(
            f"its slices lie from {gaps.min():g} to {gaps.max():g} mm apart, so some may be "
            f"missing. The spacing says {step:g}."
        )
    slices = [slices[at] for at in volumes.ravel()]
    start = np.array(slices[0].position)
    advance = (slices[1].position - start) * step / gaps[0]
    if np.linalg.norm(advance - normal * step) > UNEVEN * step:
        warn("its slices are sheared, as by a tilted gantry, and were not straightened.")
    lead = volumes.shape[len(volumes) == 1 :]
    grid = _grid("TZYX"[-2 - len(lead) :], replace(first, thickness=(step,)))
    across, down = np.reshape(first.orientation, (2, 3)) * [[grid.step("X")], [grid.step("Y")]]
    # DICOM counts towards the patient's left and back, and NIfTI the other way.
    affine = np.stack([across, down, advance, start], 1) * [[-1], [-1], [1]]
    return slices, lead, replace(grid, affine=tuple(map(tuple, affine.tolist())))


def _grid(axes: str, source: Slice) -> Grid:
    if not source.pixel:
        return Grid.of(axes, {})
    sizes = source.pixel[-1], source.pixel[0], *source.thickness
    return Grid.of(axes, {axis: (size, "mm") for axis, size in zip("XYZ", sizes, strict=False)})
