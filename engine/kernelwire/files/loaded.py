"""What a reader gives back, and how much it may give."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..dtypes import Array, Shape, describe
from ..errors import FileError
from ..grid import Grid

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
    channel_axis: int | None = None
    """An axis that the file says holds channels, and that is not the marked last one."""
    grid: Grid | None = None
    """The scale of each axis but the marked channels."""

    def with_channels_last(self) -> "Loaded":
        """The same data with its channel axis last and marked. Channels in colour are joined."""
        if self.channel_axis is None:
            return self
        array = np.moveaxis(self.array, self.channel_axis, -2 if self.channels else -1)
        array = array.reshape(*array.shape[:-2], -1) if self.channels else array
        grid = self.grid and self.grid.without(self.channel_axis)
        return replace(self, array=array, channels=True, channel_axis=None, grid=grid)


def listing(names: list[str], most: int = 24) -> str:
    """Names for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def check_size(shape: Shape) -> None:
    """Refuses what a header announces before any memory is set aside for it."""
    if math.prod(shape) >= MAX_VALUES:
        raise FileError(
            f"it holds {describe(shape)} values, and the limit is {MAX_VALUES - 1:,}. "
            "Work on it in pieces with kernelwire.dask."
        )
