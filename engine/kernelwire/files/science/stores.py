"""What HDF5 and Zarr share: they hold many arrays, of any type, in chunks."""

from collections.abc import Collection
from typing import Any

from ...errors import FileError, suggest
from ..arrays import check_numbers
from ..loaded import check_size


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
