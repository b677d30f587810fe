"""NumPy's own files, npy and npz. Nothing in them is ever unpickled."""

import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from ..dtypes import Array, DType, Shape
from ..errors import FileError, suggest
from .loaded import check_size, listing
from .samples import Warn

# The header names every field, and NumPy's own limit is a table of some 500 columns.
MAX_HEADER_BYTES = 2**22


def read_npy(path: Path) -> Array:
    with path.open("rb") as stream:
        return _array(stream)


def read_npz(path: Path, key: str | None) -> Array:
    with zipfile.ZipFile(path) as archive:
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        if key is None:
            if len(members) != 1:
                raise FileError(
                    f"it holds {len(members)} arrays, so set an `input` node's key. "
                    + suggest("", members)
                )
            (key,) = members
        if key not in members:
            raise FileError(f"it has no array {key!r}. {suggest(key, members)}")
        with archive.open(members[key]) as stream:
            return _array(stream)


def _array(stream: IO[bytes]) -> Array:
    npy = np.lib.format
    first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream, max_header_size=MAX_HEADER_BYTES)
    if dtype.hasobject:
        raise FileError("it holds pickled Python objects, which could run code. Save numbers.")
    check_numbers(shape, dtype)
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False, max_header_size=MAX_HEADER_BYTES)


def check_numbers(shape: Shape, dtype: DType) -> None:
    """Refuses, from its header, an array that holds no numbers or too many."""
    if not _numeric(dtype) and dtype.kind not in "biufc":
        raise FileError(f"it holds {'text' if dtype.kind in 'SUOT' else dtype}, not numbers.")
    check_size((*shape, -(-dtype.itemsize // 4)) if dtype.names else shape)


def _numeric(dtype: DType) -> list[str]:
    return [name for name in dtype.names or () if dtype[name].base.kind in "biufc"]


def numbers_of(array: Array, warn: Warn) -> Array:
    """As in a CSV, the fields of a table that hold no numbers are left out."""
    numeric = _numeric(array.dtype)
    kept = set(numeric)
    if others := [repr(name) for name in array.dtype.names or () if name not in kept]:
        warn(f"fields that hold no numbers were left out: {listing(others)}.")
    return array[numeric] if others and numeric else array


def write(path: Path, suffix: str, array: Array) -> None:
    with path.open("wb") as stream:
        if suffix == ".npz":
            np.savez_compressed(stream, array)
        else:
            np.save(stream, array, allow_pickle=False)
