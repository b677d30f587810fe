"""What a reader gives back, and how much it may give."""

import math
from dataclasses import dataclass

from ..dtypes import Array, Shape, describe
from ..errors import FileError

# As float32, this many values fill the 2 GiB at which drivers stop addressing a buffer.
MAX_VALUES = 2**29


@dataclass(frozen=True)
class Loaded:
    """The numbers in a file, in the type in which they were stored."""

    array: Array
    channels: bool = False
    """The last axis holds the channels of a picture or a sound."""
    rate: float | None = None
    """Samples a second, for a sound."""
    exact: bool = False
    """The type was chosen to keep every digit, so float64 must not be narrowed."""
    warnings: tuple[str, ...] = ()


def check_size(shape: Shape) -> None:
    """Refuses what a header announces before any memory is set aside for it."""
    if math.prod(shape) >= MAX_VALUES:
        raise FileError(
            f"it holds {describe(shape)} values, and the limit is {MAX_VALUES - 1:,}. "
            "Work on it in pieces with kernelwire.dask."
        )
