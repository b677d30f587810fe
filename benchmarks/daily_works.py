"""Rows of everyday work. Each is one NumPy function, which `kw.jit` and CuPy are both given."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

import kernelwire as kw
from kernelwire import ndimage

from . import in_torch
from .functions import softmax, with_modules
from .timing import uploaded
from .works import Work

SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)[..., None]


def standardised_rows(x: Any) -> Any:
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


def standardised_channels(x: Any) -> Any:
    return (x - x.mean(axis=(0, 1))) / x.std(axis=(0, 1))


def nearest(points: Any, centres: Any) -> Any:
    return ((points[:, None] - centres[None]) ** 2).sum(-1).argmin(1)


def median(x: Any) -> Any:
    return ndimage.median_filter(x, 3)


def sorted_rows(x: Any) -> Any:
    return np.sort(x)


def root_over(a: Any, b: Any) -> Any:
    return np.sqrt(a) / b


def mask(x: Any) -> Any:
    return x > 0.5


def sharpened(frame: Any) -> Any:
    sharp = ndimage.convolve(frame.astype(np.float32), np.asarray(SHARPEN))
    return np.clip(sharp, 0, 255).astype(np.uint8)


def selected_sum(x: Any, level: float) -> Any:
    return x[x > level].sum()


def _work(
    name: str,
    size: str,
    function: Callable[..., Any],
    torch: Callable[..., Any] | None,
    written: int,
    *values: Any,
    **options: Any,
) -> Work:
    """`written` is the size of the result in bytes."""
    inputs = dict(zip(function.__code__.co_varnames, values, strict=False))
    with_peers = cache(partial(with_modules, function))

    def arrays(xp: Any, nd: Any, *arguments: Any) -> Any:
        return with_peers(np=xp, ndimage=nd)(*arguments)

    nbytes = written + sum(np.asarray(a).nbytes for a in values)
    graph = kw.jit(function).graph(*map(uploaded, values))
    return Work(name, size, graph, inputs, arrays, torch, nbytes, 1e-4, **options)


def daily_works(small: bool) -> Iterator[Work]:
    """`small` sizes suit a CPU."""
    random, shrink = np.random.default_rng(4), 4 if small else 1
    side, edge, count = 8192 // shrink, 400 // shrink, 2**20 // shrink**2

    def floats(*shape: int) -> Any:
        return random.random(shape, np.float32)

    x, size = floats(side, side), f"{side}²"
    yield _work("Softmax of rows", size, softmax, in_torch.softmax, x.nbytes, x)
    yield _work(
        "Standardise rows", size, standardised_rows, in_torch.standardised_rows, x.nbytes, x
    )
    yield _work("Comparison to a mask", size, mask, mask, x.size, x)
    x = floats(2160 // shrink, 3840 // shrink, 3)
    size, theirs = f"{x.shape[1]}×{x.shape[0]} RGB", in_torch.standardised_channels
    yield _work("Standardise channels", size, standardised_channels, theirs, x.nbytes, x)
    # Whole coordinates make the distances exact, so that all agree on the nearest.
    points, centres = np.floor(floats(count, 3) * 256), np.floor(floats(64, 3) * 256)
    size = f"{count:,} points in 3-D"
    yield _work("Nearest of 64 centres", size, nearest, nearest, 4 * count, points, centres)
    x = floats(edge, edge, edge)
    yield _work("3×3×3 median", f"{edge}³", median, None, x.nbytes, x)
    x = floats(2 * side, 1000)
    yield _work("Sort rows", f"{len(x):,} of 1,000", sorted_rows, in_torch.sort, x.nbytes, x)
    a, b = random.random((2, side // 2, side)) + 1
    yield _work(
        "float64 √a ÷ b", f"{side}×{side // 2}", root_over, in_torch.root_over, a.nbytes, a, b
    )
    frame, size = random.integers(0, 256, (1080, 1920, 3), np.uint8), "1920×1080 RGB"
    name = "Sharpen 8 bits, NumPy to NumPy"
    yield _work(name, size, sharpened, None, frame.nbytes, frame, on_host=True)
    levels = [{"level": level} for level in random.uniform(0.3, 0.7, 100).tolist()]
    name, x = "Select by a new level, and sum", floats(2**22)
    yield _work(name, "2^22", selected_sum, selected_sum, 4, x, 0.5, changes=levels)
