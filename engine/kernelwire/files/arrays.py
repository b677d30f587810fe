"""NumPy's own files, npy and npz. Nothing in them is ever unpickled."""

import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from ..dtypes import Array
from ..errors import FileError, suggest
from .loaded import Loaded, check_size


def read_npy(path: Path) -> Loaded:
    with path.open("rb") as stream:
        return Loaded(_array(stream))


def read_npz(path: Path, key: str | None) -> Loaded:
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
            return Loaded(_array(stream))


def _array(stream: IO[bytes]) -> Array:
    npy = np.lib.format
    first_version = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        raise FileError("it holds pickled Python objects, which could run code. Save numbers.")
    numeric = [name for name in dtype.names or () if dtype[name].base.kind in "biufc"]
    if not numeric and dtype.kind not in "biufc":
        raise FileError(f"it holds {'text' if dtype.kind in 'SU' else dtype}, not numbers.")
    check_size((*shape, -(-dtype.itemsize // 4)) if dtype.names else shape)
    stream.seek(0)
    array = npy.read_array(stream, allow_pickle=False)
    # As in a CSV, text in other columns does no harm.
    return array[numeric] if numeric else array


def write(path: Path, suffix: str, array: Array) -> None:
    with path.open("wb") as stream:
        if suffix == ".npz":
            np.savez_compressed(stream, array)
        else:
            np.save(stream, array, allow_pickle=False)
