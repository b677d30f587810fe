"""A launch's workgroups over its data, as pixels. Nothing here needs a window.

A launch may have millions of groups, so the drawing goes the other way: each pixel samples one
element, and works out its group and whether it has a thread. A sliver of idle threads or of
uncovered elements is widened, since that is what the drawing is there to show.
"""

from dataclasses import dataclass
from math import isqrt, prod

import numpy as np

from .. import colors
from ..engine import Array, LaunchReport, Triple, ceil_div

# What lies at a pixel.
NOTHING, WORKING, IDLE, UNCOVERED = range(4)
# The fewest pixels across a cell of the drawing, and across a sliver of idle or uncovered.
LEAST_CELL, LEAST_SLIVER = 6, 3


@dataclass(frozen=True, eq=False)
class Coverage:
    """The front layer of a launch. For each pixel: what lies there, and in which group.

    A cell between lines is `merged` groups, where one alone would be too small to see.
    """

    kinds: Array
    group_x: Array
    group_y: Array
    cells: Array
    merged: int
    # Each pixel column's and row's place in the data, from 0 to 1 within it.
    across: Array
    down: Array
    # The element at each pixel, as x and y. A flat launch has them all in one row.
    elements: tuple[Array, Array]


def coverage(launch: LaunchReport, room: tuple[int, int], grid: Triple | None = None) -> Coverage:
    """Lay a launch out within so many pixels, in the proportions of a picture's `grid`."""
    if launch.flat:
        return _flat(launch, room, grid)
    group = launch.local[0] * launch.per_thread, launch.local[1]
    reach = [size * count for size, count in zip(group, launch.groups, strict=False)]
    data = launch.extent[:2]
    whole = [max(*ends, 1) for ends in zip(reach, data, strict=True)]
    stretch = [grid[axis] / data[axis] if grid else 1 for axis in (0, 1)]
    size = _fit(whole[0] * stretch[0], whole[1] * stretch[1], room)
    x, y = (_samples(whole[i], size[i], min(reach[i], data[i])) for i in (0, 1))
    x, y = np.meshgrid(x, y)
    kinds = _kinds((x < data[0]) & (y < data[1]), (x < reach[0]) & (y < reach[1]))
    merged = [_doubled(LEAST_CELL * whole[i] / size[i] / group[i]) for i in (0, 1)]
    cells = y // (group[1] * merged[1]) * (2**31) + x // (group[0] * merged[0])
    places = (x[0] + 0.5) / max(data[0], 1), (y[:, 0] + 0.5) / max(data[1], 1)
    return Coverage(kinds, x // group[0], y // group[1], cells, prod(merged), *places, (x, y))


def _flat(launch: LaunchReport, room: tuple[int, int], grid: Triple | None) -> Coverage:
    """Its one row of elements is wrapped into the picture's rows, or else to fill the room."""
    count, group = launch.extent[0], prod(launch.local) * launch.per_thread
    reach = launch.threads * launch.per_thread
    whole = max(count, reach, 1)
    if grid:
        width = count // grid[1]
        lines = ceil_div(whole, width)
        size = _fit(grid[0], lines, room)
        merged = _doubled(LEAST_CELL * lines / size[1] * width / group)
    else:
        # A group is a box of its own, and its threads run from left to right.
        merged = _doubled(whole / group * (2 * LEAST_CELL) ** 2 / prod(room))
        boxes = ceil_div(whole, group * merged)
        width = min(max(isqrt(boxes * room[0] // room[1]), 4), boxes) * group * merged
        lines = ceil_div(whole, width)
        size = room[0], min(room[1], lines * room[1] // 3)
    x = _samples(width, size[0], width)
    y = _samples(lines, size[1], lines)
    index = y[:, None] * width + x
    if count != reach:
        # The last element or thread is at the end of its row, or has an empty stretch after it.
        column = min(int((whole - 1) % width / width * size[0]) + 1, size[0])
        index[-LEAST_SLIVER:, max(column - LEAST_SLIVER, 0) : column] = whole - 1
    kinds = _kinds(index < count, index < reach)
    places = (x + 0.5) / width, (y + 0.5) / (grid[1] if grid else lines)
    groups, zeros = index // group, np.zeros_like(index)
    return Coverage(kinds, groups, zeros, groups // merged, merged, *places, (index, zeros))


def _fit(width: float, height: float, room: tuple[int, int]) -> tuple[int, int]:
    """Keep the proportions, unless that leaves a strip too thin to see."""
    zoom = min(room[0] / width, room[1] / height)
    return max(int(width * zoom), room[0] // 6, 1), max(int(height * zoom), room[1] // 6, 1)


def _samples(length: int, pixels: int, fine: int) -> Array:
    """The element at each pixel. What lies beyond the first `fine` is never too thin to see."""
    places = ((np.arange(pixels) + 0.5) * (length / pixels)).astype(np.int64)
    if fine < length:
        places[-LEAST_SLIVER:] = np.maximum(places[-LEAST_SLIVER:], fine)
    return places


def _doubled(least: float) -> int:
    return 1 << (int(np.ceil(least)) - 1).bit_length()


def _kinds(has_element: Array, has_thread: Array) -> Array:
    return np.asarray(np.choose(has_element * 2 + has_thread, (NOTHING, IDLE, UNCOVERED, WORKING)))


def painted(laid: Coverage, picture: Array | None) -> Array:
    """RGBA bytes, with a picture of the data beneath if there is one."""
    tints = colors.CLEAR, (38, 58, 92, 255), colors.WARNING, colors.ERROR
    pixels = np.array(tints, np.float32)[laid.kinds]
    if picture is not None:
        rows, columns = (
            np.minimum((places * length).astype(int), length - 1)
            for places, length in zip((laid.down, laid.across), picture.shape, strict=False)
        )
        shown = np.array([0, 0.5, 0, 0.25], np.float32)[laid.kinds][..., None]
        pixels[..., :3] += (picture[rows][:, columns, :3] - pixels[..., :3]) * shown
    # Stripes tell the uncovered from the idle without their colours.
    stripes = np.add.outer(*map(np.arange, laid.kinds.shape)) % 8 < 3
    pixels[stripes & (laid.kinds == UNCOVERED), :3] *= 0.55
    lines = np.diff(laid.cells, axis=0, prepend=-1) != 0
    lines |= np.diff(laid.cells, axis=1, prepend=-1) != 0
    working = lines & (laid.kinds == WORKING)
    pixels[working] += (colors.ACCENT - pixels[working]) * 0.85
    pixels[lines & (laid.kinds == IDLE), :3] *= 0.6
    return pixels.astype(np.uint8)


def last_group(launch: LaunchReport) -> Triple:
    """The group in which the data ends, or the last one if that comes first."""
    if launch.flat:
        group = prod(launch.local) * launch.per_thread
        return max(min(ceil_div(launch.extent[0], group), prod(launch.groups)) - 1, 0), 0, 0
    sizes = launch.local[0] * launch.per_thread, *launch.local[1:]
    x, y, z = (
        max(min(ceil_div(extent, size), count) - 1, 0)
        for extent, size, count in zip(launch.extent, sizes, launch.groups, strict=True)
    )
    return x, y, z


def thread_of(launch: LaunchReport, group: Triple, number: int) -> Triple:
    """A thread's id, from its number in its group. A flat launch's groups are numbered in a row."""
    if launch.flat:
        group = _unravelled(group[0], launch.groups)
    x, y, z = np.multiply(group, launch.local) + _unravelled(number, launch.local)
    return int(x), int(y), int(z)


def thread_at(launch: LaunchReport, laid: Coverage, row: int, column: int) -> Triple | None:
    """The thread at a pixel, if there is one."""
    if laid.kinds[row, column] not in (WORKING, IDLE):
        return None
    x, y = (int(along[row, column]) for along in laid.elements)
    if not launch.flat:
        return x // launch.per_thread, y, 0
    group, number = divmod(x // launch.per_thread, prod(launch.local))
    return thread_of(launch, (group, 0, 0), number)


def _unravelled(number: int, sizes: Triple) -> Triple:
    return number % sizes[0], number // sizes[0] % sizes[1], number // (sizes[0] * sizes[1])


def working_threads(launch: LaunchReport, group: Triple) -> Array:
    """Which of a group's threads have an element, as z × y × x."""
    z, y, x = np.indices(launch.local[::-1])
    if launch.flat:
        thread = group[0] * prod(launch.local) + np.arange(x.size).reshape(x.shape)
        return np.asarray(thread < launch.threads - launch.idle)
    x, y, z = (
        own + number * size
        for own, number, size in zip((x, y, z), group, launch.local, strict=True)
    )
    width, height, depth = launch.extent
    return np.asarray((x * launch.per_thread < width) & (y < height) & (z < depth))
