"""Which reader or writer a file's suffix calls for."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..atomic import replacing
from ..dtypes import Array, DType, describe
from ..errors import FileError, suggest
from . import arrays, meshes, pictures, sound, tables, tiff
from .animation import Animation, is_animation
from .failures import reading, room_checked, writing
from .loaded import Loaded
from .samples import Warn, chosen, converted, picture_samples

_ARRAYS = (".npy", ".npz")
_TIFFS = (".tif", ".tiff")
_MESHES = (".ply", ".obj")
READABLE = (*_ARRAYS, ".csv", ".tsv", ".txt", *_TIFFS, *pictures.READABLE, *sound.READABLE)
WRITABLE = (*_ARRAYS, ".csv", ".tsv", *_TIFFS, *pictures.SAMPLE_TYPES, ".gif", ".wav", *_MESHES)
_SAMPLE_TYPES = (
    *(f"{kind}{bits}" for kind in ("uint", "int") for bits in (8, 16, 32, 64)),
    *("float16", "float32", "float64", "bool", "complex64"),
)


def read(
    path: Path,
    *,
    column: str | list[str] | None = None,
    key: str | None = None,
    dtype: DType | None = None,
) -> Loaded:
    """The numbers in a file, as stored. `dtype` matters only where they are not stored in one."""
    suffix = path.suffix.lower()
    with reading(path):
        if suffix in (".csv", ".tsv", ".txt"):
            return tables.read(path, column, dtype)
        if suffix in _ARRAYS:
            loaded = arrays.read_npy(path) if suffix == ".npy" else arrays.read_npz(path, key)
            return loaded if column is None else tables.select(loaded.array, column)
        if suffix in _TIFFS:
            return tiff.read(path, as_picture=False)
        if suffix in pictures.READABLE:
            return pictures.read(path)
        if suffix in sound.READABLE:
            return sound.read(path, wide=dtype == np.float64)
        raise FileError(_unknown(suffix, READABLE))


def read_picture(path: Path) -> Loaded:
    """An upright picture or stack with straight alpha: floats, or uint8 or uint16 at full range."""
    suffix = path.suffix.lower()
    if suffix in _ARRAYS:
        array = read(path).array
        loaded = Loaded(array, channels=array.ndim > 2 and array.shape[-1] <= 4)
    with reading(path):
        if suffix in _TIFFS:
            loaded = tiff.read(path, as_picture=True)
        elif suffix in pictures.READABLE:
            loaded = pictures.read(path)
        elif suffix not in _ARRAYS:
            raise FileError(_unknown(suffix, (*pictures.READABLE, *_TIFFS, *_ARRAYS)))
        samples = loaded.array
        too_many = loaded.channels and samples.shape[-1] > 4
        if samples.ndim < 2 or too_many or samples.dtype.kind not in "biuf":
            raise FileError(
                f"{describe(samples.shape, samples.dtype)} is no picture with 1 to 4 channels. "
                "An `input` node reads it as numbers."
            )
        warnings = list(loaded.warnings)
        samples = picture_samples(samples, lambda text: warnings.append(f"{path.name}: {text}"))
        return replace(loaded, array=samples, warnings=tuple(warnings))


def check_writable(path: Path) -> None:
    """Refuses, before anything runs, a path that `write` is sure to refuse."""
    with writing(path):
        if path.suffix.lower() not in WRITABLE:
            raise FileError(_unknown(path.suffix.lower(), WRITABLE))
        if path.is_dir():
            raise FileError("it is a folder.")
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        if not nearest.is_dir():
            raise FileError(f"{nearest} is a file, not a folder.")


def write(
    path: Path,
    array: Array,
    *,
    channels: bool,
    dtype: str | None = None,
    rate: float | None = None,
    warn: Warn,
) -> None:
    """Replaces `path` with `array` in the format of its suffix, whole or not at all."""
    check_writable(path)
    if is_animation(path):
        is_stack = array.ndim > 3 or (array.ndim == 3 and not channels and array.shape[-1] > 4)
        with Animation(path, warn) as frames:
            for frame in array if is_stack and len(array) else [array]:
                frames.add(frame)
        return

    def remark(message: str) -> None:
        warn(f"{path.name}: {message}")

    suffix = path.suffix.lower()
    with replacing(path) as draft, writing(path), room_checked(draft):
        if dtype is not None:
            chosen(dtype, _SAMPLE_TYPES)
        if suffix in pictures.SAMPLE_TYPES:
            pictures.write(draft, suffix, array, dtype, remark)
        elif suffix in _TIFFS:
            tiff.write(draft, array, channels, dtype, remark)
        elif suffix == ".wav":
            sound.write(draft, array, dtype, rate, remark)
        else:
            module = arrays if suffix in _ARRAYS else meshes if suffix in _MESHES else tables
            module.write(draft, suffix, converted(array, np.dtype(dtype or array.dtype), remark))


def _unknown(suffix: str, known: tuple[str, ...]) -> str:
    problem = f"{suffix} is not a known format" if suffix else "its name has no suffix"
    return f"{problem}. {suggest('', known)}"
