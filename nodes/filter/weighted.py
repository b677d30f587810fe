"""Weighted sums over a window, as scipy.ndimage makes them, in float32."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

import numpy as np

from kernelwire.kernel import (
    FLOAT32,
    Array,
    Buffer,
    Edge,
    Fused,
    Kernel,
    New,
    Operand,
    Term,
    apply,
    as_float32,
    ceil_div,
    constant,
    evaluate,
    strided,
    term,
)

from .window import Window, by_lines, centred, iterations, run_length
from .window_tiles import by_blocks, by_strips, planes_of

SMALL = Kernel("filter/convolve.comp")
WEIGHTED = Kernel("filter/weighted.comp")

# The most taps that are written out one by one.
SMALL_TAPS = 49
# A strip's radius is rounded up to a multiple of this, so that a slider compiles few programs.
# On an H100 the tests for the spare taps cost under 1%.
RADIUS_STEP = 4


def by_parts(
    filtered: Callable[[Term, float | Buffer], Buffer | Term], x: Operand, cval: float | Buffer
) -> Buffer | Term:
    """A linear filter of real values and a cval. It takes complex ones a part at a time."""
    if term(x).dtype.kind != "c":
        return filtered(as_float32(x), cval)
    outside: list[float | Buffer] = [cval, 0]
    if isinstance(cval, Buffer) and cval.dtype.kind == "c":
        outside = [evaluate(apply(part, cval)) for part in ("real", "imag")]
    real, imaginary = apply("real", x), apply("imag", x)
    return apply("complex", filtered(real, outside[0]), filtered(imaginary, outside[1]))


def correlate(source: Term, window: Window, weights: Buffer, flip: bool) -> Buffer:
    """The sum of each window times the weights, which `flip` turns round."""
    taps = as_float32(weights)
    if not source.size:
        return evaluate(source, main=True)
    if flip:
        taps = strided(taps, (taps.size,), [-1], taps.size - 1)
    planes = planes_of(source, window)
    if not planes or window.size > SMALL_TAPS:
        return _weighted(source, window, taps, skip_zeros=True)
    if weights.storage.data is None:
        return by_blocks(SMALL.using(used=None), source, window, planes, weights=Fused(taps))
    known = weights.numpy().astype(FLOAT32).ravel()[:: -1 if flip else 1]
    used = tuple(np.flatnonzero(known).tolist())
    return by_blocks(SMALL.using(used=used), source, window, planes, weights=known)


def correlate_axes(
    x: Operand,
    weights: Mapping[int, Array],
    mode: Edge | Mapping[int, Edge] = "reflect",
    cval: float | Buffer = 0,
) -> Buffer:
    """`scipy.ndimage.correlate1d` along each of these axes in turn. Any weights use one program."""
    source = as_float32(x)
    if not source.size or not weights:
        return evaluate(source, main=True)
    sizes = tuple(len(weights[axis]) if axis in weights else 1 for axis in range(source.ndim))
    for axis, line in weights.items():
        window = centred(sizes, mode if isinstance(mode, str) else mode[axis], cval)
        taps = term(constant(line.astype(FLOAT32)))
        source = term(_weighted(source, window.only(axis), taps, skip_zeros=False))
    return evaluate(source)


def blur(
    x: Operand,
    weights: Mapping[int, Array],
    mode: Edge | Mapping[int, Edge] = "reflect",
    cval: float | Buffer = 0,
) -> Buffer:
    """`correlate_axes` for odd, symmetric weights that sum to 1. Two axes may share a launch."""
    source, axes = as_float32(x), sorted(weights)
    weights = {axis: _within_one(line) for axis, line in weights.items()}
    edges = dict.fromkeys(axes, mode) if isinstance(mode, str) else mode
    if len(axes) >= 2 and edges[axes[-2]] == edges[axes[-1]]:
        halves = [weights[axis][len(weights[axis]) // 2 :] for axis in axes[-2:]]
        radii = [ceil_div(len(half) - 1, RADIUS_STEP) * RADIUS_STEP for half in halves]
        reach = dict(zip(axes[-2:], radii, strict=True))
        sizes = tuple(2 * reach.get(axis, 0) + 1 for axis in range(source.ndim))
        window = centred(sizes, edges[axes[-1]], cval)
        down, across = (np.resize(h, r + 1) for h, r in zip(halves, radii, strict=True))
        tiled = by_strips(
            source,
            window,
            "sum",
            spare=RADIUS_STEP - 1,
            down=down,
            across=across,
            down_radius=len(halves[0]) - 1,
            across_radius=len(halves[1]) - 1,
        )
        if tiled is not None:
            rest = {axis: weights[axis] for axis in axes[:-2]}
            return correlate_axes(tiled, rest, mode, cval) if rest else tiled
    return correlate_axes(source, weights, mode, cval)


def _within_one(weights: Array) -> Array:
    """The weights as float32, shrunk if rounding takes their sum from left to right past 1.

    The shaders add in that order, and rounding keeps order, so values in 0…1 stay in 0…1.
    """
    narrow = weights.astype(FLOAT32)
    while (total := narrow.cumsum()[-1]) > 1:
        narrow /= total
    return narrow


def _weighted(x: Term, window: Window, weights: Term, skip_zeros: bool) -> Buffer:
    """Any window. Where loops are limited, each launch adds a part of it to the sum so far."""
    length = window.sizes[window.axes[-1]] if window.axes else 1
    count, run = window.size // length, run_length(x, window)
    most = iterations(x)
    taps = min(length, most - 2)
    lines = min(count, most // (taps + 2))
    earlier: dict[str, Any] = {}
    for line, tap in product(range(0, count, lines), range(0, length, taps)):
        total = by_lines(
            WEIGHTED.using(skip_zeros=skip_zeros, resumed=bool(earlier)),
            x,
            window,
            run,
            work=lines * (taps + 2),
            weights=Fused(weights, reuse=x.size / run),
            lines=(line, min(line + lines, count)),
            taps=(tap, min(tap + taps, length)),
            result=New(x, fused=True),
            **earlier,
        )
        earlier = {"earlier": Fused(total)}
    return total
