"""The kernels that reduce a buffer to what is shown.

They read any type and any strides through uniforms, so seven shaders serve every value, where the
nodes that do such work would compile one for each. Those that a playing graph needs again and again
are replayed.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypeAlias

import numpy as np

from ..engine import Array, Form, LruCache, ceil_div
from .coloring import NOT_FINITE, color_table
from .gpu import (
    FLOAT32,
    FLOAT64,
    UINT32,
    Buffer,
    Kernel,
    New,
    Update,
    constant,
    cover,
    read,
    replayable,
    stored,
    tracing,
    zeros,
)
from .strided import Strided

PICK, SHRINK, MEASURE, BINS, SHAPES = (
    Kernel(f"editor/{name}.comp") for name in ("pick", "shrink", "measure", "bins", "shapes")
)
PAINT, PROJECT = Kernel("editor/paint.comp"), Kernel("editor/project.comp")
Projection: TypeAlias = Literal["max", "mean", "min"]
# Rows that one thread takes, well within llvmpipe's budget for loops.
LONGEST_RUN = 8192
MOST_BINS = 128


_replays = LruCache[Hashable, Callable[[Buffer], Array]](64)


def _replayed(
    kernel: Kernel,
    view: Strided,
    threads: tuple[int, ...],
    local: tuple[int, ...],
    **arguments: Any,
) -> Array:
    """Launch a kernel on a view, and download its output, whose argument is a `Form`."""
    arguments |= view.arguments()
    words = arguments.pop("words")

    def launch(words: Buffer) -> Buffer:
        own = {name: New(it) if isinstance(it, Form) else it for name, it in arguments.items()}
        return kernel(cover(threads, local), words=words, **own)[0]

    key = kernel, threads, words.size, *arguments.values()
    return (_replays.get(key) or _replays.put(key, replayable(launch, words)))(words)


def pick(view: Strided) -> Array:
    """The exact values of a view of rows × columns × lanes."""
    (rows, columns, lanes), layout = view.shape, stored(view.dtype)
    if not rows * columns * lanes:
        return np.zeros(view.shape, view.dtype)
    width = layout.itemsize // 4
    with tracing():
        (picked,) = PICK(
            cover((columns, rows, lanes), (16, 16)),
            picked=New(Form((*view.shape, width), UINT32)),
            width=width,
            **view.arguments(),
        )
        return read(picked).view(layout)[..., 0].astype(view.dtype)


def project(view: Strided, depth: int, slice_step: int, projection: Projection) -> Array:
    """The projection of `depth` slices, whose first is this view of rows × columns × lanes."""
    (rows, columns, lanes), sense = view.shape, {"max": 1, "min": -1, "mean": 0}[projection]
    dtype = view.dtype if sense else FLOAT32
    if not rows * columns * lanes:
        return np.zeros(view.shape, dtype)
    width = stored(dtype).itemsize // 4
    picked = _replayed(
        PROJECT,
        view,
        (columns, rows, lanes),
        (16, 16),
        picked=Form((*view.shape, width), UINT32),
        width=width,
        depth=depth,
        slice_step=slice_step,
        sense=sense,
    )
    return picked.view(stored(dtype))[..., 0].astype(dtype)


def paint(
    view: Strided, low: float, gain: float, linear: bool, opaque: float, color_map: str
) -> Array:
    """A view of rows × columns × lanes as RGBA bytes. With an `opaque` of 0 there is no alpha."""
    rows, columns, lanes = view.shape
    if not rows * columns:
        return np.zeros((rows, columns, 4), np.uint8)
    with np.errstate(over="ignore"):
        pixels = _replayed(
            PAINT,
            view,
            (columns, rows),
            (32, 8),
            pixels=Form((rows, columns), UINT32),
            table=_color_table(color_map),
            lanes=lanes,
            low=np.float32(low),
            exact_low=np.float64(low),
            gain=np.float32(gain),
            linear=int(linear),
            opaque=float(opaque),
            not_finite=np.array(NOT_FINITE, np.uint8).view(UINT32)[0],
        )
    return pixels.view(np.uint8).reshape(rows, columns, 4)


@cache
def _color_table(name: str) -> Buffer:
    return constant(color_table(name).view(UINT32).ravel())


def shrink(view: Strided, side: int) -> Array:
    """A view of rows × columns × lanes as float32, at most `side` along each."""
    rows, columns, lanes = view.shape
    stretch = max(rows / side, columns / side, 1)
    height, width = (max(round(length / stretch), 1) for length in (rows, columns))
    return _replayed(
        SHRINK,
        view,
        (width, height, lanes),
        (16, 16),
        small=Form((height, width, lanes), FLOAT32),
        size=(columns, rows),
        taps=1 if stretch == 1 else 2,
    )


@dataclass(frozen=True, eq=False)
class Statistics:
    """Statistics of the finite numbers, each as lanes × buckets. A bucket is `rows` rows."""

    total: int
    rows: int
    count: Array
    low: Array
    high: Array
    mean: Array
    deviation: Array

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest of all, or 0 and 1 if none is finite."""
        if not self.count.any():
            return 0.0, 1.0
        return float(np.nanmin(self.low)), float(np.nanmax(self.high))

    @property
    def not_finite(self) -> int:
        return self.total - int(self.count.sum())


def measure(view: Strided, buckets: int = 1) -> Statistics:
    """The statistics of a view of rows × lanes, in at most so many buckets of rows."""
    rows, lanes = view.shape
    bucket = ceil_div(rows, buckets)
    # Enough runs to keep a GPU busy, unless that would make them very short.
    runs = max(ceil_div(bucket, LONGEST_RUN), min(ceil_div(512, buckets), ceil_div(bucket, 64)))
    run = ceil_div(bucket, runs)
    threads = ceil_div(rows, run), lanes
    form = Form((*threads[::-1], 5), FLOAT64)
    found = _replayed(MEASURE, view, threads, (64,), found=form, rows=rows, run=run)
    count, low, high, mean, squares = np.moveaxis(found, 2, 0)
    starts = np.arange(0, count.shape[1], runs)
    counts = np.add.reduceat(count, starts, 1)
    with np.errstate(all="ignore"):
        means = np.add.reduceat(mean * count, starts, 1) / counts
        apart = np.where(count, mean - means.repeat(runs, 1)[:, : count.shape[1]], 0)
        deviation = np.sqrt(np.add.reduceat(squares + count * apart**2, starts, 1) / counts)
    lows = np.fmin.reduceat(np.where(count, low, np.nan), starts, 1)
    highs = np.fmax.reduceat(np.where(count, high, np.nan), starts, 1)
    return Statistics(rows * lanes, run * runs, counts, lows, highs, means, deviation)


def count_bins(view: Strided, low: float, high: float, bins: int) -> Array:
    """Histograms, as lanes × bins, of a view of rows × lanes."""
    rows, lanes = view.shape
    with tracing():
        (counts,) = BINS(
            cover((ceil_div(rows, 256), lanes), MOST_BINS),
            counts=Update(zeros(Form((lanes, bins), UINT32))),
            rows=rows,
            bins=bins,
            low=np.float64(low),
            high=np.float64(high),
            **view.arguments(),
        )
        return read(counts)


def draw_shapes(view: Strided, camera: Array, size: tuple[int, int], depth: float) -> Array:
    """Draw a view of shapes × corners × axes as height × width shades, 0 where there is none.

    `camera` is 4×3: where the origin falls in pixels, and then the step along each axis.
    """
    count, corners, axes = view.shape
    with tracing():
        (picture,) = SHAPES(
            cover((count, min(max(2**16 // count, 1), 64)), 64),
            picture=Update(zeros(Form(size[::-1], UINT32))),
            camera=camera,
            size=size,
            depth=float(depth),
            corners=corners,
            axes=min(axes, 3),
            dot_size=int(np.clip(min(size) / count**0.5 / 2.5, 1, 4)),
            **view.arguments(),
        )
        return read(picture).astype(np.uint8)
