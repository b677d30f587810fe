"""DICOM, through pydicom: one file, or a folder that holds a series.

Every frame of every file is a `Slice`, so a series of files and one file of many frames take the
same path: the headers are read, the slices are put in order, and only then are pixels decoded.

A header holds a patient's details, and so may the names of a folder's files. Messages therefore
have only numbers from a header, and count files in place of naming them. pydicom quotes the values
that it dislikes, so its warnings and its errors are never passed on.
"""

import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.pixels import apply_color_lut, apply_modality_lut

from ...dtypes import Array, describe
from ...errors import FileError, KernelwireError
from ..failures import own_slip
from ..loaded import Loaded, check_size, listing
from ..samples import Warn, as_levels
from . import is_dicom
from .dicom_pixels import frames_of
from .dicom_slices import Slice, arranged, slices_of

# Python has one list of warning filters for all threads.
_FILTERS = threading.Lock()


def read(path: Path, key: str | None, as_picture: bool) -> Loaded:
    remarks: list[str] = []
    with _FILTERS, warnings.catch_warnings(action="ignore"):
        slices = _series(_slices(path), key)
        forms = {each.shape: None for each in slices}
        if len(forms) > 1:
            one, other, *_ = map(describe, forms)
            raise FileError(f"its slices make no volume: one is {one} and another {other}.")
        check_size((len(slices), *slices[0].shape))
        with _unquoted("its header"):
            slices, lead, grid = arranged(slices, remarks.append)
        array = _pixels(slices, as_picture, remarks.append)
    array = array.reshape(*lead, *array.shape[1:])
    return Loaded(array, array.ndim > len(grid.axes), warnings=tuple(remarks), grid=grid)


@contextmanager
def _unquoted(subject: str) -> Iterator[None]:
    try:
        yield
    except (KernelwireError, MemoryError):
        raise
    except Exception as error:
        if slip := own_slip(error):
            raise FileError(f"{subject} cannot be read: {slip}.") from None
        is_system = isinstance(error, OSError) and error.strerror
        reason = f"cannot be opened: {error.args[1]}" if is_system else "is damaged, or not DICOM"
        raise FileError(f"{subject} {reason}.") from None


def _slices(path: Path) -> list[Slice]:
    paths = sorted(filter(is_dicom, path.iterdir())) if path.is_dir() else [path]
    slices: list[Slice] = []
    for number, each in enumerate(paths, 1):
        title = "it" if each == path else f"file {number:,} of {len(paths):,}, in order of name,"
        with _unquoted(title):
            header = pydicom.dcmread(each, stop_before_pixels=True, force=True)
            if "Rows" in header:
                slices += slices_of(each, title, header)
            elif not _is_document(header):
                raise ValueError
    if not slices:
        raise FileError("it holds DICOM data, such as a report or an index, but no pictures.")
    # A copy of a file is no further slice.
    return list({each.identity: each for each in slices}.values())


def _is_document(header: Any) -> bool:
    """Whether it is a report, a disc's index or the like, and not a picture that was cut short."""
    kind = header.file_meta.get("MediaStorageSOPClassUID") or header.get("SOPClassUID")
    return bool(kind) and "Image Storage" not in kind.name


def _series(slices: list[Slice], key: str | None) -> list[Slice]:
    """A series' key is its number. Others of the same number are 3.2, 3.3 and so on."""
    found: dict[tuple[int, str], list[Slice]] = {}
    for each in slices:
        found.setdefault(each.series, []).append(each)
    series, times = {}, Counter[int]()
    for (number, _), members in sorted(found.items(), key=lambda item: item[0]):
        times[number] += 1
        series[f"{number}.{times[number]}".removesuffix(".1")] = members
    if key is None and len(series) == 1:
        return slices
    if key in series:
        return series[key]
    problem = f"it has no series {key!r}" if key else f"it holds {len(series):,} series"
    choices = [
        f"'{name}' ({describe((len(members), *members[0].shape))})"
        for name, members in series.items()
    ]
    raise FileError(f"{problem}. Set the key to one of {listing(choices)}.")


def _pixels(slices: list[Slice], as_picture: bool, warn: Warn) -> Array:
    planes: list[Any] = [None] * len(slices)
    rescaled = any(each.rescale != (1, 0) or each.has_table for each in slices)
    places = sorted(enumerate(slices), key=lambda item: item[1].path)
    for path, group in groupby(places, lambda item: item[1].path):
        members = list(group)
        with _unquoted(members[0][1].title):
            data = pydicom.dcmread(path, force=True)
            frames = frames_of(data)
            for place, each in members:
                planes[place] = _values(frames[each.frame], each, data, rescaled, as_picture)
    if as_picture and rescaled:
        low, high = min(map(np.min, planes)), max(map(np.max, planes))
        warn(f"its rescaled values, from {low:g} to {high:g}, were not brought into 0…1.")
    return np.stack(planes)


def _values(stored: Array, source: Slice, data: Any, rescaled: bool, as_picture: bool) -> Array:
    space = data.get("PhotometricInterpretation")
    if space == "PALETTE COLOR":
        return np.asarray(apply_color_lut(stored, data))
    if source.has_table:
        return np.asarray(apply_modality_lut(stored, data), np.float32)
    if rescaled:
        slope, intercept = source.rescale
        return (stored.astype(np.float64) * slope + intercept).astype(np.float32)
    if not as_picture or stored.dtype.kind == "f":
        return stored
    bits = int(data.BitsStored)
    if bits == 8 * stored.itemsize:
        levels = as_levels(stored)
    else:
        black = -(2 ** (bits - 1)) if stored.dtype.kind == "i" else 0
        levels = (stored.astype(np.float32) - black) / (2**bits - 1)
    return 1 - levels if space == "MONOCHROME1" else levels
