"""NIfTI 1 and 2, through nibabel. The file's axes x, y, z, t, c are ours in reverse."""

import gzip
from dataclasses import replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured

from ...dtypes import Array, describe
from ...errors import FileError
from ...grid import PIXEL, Grid
from ..loaded import Loaded, check_size
from ..samples import Warn, converted

_AXES = "XYZTCQQ"
_UNITS = {"um": "micron", "mm": "mm", "m": "meter", PIXEL: "unknown"}
# NIfTI 1 counts an axis in 16 bits.
_LONGEST = 2**15 - 1


def read(path: Path, key: str | None, as_picture: bool) -> Loaded:
    image: Any = nibabel.load(path, mmap=False)
    if not isinstance(image, nibabel.Nifti1Image):
        raise FileError("it is a CIFTI file, which holds no volume.")
    header, colours = image.header, image.get_data_dtype().names or ()
    check_size((*image.shape, len(colours)) if colours else image.shape)
    with _opened(path, path.suffix.lower() == ".gz", "rb") as stream:
        opened = image.from_file_map(image.make_file_map({"image": stream}), mmap=False)
        array = np.asarray(opened.dataobj).T
        # gzip compares its checksum only at the end, which nibabel stops short of.
        stream.read(1)
    if (image.dataobj.slope, image.dataobj.inter) != (1, 0) and array.dtype.kind == "f":
        array = array.astype(np.promote_types(image.get_data_dtype(), np.float32))
    length, time = header.get_xyzt_units()
    # A file that names no unit is taken for millimetres by the programs that write such files.
    units = [*["mm" if length == "unknown" else length] * 3, time]
    steps = dict(zip("XYZT", zip(header.get_zooms(), units, strict=False), strict=False))
    axes = _AXES[: array.ndim][::-1]
    affine = tuple(map(tuple, image.affine[:3].tolist()))
    grid = replace(Grid.of(axes, steps), affine=affine)
    if "C" in axes and array.shape[axes.index("T")] == 1:
        # The format has no other way to leave time out.
        array, grid = array.squeeze(axes.index("T")), grid.without(axes.index("T"))
    return Loaded(
        structured_to_unstructured(array) if colours else array,
        channels=bool(colours),
        channel_axis=axes.index("C") if "C" in axes else None,
        grid=grid,
    )


def write(
    path: Path,
    suffix: str,
    array: Array,
    *,
    channels: bool,
    dtype: str | None,
    grid: Grid | None,
    warn: Warn,
) -> None:
    count = array.ndim - channels
    if array.dtype.names or not array.size or count not in (2, 3, 4, 5):
        raise FileError(f"a NIfTI holds a picture or a volume, not {describe(array.shape)}.")
    if grid is None:
        axes = _AXES[:count][::-1] + ("S" if channels else "")
        grid = Grid(axes, (1.0,) * array.ndim)
    grid.check_axes("NIfTI")
    unit = grid.unit or "mm"
    if unit not in _UNITS:
        unit = "um" if unit == "nm" else "mm"
        grid = grid.converted(unit)
    own = array.dtype.name
    stored = dtype or {"bool": "uint8", "float16": "float32"}.get(own, own)
    if stored in ("bool", "float16"):
        raise FileError(f"this format does not store {stored}.")
    array, axes = converted(array, np.dtype(stored), warn), grid.axes
    if axes.endswith("S") and array.dtype == np.uint8 and array.shape[-1] in (3, 4):
        array = unstructured_to_structured(array, names=list("RGBA"[: array.shape[-1]]))
        axes = axes[:-1]
    data = _in_file_order(array, axes.replace("S", "C"))
    affine = np.diag([*map(grid.step, "XYZ"), 1])
    affine[:3] = grid.affine or affine[:3]
    kind = nibabel.Nifti1Image if max(data.shape) <= _LONGEST else nibabel.Nifti2Image
    image: Any = kind(data, affine, dtype=data.dtype)
    image.header.set_zooms([*map(grid.step, "XYZT"), 1][: data.ndim])
    image.header.set_xyzt_units(_UNITS[unit], "sec" if "T" in axes else None)
    if data.ndim > 4:
        image.header.set_intent("vector")
    with _opened(path, suffix == ".nii.gz", "wb") as stream:
        image.to_stream(stream)


def _opened(path: Path, is_packed: bool, mode: str) -> Any:
    return gzip.open(path, mode, compresslevel=1) if is_packed else path.open(mode)


def _in_file_order(array: Array, axes: str) -> Array:
    """An axis that is lacking before a later one gets a length of 1."""
    if axes.count("C") > 1:
        raise FileError("a NIfTI has at most 4 axes beside its channels.")
    order = _AXES[: max(map(_AXES.index, axes)) + 1]
    axes += "".join(axis for axis in order if axis not in axes)
    padded = array.reshape(*array.shape, *[1] * (len(axes) - array.ndim))
    return padded.transpose([axes.index(axis) for axis in order])
