"""Which reader or writer a file's suffix calls for."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..atomic import check_destination, replacing
from ..dtypes import Array, DType, describe
from ..errors import FileError, suggest
from ..grid import Grid
from . import arrays, meshes, pictures, science, sound, tiff, video
from .animation import film, is_animation
from .failures import reading, room_checked, writing
from .loaded import Loaded
from .paths import suffix_of
from .samples import Warn, chosen, converted

_ARRAYS = (".npy", ".npz")
_TIFFS = (".tif", ".tiff")
_MESHES = (".ply", ".obj")
_TABLES = (".csv", ".tsv", ".txt")
_BY_SUFFIX = (*_ARRAYS, *_TABLES, *_TIFFS, *pictures.READABLE, *sound.READABLE, *_MESHES)
READABLE = (*_BY_SUFFIX, *science.READABLE)
WRITABLE = (
    *(*_ARRAYS, ".csv", ".tsv", *_TIFFS, *pictures.SAMPLE_TYPES),
    *(".gif", *video.WRITABLE, ".wav", *_MESHES, *science.NIFTI),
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
    suffix = suffix_of(path)
    with reading(path, folder=True):
        if format := _science_format(path):
            loaded = _numbers(science.read(path, format, key, as_picture=False), column)
        elif suffix in _TABLES:
            from . import tables

            loaded = tables.read(path, column, dtype, tables.Dialect(separator, decimal, header))
        elif suffix in _ARRAYS:
            loaded = _numbers(Loaded(_read_array(path, key)), column)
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


def is_dataset(path: Path) -> bool:
    """Whether it is a folder that is read as one array: a DICOM series or a Zarr store."""
    with suppress(OSError):
        return path.is_dir() and science.format_of(path, "") is not None
    return False


def _science_format(path: Path) -> str | None:
    if suffix_of(path) in _BY_SUFFIX and not path.is_dir():
        return None
    format = science.format_of(path, suffix_of(path))
    if format is None and path.is_dir():
        raise FileError("it is a folder, and neither has DICOM files nor is a Zarr store.")
    return format


def _read_array(path: Path, key: str | None) -> Array:
    return arrays.read_npy(path) if suffix_of(path) == ".npy" else arrays.read_npz(path, key)


def _numbers(loaded: Loaded, column: str | list[str] | None) -> Loaded:
    warnings = list(loaded.warnings)
    array = arrays.numbers_of(loaded.array, warnings.append)
    if column:
        from . import tables

        return Loaded(tables.select(array, column))
    return replace(loaded, array=array, warnings=tuple(warnings))


def _guessed(loaded: Loaded) -> Loaded:
    """Where a file does not say what its axes are, a short last one is taken for channels."""
    shape = loaded.array.shape
    return loaded if loaded.grid else replace(loaded, channels=len(shape) > 2 and shape[-1] <= 4)


def _signed(loaded: Loaded, path: Path) -> Loaded:
    """With the file's name before each warning."""
    return replace(loaded, warnings=tuple(f"{path.name}: {text}" for text in loaded.warnings))


def read_picture(path: Path, key: str | None = None) -> Loaded:
    """An upright picture or stack with straight alpha. Depths such as 12 bits become floats."""
    suffix = suffix_of(path)
    with reading(path, folder=True):
        if format := _science_format(path):
            loaded = _guessed(science.read(path, format, key, as_picture=True))
        elif suffix in _ARRAYS:
            loaded = _guessed(Loaded(_read_array(path, key)))
        elif suffix in _TIFFS:
            loaded = tiff.read(path, as_picture=True)
        elif suffix in pictures.READABLE:
            loaded = pictures.read(path, key, as_picture=True)
        else:
            raise FileError(
                _unknown(suffix, (*pictures.READABLE, *_TIFFS, *_ARRAYS, *science.READABLE))
            )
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
        if suffix_of(path) not in WRITABLE:
            raise FileError(_unknown(suffix_of(path), WRITABLE))
        if suffix_of(path) in video.WRITABLE:
            video.check_installed()
        if suffix_of(path) in science.NIFTI:
            science.check_installed("NIfTI")
    check_destination(path)


def write(
    path: Path,
    array: Array,
    *,
    channels: bool,
    dtype: str | None = None,
    rate: float | None = None,
    grid: Grid | None = None,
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

    suffix = suffix_of(path)
    with replacing(path) as draft, writing(path), room_checked(draft):
        if dtype is not None:
            chosen(dtype, _SAMPLE_TYPES)
        if suffix in pictures.SAMPLE_TYPES:
            pictures.write(draft, suffix, array, dtype, remark)
        elif suffix in _TIFFS:
            ome = path.stem.lower().endswith(".ome")
            tiff.write(draft, array, channels, dtype, remark, grid=grid, ome=ome)
        elif suffix in science.NIFTI:
            from .science import nifti

            nifti.write(
                draft, suffix, array, channels=channels, dtype=dtype, grid=grid, warn=remark
            )
        elif suffix == ".wav":
            sound.write(draft, array, dtype, rate, remark)
        else:
            from . import tables

            module = arrays if suffix in _ARRAYS else meshes if suffix in _MESHES else tables
            module.write(draft, suffix, converted(array, np.dtype(dtype or array.dtype), remark))


def _unknown(suffix: str, known: tuple[str, ...]) -> str:
    if suffix in video.READABLE and known is not WRITABLE:
        return "it is a video, which a `video` node reads."
    problem = f"{suffix} is not a known format" if suffix else "its name has no suffix"
    return f"{problem}. {suggest('', known)}"
