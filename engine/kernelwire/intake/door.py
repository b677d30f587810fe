"""`receive`: from anything that a user gives to an array that the GPU can take."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .. import files
from ..dtypes import FLOAT32, FLOAT64, GLSL_TYPES, SMALL, Array, DType, Warn, admit, unmasked
from ..files import Loaded
from . import objects, pictures, tables
from .request import Request

if TYPE_CHECKING:
    from ..files.video.reader import Video

# Arrays of these types pass as they are.
_READY = {*GLSL_TYPES, *map(np.dtype, SMALL)} - {FLOAT64}
# The parameters of an `input` node that are a reader's.
_READING = ("column", "key", "separator", "decimal", "header", "palette")


def receive(value: object, request: Request = Request()) -> Loaded:  # noqa: B008
    """`value` as a contiguous array that the GPU can take, with its meaning and its warnings."""
    if type(value) is np.ndarray and not request.picture and _is_ready(value, request.dtype):
        return Loaded(value)
    # A number for each run is common, and one of this size loses nothing worth a warning.
    narrows = request.dtype is None and not (request.exact or request.picture)
    if type(value) is float and abs(value) < 2**24 and narrows:
        return Loaded(np.array(value, FLOAT32))
    warnings: list[str] = []
    if isinstance(value, str | PathLike):
        value = load(Path(value), request)
    if isinstance(value, Loaded):
        data = value.with_channels_last() if request.params.get("channels_last") else value
    else:
        data = objects.unpack(value, request, warnings.append)
        if data.array.dtype.names:
            picked = tables.pick(data.array, request.params.get("column"), warnings.append)
            data = replace(data, array=picked)
    array = pictures.samples(data.array, warnings.append) if request.picture else data.array
    array = _typed(array, request.dtype, data.exact or request.exact, warnings.append)
    return replace(data, array=array, warnings=(*data.warnings, *dict.fromkeys(warnings)))


def load(path: Path, request: Request) -> Loaded:
    """A file as it is read for this request. `receive` takes the result, on any thread."""
    if request.picture:
        return files.read_picture(path, request.params.get("key"))
    options = {name: request.params[name] for name in _READING if name in request.params}
    dtype = FLOAT64 if request.exact else request.dtype
    return files.read(path, dtype=dtype, **options)


def open_video(path: Path) -> "Video":
    """A video whose frames are received as pictures, on the thread that decodes them."""
    files.video.check_installed()
    from ..files.video.reader import Video

    return Video(path, lambda frame: receive(frame, Request(picture=True)))


def _is_ready(array: Array, dtype: DType | None) -> bool:
    fits = array.dtype in _READY if dtype is None else array.dtype == dtype
    return fits and array.flags.c_contiguous


def _typed(array: Array, dtype: DType | None, exact: bool, warn: Warn) -> Array:
    if array.dtype.names:
        return admit(array, None, warn)
    array = unmasked(array, dtype, warn)
    native = array.dtype.newbyteorder("=")
    if dtype is None and (native in _READY or (exact and native == FLOAT64)):
        return np.asarray(array, native, order="C")
    return admit(array, dtype, warn)
