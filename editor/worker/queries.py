"""The viewer's queries about a value. Each is made in the window and answered in the worker.

A value may change its shape while a query is on its way, so ranges are clamped to it.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, cos, floor, sin
from typing import Protocol

import numpy as np

from ..engine import Array, Form, ceil_div
from . import kernels
from .coloring import LABELS, colored, natural_map, opaque_level, shaded
from .display import Display, settled
from .gpu import UINT32, Shape, promised, stored
from .kernels import Projection, Statistics
from .strided import MOST_LANES, Strided, as_seen

# For the slice across z, y and x, the axes that go down and across in a view of all three.
PANES = (1, 2), (0, 2), (1, 0)


class Query(Protocol):
    def answer(self, view: Strided, stats: Statistics) -> Array: ...


@dataclass(frozen=True)
class Plane:
    """Which picture of a value: a slice along one of a volume's axes, and one channel or all.

    A `projection` is of all the slices along that axis.
    """

    axis: int = 0
    index: int = 0
    channel: int | None = None
    projection: Projection | None = None

    def shape(self, form: Form) -> Shape:
        """What `of` gives for a value of this form."""
        return _shape_of(self, form)

    def of(self, view: Strided) -> Strided:
        """The picture as rows × columns × at most 4 lanes."""
        if not view.form.channels:
            view = view.padded(len(view.shape) + 1)
        if len(view.shape) > 3:
            view = view.merged(len(view.shape) - 3).at(self.axis, self.index)
        elif len(view.shape) < 3:
            view = replace(view, shape=(*view.shape[:-1], 1, 1)[:2] + view.shape[-1:],
                           steps=(*view.steps[:-1], 0, 0)[:2] + view.steps[-1:])  # fmt: skip
        if self.channel is None and view.shape[2] <= 4:
            return view
        return view.at(2, self.channel or 0).padded(3)


@lru_cache(16)
def _shape_of(plane: Plane, form: Form) -> Shape:
    return plane.of(Strided.of(promised(form))).shape


@dataclass(frozen=True)
class Tile:
    """The exact values at every `step`th row and column of a part of a plane."""

    plane: Plane
    rows: tuple[int, int]
    columns: tuple[int, int]
    step: int = 1

    def answer(self, view: Strided, stats: Statistics) -> Array:
        plane = self.plane
        if plane.projection is None:
            return kernels.pick(self.of(view))
        first, second = (replace(self, plane=replace(plane, index=at)).of(view) for at in (0, 1))
        depth = Slices.sizes(view.form)[plane.axis]
        return kernels.project(first, depth, second.offset - first.offset, plane.projection)

    def of(self, view: Strided) -> Strided:
        return self.plane.of(view).part(0, *self.rows, self.step).part(1, *self.columns, self.step)


@dataclass(frozen=True)
class Slices:
    """A volume's three planes through a point, at every `step`th element, joined in one picture."""

    point: tuple[int, ...]
    channel: int | None = None
    projection: Projection | None = None
    step: int = 1

    @staticmethod
    def sizes(form: Form) -> Shape:
        """Along z, y and x. Any further axes count as z."""
        return as_seen(form).grid[::-1]

    def parts(self, sizes: Shape) -> list[tuple[slice, slice]]:
        """The rows and columns that each plane has in the picture."""
        z, y, x = (ceil_div(size, self.step) for size in sizes)
        return [(slice(y), slice(x)), (slice(y, y + z), slice(x)), (slice(y), slice(x, x + z))]

    def answer(self, view: Strided, stats: Statistics) -> Array:
        whole = 0, max(view.buffer.size, *view.shape)
        top, below, beside = (
            Tile(Plane(axis, index, self.channel, self.projection), whole, whole, self.step).answer(
                view, stats
            )
            for axis, index in enumerate(self.point)
        )
        corner = np.zeros((len(below), len(below), top.shape[2]), top.dtype)
        return np.vstack([np.hstack([top, beside.swapaxes(0, 1)]), np.hstack([below, corner])])


@dataclass(frozen=True)
class PaintedTile:
    """A tile as RGBA bytes, which a playing graph has no time to colour on the host."""

    tile: Tile
    display: Display

    def answer(self, view: Strided, stats: Statistics) -> Array:
        part = self.tile.of(view)
        display, opaque = settled(self.display, view.dtype, part.shape[2], stats), 0
        # A fourth channel of nothing is a shader's padding.
        if display.alpha and part.shape[2] == 4 and (most := stats.high[-1].max()) > 0:
            opaque = opaque_level(view.dtype, most)
        low, high = display.bounds or (0, 1)
        gain = 2.0**display.exposure / ((high - low) or 1)
        color_map = display.color_map or natural_map(view.dtype)
        if color_map == LABELS or self.tile.plane.projection:
            values = self.tile.answer(view, stats)[..., : None if opaque else 3]
            return colored(
                values, low, high, color_map, exposure=display.exposure, linear=display.linear
            )
        return kernels.paint(part, low, gain, display.linear, opaque, color_map)


@dataclass(frozen=True)
class Records:
    """Some rows of a table, with all of their fields."""

    rows: tuple[int, int]

    def answer(self, view: Strided, stats: Statistics) -> Array:
        table = view.buffer
        layout = stored(table.dtype)
        width = layout.itemsize // 4
        words = Strided(table, UINT32, (table.size, width, 1), (width, 1, 0))
        return kernels.pick(words.part(0, *self.rows)).reshape(-1).view(layout).astype(table.dtype)


@dataclass(frozen=True)
class Envelope:
    """Lanes × buckets × (first row, least, greatest) over some rows."""

    rows: tuple[int, int]
    buckets: int

    def answer(self, view: Strided, stats: Statistics) -> Array:
        part = view.lanes().part(0, *self.rows).part(1, 0, MOST_LANES)
        if not part.shape[0]:
            return np.zeros((0, 0, 3))
        found = kernels.measure(part, self.buckets)
        firsts = self.rows[0] + found.rows * np.indices(found.low.shape)[1]
        return np.stack([firsts, found.low, found.high], axis=2)


@dataclass(frozen=True)
class Histogram:
    """A row of the bins' left edges and then one of counts for each lane, each with an end."""

    bounds: tuple[float, float] | None = None

    def answer(self, view: Strided, stats: Statistics) -> Array:
        low, high = sorted(self.bounds or stats.bounds)
        bins = kernels.MOST_BINS
        if view.dtype.kind in "biu":
            # Each bin has as many whole numbers, and none lies on an edge for rounding to move.
            first, values = ceil(low), max(floor(high) - ceil(low) + 1, 1)
            width = ceil_div(values, bins)
            bins = ceil_div(values, width)
            low, high = first - 0.5, first - 0.5 + bins * width
        if low == high:
            low, high, bins = low - max(abs(low), 1) / 2, high + max(abs(low), 1) / 2, 1
        counts = kernels.count_bins(view.lanes().part(1, 0, MOST_LANES), low, high, bins)
        return np.vstack([np.linspace(low, high, bins + 1), np.pad(counts, ((0, 0), (0, 1)))])


@dataclass(frozen=True)
class Orbit:
    """A picture of points, segments or triangles, turned about their middle if they are 3-D."""

    size: tuple[int, int]
    yaw: float = 0.6
    pitch: float = 0.4
    zoom: float = 1.0
    pan: tuple[float, float] = (0, 0)

    def answer(self, view: Strided, stats: Statistics) -> Array:
        view = view.padded(2)
        if len(view.shape) == 2:
            shape, steps = (view.shape[0], 1, view.shape[1]), (view.steps[0], 0, view.steps[1])
            view = replace(view, shape=shape, steps=steps)
        axes = min(view.shape[2], 3)
        low, high = (np.nan_to_num(np.resize(ends, axes)) for ends in (stats.low, stats.high))
        extent = np.maximum(high - low, 1e-30)
        # A shader's vectors are x, y, z with y up; an array's points are in axis order.
        turn = np.diag([1.0, -1, 1])[:axes] if view.buffer.dtype.names else np.eye(3)[:axes][::-1]
        if axes == 3:
            turn = turn @ _rotation(self.yaw, self.pitch)
            scale = min(self.size) / np.linalg.norm(extent) * 1.15
        else:
            scale = np.min(np.array(self.size) / np.maximum(extent @ abs(turn[:, :2]), 1e-30)) * 0.9
        along = turn * scale * self.zoom
        middle = np.append(np.array(self.size) / 2 + self.pan, 0) - (low + high) / 2 @ along
        camera = np.vstack([middle, along, np.zeros((3 - axes, 3))])
        depth = float(np.linalg.norm(extent) * scale * self.zoom)
        with np.errstate(over="ignore"):
            return shaded(kernels.draw_shapes(view, camera, self.size, depth))


def _rotation(yaw: float, pitch: float) -> Array:
    about_y = np.array([[cos(yaw), 0, -sin(yaw)], [0, 1, 0], [sin(yaw), 0, cos(yaw)]])
    about_x = np.array([[1, 0, 0], [0, cos(pitch), -sin(pitch)], [0, sin(pitch), cos(pitch)]])
    return np.asarray(about_y @ about_x)
