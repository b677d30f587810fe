"""The points of a curve and the stops of a gradient: rows that begin with their position."""

from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import FLOAT32, Array, Buffer, Form, Fused, Kernel, New, cover

from .numbers import numbers

SORT = Kernel("picture/knots.comp")
MOST = 256


def sorted_knots(name: str, value: Any, widths: tuple[int, ...], row: str) -> Buffer:
    """The rows by position. They are sorted on the GPU, where wired ones already are."""
    rows = numbers(value)
    if rows.ndim != 2 or rows.shape[1] not in widths or not 0 < rows.shape[0] <= MOST:
        raise NodeError(f"{name} must be 1 to {MOST} rows of {row}, not {rows.describe()}.")
    count, width = rows.shape
    (out,) = SORT(
        cover(count),
        given=Fused(rows, reuse=count),
        count=count,
        width=width,
        knots=New(Form(rows.shape, FLOAT32)),
    )
    return out


def in_order(value: Any) -> Array:
    """For twins: as `sorted_knots`."""
    rows = np.array(value, np.float32).astype(np.float64)
    return rows[np.argsort(rows[:, 0], kind="stable")]


def segments(positions: Array, x: Array) -> tuple[Array, Array, Array]:
    """For twins: the knots before and after each x, and how far it lies from one to the other."""
    passed = np.searchsorted(positions, x, side="right")
    before, after = np.maximum(passed - 1, 0), np.minimum(passed, len(positions) - 1)
    with np.errstate(all="ignore"):
        part = (x - positions[before]) / (positions[after] - positions[before])
    return before, after, np.where(before == after, 0, part)


def same_width(rows: tuple[tuple[float, ...], ...]) -> tuple[tuple[float, ...], ...]:
    """Stops with no alpha are opaque, where others have it."""
    width = max(map(len, rows))
    return tuple((*row, 1.0)[:width] for row in rows)
