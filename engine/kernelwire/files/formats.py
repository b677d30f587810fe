"""Which reader or writer a file's suffix calls for."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..atomic import replacing
from ..dtypes import Array, DType, describe
from ..errors import FileError, suggest
from . import arrays, meshes, pictures, sound, tables, tiff, video
from .animation import film, is_animation
from .failures import reading, room_checked, writing
from .loaded import Loaded
from .samples import Warn, chosen, converted

_ARRAYS = (".npy", ".npz")
_TIFFS = (".tif", ".tiff")
_MESHES = (".ply", ".obj")
_TABLES = (".csv", ".tsv", ".txt")
READABLE = (*_ARRAYS, *_TABLES, *_TIFFS, *pictures.READABLE, *sound.READABLE, *_MESHES)
WRITABLE = (
    *(*_ARRAYS, ".csv", ".tsv", *_TIFFS, *pictures.SAMPLE_TYPES),
    *(".gif", *video.WRITABLE, ".wav", *_MESHES),
)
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
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | int | None = None,
    palette: str | None = None,
) -> Loaded:
    """The numbers in a file, as stored. The options are those of `input`, for formats they suit."""
    suffix = path.suffix.lower()
    with reading(path):
        if suffix in _TABLES:
            loaded = tables.read(path, column, dtype, tables.Dialect(separator, decimal, header))
        elif suffix in _ARRAYS:
            loaded = _read_array(path, column, key)
        elif suffix in _TIFFS:
            loaded = tiff.read(path, as_picture=False, palette=palette)
        elif suffix in pictures.READABLE and palette == "indices":
            loaded = pictures.read_indices(path)
        elif suffix in pictures.READABLE:
            loaded = pictures.read(path, key, as_picture=False)
        elif suffix in sound.READABLE:
            loaded = sound.read(path, wide=dtype == np.float64)
        elif suffix in _MESHES:
            loaded = meshes.read(path)
        else:
            raise FileError(_unknown(suffix, READABLE))
    return _signed(loaded, path)


def _read_array(path: Path, column: str | list[str] | None, key: str | None) -> Loaded:
    is_npy = path.suffix.lower() == ".npy"
    array = arrays.read_npy(path) if is_npy else arrays.read_npz(path, key)
    warnings: list[str] = []
    array = arrays.numbers_of(array, warnings.append)
    if column:
        return Loaded(tables.select(array, column))
    return Loaded(array, warnings=tuple(warnings))


def _signed(loaded: Loaded, path: Path) -> Loaded:
    """With the file's name before each warning."""
    return replace(loaded, warnings=tuple(f"{path.name}: {text}" for text in loaded.warnings))


def read_picture(path: Path, key: str | None = None) -> Loaded:
    """An upright picture or stack with straight alpha. Depths such as 12 bits become floats."""
    suffix = path.suffix.lower()
    with reading(path):
        if suffix in _ARRAYS:
            array = _read_array(path, None, key).array
            loaded = Loaded(array, channels=array.ndim > 2 and array.shape[-1] <= 4)
        elif suffix in _TIFFS:
            loaded = tiff.read(path, as_picture=True)
        elif suffix in pictures.READABLE:
            loaded = pictures.read(path, key, as_picture=True)
        else:
            raise FileError(_unknown(suffix, (*pictures.READABLE, *_TIFFS, *_ARRAYS)))
        samples = loaded.array
        too_many = loaded.channels and samples.shape[-1] > 4
        if samples.ndim < 2 or too_many or samples.dtype.kind not in "biuf":
            raise FileError(
                f"{describe(samples.shape, samples.dtype)} is no picture with 1 to 4 channels. "
                "An `input` node reads it as numbers."
            )
    return _signed(loaded, path)


def check_writable(path: Path) -> None:
    """Refuses, before anything runs, a path that `write` is sure to refuse."""
    with writing(path):
        if path.suffix.lower() not in WRITABLE:
            raise FileError(_unknown(path.suffix.lower(), WRITABLE))
        if path.suffix.lower() in video.WRITABLE:
            video.check_installed()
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
        with film(path, rate, warn, dtype) as frames:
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
    if suffix in video.READABLE and known is not WRITABLE:
        return "it is a video, which a `video` node reads."
    problem = f"{suffix} is not a known format" if suffix else "its name has no suffix"
    return f"{problem}. {suggest('', known)}"
