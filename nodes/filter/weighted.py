"""Weighted sums over a window, as scipy.ndimage makes them, in float32."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from kernelwire.errors import NodeError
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


def convolve(
    x: Operand, weights: Buffer, mode: Edge = "reflect", cval: float | Buffer = 0, flip: bool = True
) -> Buffer:
    """`scipy.ndimage.convolve` over the leading axes of `x`, or `correlate` without `flip`."""
    source, taps = as_float32(x), as_float32(weights)
    if weights.ndim > len(source.space):
        hint = " Its channels are not filtered." if source.channels else ""
        raise NodeError(
            f"the weights are {weights.describe()}, with more axes than x, which is "
            f"{source.describe()}.{hint}"
        )
    if not weights.size:
        raise NodeError(f"the weights are {weights.describe()}, and need at least one value.")
    if not source.size:
        return evaluate(source, main=True)
    window = centred(weights.shape + (1,) * (source.ndim - weights.ndim), mode, cval, flip)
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
    x: Operand, weights: Mapping[int, Array], mode: Edge = "reflect", cval: float | Buffer = 0
) -> Buffer:
    """`scipy.ndimage.correlate1d` along each of these axes in turn. Any weights use one program."""
    source = as_float32(x)
    if not source.size or not weights:
        return evaluate(source, main=True)
    sizes = tuple(len(weights[axis]) if axis in weights else 1 for axis in range(source.ndim))
    window = centred(sizes, mode, cval)
    for axis, line in weights.items():
        taps = term(constant(line.astype(FLOAT32)))
        source = term(_weighted(source, window.only(axis), taps, skip_zeros=False))
    return evaluate(source)


def blur(
    x: Operand, weights: Mapping[int, Array], mode: Edge = "reflect", cval: float | Buffer = 0
) -> Buffer:
    """`correlate_axes` for odd, symmetric weights that sum to 1. Two axes may share a launch."""
    source, axes = as_float32(x), sorted(weights)
    weights = {axis: _within_one(line) for axis, line in weights.items()}
    if len(axes) >= 2:
        halves = [weights[axis][len(weights[axis]) // 2 :] for axis in axes[-2:]]
        radii = [ceil_div(len(half) - 1, RADIUS_STEP) * RADIUS_STEP for half in halves]
        reach = dict(zip(axes[-2:], radii, strict=True))
        window = centred(tuple(2 * reach.get(a, 0) + 1 for a in range(source.ndim)), mode, cval)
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
    earlier: dict[str, Fused] = {}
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
