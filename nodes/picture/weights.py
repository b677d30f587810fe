"""How much each input sample along one axis adds to each resized one."""

from functools import lru_cache
from math import ceil, sqrt
from typing import Literal

import numpy as np

from kernelwire.kernel import Array

# The cubic spline's weights fall by this factor a sample; after 13 they are below float32's reach.
SPLINE_POLE = sqrt(3) - 2
SPLINE_RADIUS = 13


def centres(before: int, after: int) -> Array:
    """Where the new samples lie among the old, when both fill the same length."""
    return (np.arange(after) + 0.5) * (before / after) - 0.5


@lru_cache(maxsize=8)
def weights_for(
    before: int, after: int, kind: Literal["linear", "cubic", "area"], antialias: bool
) -> tuple[Array, Array]:
    """For each new sample, the first old one that it uses, and the weights from there on.

    Samples beyond the ends are the mirror images of those within.
    """
    first, weights = _overlaps(before, after) if kind == "area" else _spline(before, after, kind)
    sigma = (before / after - 1) / 2
    if antialias and kind != "area" and sigma > 0:
        radius = int(4 * sigma + 0.5)
        bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
        first, weights = first - radius, _convolved(weights, bell / bell.sum())
    return first.astype(np.int32), weights.astype(np.float32)


def _overlaps(before: int, after: int) -> tuple[Array, Array]:
    # Counting in units of 1 / after of an old sample keeps every edge whole.
    starts = np.arange(after)[:, None] * before
    first = starts // after
    edges = (first + np.arange(ceil(before / after) + 2)) * after
    return first[:, 0], np.diff(np.clip(edges, starts, starts + before)) / before


def _spline(before: int, after: int, kind: str) -> tuple[Array, Array]:
    first, past = np.divmod(centres(before, after), 1)
    if kind == "linear":
        return first, np.stack([1 - past, past], axis=1)
    distance = abs(past[:, None] - np.arange(-1, 3))
    basis = ((2 - distance) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6
    # The basis alone would blur. This filter first finds the spline that meets every sample.
    fit = sqrt(3) * SPLINE_POLE ** abs(np.arange(-SPLINE_RADIUS, SPLINE_RADIUS + 1))
    return first - 1 - SPLINE_RADIUS, _convolved(basis, fit)


def _convolved(rows: Array, taps: Array) -> Array:
    out = np.zeros((len(rows), rows.shape[1] + len(taps) - 1))
    for start, column in enumerate(rows.T):
        out[:, start : start + len(taps)] += np.outer(column, taps)
    return out
