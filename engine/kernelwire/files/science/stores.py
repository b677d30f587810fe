"""What HDF5 and Zarr share: they hold many arrays, of any type, in chunks."""

import math
from collections.abc import Collection
from typing import Any

from ...errors import FileError, suggest
from ..arrays import check_numbers
from ..loaded import check_size

# Both libraries spend time and memory on each chunk, even on one that was never written.
MAX_CHUNKS = 2**20


def only_key(names: Collection[str]) -> str:
    if not names:
        raise FileError("it holds no arrays of its own.")
    if len(names) > 1:
        raise FileError(f"it holds {len(names):,} arrays, so set the key. {suggest('', names)}")
    return next(iter(names))


def no_array(key: str, names: Collection[str]) -> FileError:
    return FileError(f"it has no array {key!r}. {suggest(key, names)}")


def check_array(array: Any) -> None:
    """A chunk is unpacked whole, and may be larger than its array."""
    check_numbers(array.shape, array.dtype)
    check_size(array.chunks or ())
    sides = zip(array.shape, array.chunks or (), strict=False)
    if (count := math.prod(math.ceil(size / chunk) for size, chunk in sides)) > MAX_CHUNKS:
        raise FileError(
            f"it is cut into {count:,} chunks, and the limit is {MAX_CHUNKS:,}. "
            "Save it in larger chunks, or work on it in pieces with kernelwire.dask."
        )
