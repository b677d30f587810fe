"""The launches that pick a value by its rank from a window of any outline, on any axes.

A small window is written out as a network without branches (`selection.py`). A large one is a
table of chords, the unbroken stretches of its lines, which a loop goes through. Lines lie along
the window's last axis but one, so that neighbouring threads load neighbouring values.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    INT32,
    UINT32,
    UINT64,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Term,
    constant,
    limits,
)

from .selection import Selection
from .window import RUN, Window, by_lines, iterations

NETWORK = Kernel("filter/network.comp")
CHORDS = Kernel("filter/chords.comp")
RANK = Kernel("filter/rank.comp")

# The most taps of a network: anywhere; and for 32-bit values, of which there are enough to repay
# the compiler's time, on llvmpipe and on a GPU, where a thread has 255 registers at most.
NETWORK_TAPS, SOFTWARE_TAPS, GPU_TAPS = 49, 125, 320
# Iris Xe takes 1.1 s to compile the median of a disk of 15, and 9 s for one of 21.
INTEL_TAPS = 177
MANY_VALUES = 2**17
MAX_TAPS = 2**20
# Medians that a thread makes of a small window. On an H200, 3×3×3 at 400³ takes 1.09, 0.85, 0.68
# and 0.72 ms with 2, 4, 8 and 16.
MEDIAN_RUN = 8


def median_of(x: Term, window: Window) -> Buffer:
    """The middle value of each window, or the upper middle one."""
    most = SOFTWARE_TAPS if limits().software else GPU_TAPS
    most = INTEL_TAPS if "Intel" in limits().name else most
    if window.count > (most if x.size >= MANY_VALUES and x.dtype.itemsize <= 4 else NETWORK_TAPS):
        return _by_halving(x, window)
    run = 2 if limits().software or window.count > SOFTWARE_TAPS else 4
    if (
        run == 4
        and window.count <= NETWORK_TAPS
        and x.size >= MANY_VALUES
        and x.dtype.itemsize <= 4
    ):
        run = MEDIAN_RUN
    return _by_network(x, window, window.count // 2, run)


def extreme_of(x: Term, window: Window, op: str) -> Buffer:
    """The "min" or "max" of each window."""
    if window.count > (NETWORK_TAPS if limits().software or x.dtype.itemsize > 4 else GPU_TAPS):
        return _by_chords(x, window, op)
    return _by_network(x, window, 0 if op == "min" else window.count - 1, RUN)


def _line_order(window: Window) -> list[int]:
    axes = window.axes
    return [*axes[:-2], *reversed(axes[-2:])]


def _taps(window: Window) -> Array:
    """The footprint on the axes along which it reaches, in the order of `_line_order`."""
    taps = window.taps.squeeze()
    return taps.swapaxes(-1, -2) if taps.ndim > 1 else taps


def _chords(window: Window) -> Array:
    """A row for each chord: the number of its line, its first tap, and the tap after its last."""
    taps = _taps(window)
    lines, ends = np.diff(taps.reshape(-1, taps.shape[-1]), prepend=False, append=False).nonzero()
    return np.column_stack([lines[::2], ends[::2], ends[1::2]]).astype(INT32)


def _by_network(x: Term, window: Window, rank: int, run: int) -> Buffer:
    taps = tuple(map(tuple, np.argwhere(_taps(window)).tolist()))
    kernel, result = NETWORK.using(selection=Selection(taps, rank)), New(x, fused=True)
    return by_lines(kernel, x, window, run, window.count, _line_order(window), result=result)


def _by_chords(x: Term, window: Window, op: str) -> Buffer:
    """Where loops are limited, each launch takes some of the chords."""
    earlier: dict[str, Fused] = {}
    for chords, work in _batches(_chords(window), iterations(x)):
        out = by_lines(
            CHORDS.using(op=op, resumed=bool(earlier)),
            x,
            window,
            RUN,
            work,
            _line_order(window),
            chords=constant(np.array(chords, INT32)),
            chord_count=len(chords),
            result=New(x, fused=True),
            **earlier,
        )
        earlier = {"earlier": Fused(out)}
    return out


def _batches(chords: Array, most: int) -> Iterator[tuple[list[list[int]], int]]:
    """Lists of chords that take about `most` loop iterations at most, each with its number."""
    overhead = RUN + 2
    longest = max(most - overhead, 1)
    batch: list[list[int]] = []
    work = 0
    for line, first, end in chords.tolist():
        for start in range(first, end, longest):
            length = min(longest, end - start)
            if batch and work + length + overhead > most:
                yield batch, work
                batch, work = [], 0
            batch.append([line, start, start + length])
            work += length + overhead
    yield batch, work


def _by_halving(x: Term, window: Window) -> Buffer:
    """Where loops are limited, the range left is handed from launch to launch."""
    most = min((limits().loop_budget or 2**31) // 2 - 1, MAX_TAPS)
    # The chords of a box that is far too large are never laid out.
    cost = window.count + 2
    if cost > most or (cost := cost + 2 * len(chords := _chords(window))) > most:
        raise NodeError(
            f"a window of {window.count:,} values is too large: on this device a median takes "
            f"about {most:,} at most."
        )
    keys, bits = (UINT64, 64) if x.dtype.itemsize == 8 else (UINT32, 32)
    halvings = min(max(iterations(x) // cost, 1), bits)
    table = constant(chords)
    earlier: dict[str, Any] = {}
    for done in range(0, bits, halvings):
        last = done + halvings >= bits
        out = by_lines(
            RANK.using(resumed=bool(earlier), last=last),
            x,
            window,
            run=1,
            work=halvings * cost,
            order=_line_order(window),
            passes=halvings,
            chords=table,
            chord_count=len(chords),
            rank=window.count // 2,
            result=New(x, fused=True) if last else New(Form((x.size, 2), keys)),
            **earlier,
        )
        earlier = {"earlier": out}
    return out
