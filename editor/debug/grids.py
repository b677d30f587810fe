"""A value for each thread, or for each word of shared memory, laid out as a picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import isqrt, log1p, prod

import numpy as np

from .. import colors
from ..engine import Array, ceil_div
from ..worker.coloring import colored, natural_range

# Pixels from one line of the hatching to the next, and how many of them are the line.
HATCH_PERIOD, HATCH_WIDTH = 8, 2
LOG_SPREAD = 50
MOST_LANES, VECTOR = 256, (".x", ".y", ".z", ".w")


def _lanes(name: str, cells: Array) -> Iterator[tuple[str, Array]]:
    """Each number of a vector, an array or a struct in all cells, with a name like `.hit[2].x`."""
    if cells.ndim > 1:
        is_vector = cells.ndim == 2 and cells.shape[1] <= len(VECTOR) and not cells.dtype.names
        for index in range(cells.shape[1]):
            yield from _lanes(
                name + (VECTOR[index] if is_vector else f"[{index}]"), cells[:, index]
            )
    elif cells.dtype.names:
        for field in cells.dtype.names:
            yield from _lanes(f"{name}.{field}", cells[field])
    else:
        yield name, cells


@dataclass(frozen=True, eq=False)
class ValueGrid:
    """`values` is cells × `lanes`, and the cells form `shape`, which has one to three axes.

    A cell is `absent` if it has no value. A single row of cells is wrapped like text.
    """

    values: Array
    absent: Array
    shape: tuple[int, ...]
    lanes: tuple[str, ...]

    @classmethod
    def of(cls, array: Array, axes: int) -> "ValueGrid":
        """From a masked array whose first so many axes are the cells."""
        shape = array.shape[:axes] or (1,)
        shape = shape if len(shape) <= 3 else (prod(shape[:-2]), *shape[-2:])
        cells = np.ma.asarray(array).reshape(prod(shape), *array.shape[axes:])
        lanes = dict(islice(_lanes("", cells), MOST_LANES))
        stacked = np.ma.stack(list(lanes.values()), axis=1)
        absent = np.asarray(np.ma.getmaskarray(stacked).all(axis=1))
        return cls(stacked.data, absent, shape, tuple(lanes))

    @property
    def is_vector(self) -> bool:
        return len(self.lanes) > 1 and self.lanes == VECTOR[: len(self.lanes)]

    @property
    def layers(self) -> int:
        return self.shape[0] if len(self.shape) == 3 else 1

    @cached_property
    def size(self) -> tuple[int, int]:
        """The columns and rows of a layer. Wrapped rows are a power of two long, as groups are."""
        if len(self.shape) > 1:
            return self.shape[-1], self.shape[-2]
        columns = min(1 << isqrt(self.shape[0] - 1).bit_length(), self.shape[0])
        return columns, ceil_div(self.shape[0], columns)

    def cells(self, layer: int, rows: Array, columns: Array) -> Array:
        """The cell at each of these rows and columns, or -1 where there is none."""
        (width, height), rows = self.size, rows[:, None]
        cells = (layer * height + rows) * width + columns
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return np.where(inside & (cells < len(self.values)), cells, -1)

    def index(self, cell: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(cell, self.shape)))

    def thread(self, cell: int) -> tuple[int, int, int]:
        """A cell as (x, y, z)."""
        x, y, z = (*self.index(cell)[::-1], 0, 0)[:3]
        return x, y, z

    def cell_of(self, thread: tuple[int, ...]) -> int | None:
        depth, height, width = (1, 1, *self.shape)[-3:]
        x, y, z = thread
        return (z * height + y) * width + x if x < width and y < height and z < depth else None

    def cell_at(self, index: tuple[int, ...]) -> int | None:
        """The cell that holds an element, whose index may go on into a lane."""
        own = index[: len(self.shape)]
        return self.cell_of((*own[::-1], 0, 0, 0)[:3]) if min(own, default=0) >= 0 else None

    def lane(self, lane: int | None) -> "ValueGrid":
        """The grid of one lane, or for None of the first three as colours."""
        kept = slice(3) if lane is None else slice(lane, lane + 1)
        return ValueGrid(self.values[:, kept], self.absent, self.shape, self.lanes[kept])

    @cached_property
    def extremes(self) -> tuple[float, float] | None:
        """The least and the greatest finite value, if there is one."""
        present = self.values[~self.absent]
        finite = present[np.isfinite(present)]
        return (float(finite.min()), float(finite.max())) if finite.size else None

    @property
    def bounds(self) -> tuple[float, float]:
        """The values at the two ends of the colours."""
        low, high = self.extremes or (0.0, 1.0)
        lanes = self.values.shape[1]
        if lanes > 1 and self.values.dtype.kind == "f":
            return natural_range(low, high, (low + high) / 2, self.values.dtype, lanes)
        return (low, high) if high > low else (low - 1, low + 1)

    @cached_property
    def log_unit(self) -> float | None:
        """The median, if a few values are so far above it that the colours go by logarithms."""
        if len(self.lanes) > 1 or not self.extremes or self.extremes[0] < 0:
            return None
        present = self.values[~self.absent]
        median = float(np.median(positive)) if (positive := present[present > 0]).size else 0
        return median if 0 < median < self.extremes[1] / LOG_SPREAD else None

    def colors(self, cells: Array, color_map: str) -> Array:
        """RGBA bytes for rows × columns of cells."""
        values, (low, high) = self.values[cells], self.bounds
        if unit := self.log_unit:
            with np.errstate(all="ignore"):
                values, low, high = np.log1p(values / unit), log1p(low / unit), log1p(high / unit)
        return colored(values, low, high, color_map)

    def painted(self, layer: int, rows: Array, columns: Array, color_map: str) -> Array:
        """RGBA bytes, given the row and the column that each line of pixels shows."""
        (ys, down), (xs, across) = (np.unique(one, return_inverse=True) for one in (rows, columns))
        cells = self.cells(layer, ys, xs)
        pixels = self.colors(cells, color_map)
        absent = self.absent[cells] & (cells >= 0)
        pixels[absent], pixels[cells < 0] = colors.PANEL, colors.CLEAR
        pixels, absent = (one.take(down, 0).take(across, 1) for one in (pixels, absent))
        diagonal = np.add.outer(np.arange(len(rows)), np.arange(len(columns))) % HATCH_PERIOD
        pixels[absent & (diagonal < HATCH_WIDTH)] = colors.FAINT
        return np.asarray(pixels)
