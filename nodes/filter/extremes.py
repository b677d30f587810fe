"""The least or greatest value of each window. A box is taken axis by axis."""

from collections.abc import Iterator
from dataclasses import replace

from kernelwire.kernel import Kernel, New, Shape, Term, term

from .ranks import extreme_of
from .window import RUN, Window, by_lines, iterations, run_length
from .window_tiles import by_strips

EXTREME = Kernel("filter/extreme.comp")


def trimmed(window: Window, shape: Shape) -> Window:
    """A box that covers the whole axis from every element gains nothing by growing."""
    if window.footprint is not None:
        return window
    sizes, before = [], []
    for length, *sides in zip(shape, window.before, window.after, strict=True):
        # One side alone has to go to the end and back.
        enough = length if min(sides) >= length else 2 * length
        low, high = (min(side, enough) for side in sides)
        sizes.append(low + 1 + high)
        before.append(low)
    return replace(window, sizes=tuple(sizes), before=tuple(before))


def extreme(x: Term, window: Window, op: str) -> Term:
    """The "min" or "max" of each window."""
    if window.footprint is not None:
        return term(extreme_of(x, window, op))
    axes = window.axes
    if (tiled := by_strips(x, window.only(*axes[-2:]), op)) is not None:
        x, axes = term(tiled), axes[:-2]
    for axis in axes:
        line, reach = window.only(axis), iterations(x) // 2 - 1
        if line.size > 2 * reach + 1 and abs(line.before[axis] - line.after[axis]) > 1:
            x = term(extreme_of(x, line, op))
            continue
        for part in _parts(line, axis, reach):
            size = part.size
            run = next(run for run in (run_length(x, part), RUN, 2) if run <= size)
            x = term(by_lines(EXTREME.using(op=op), x, part, run, size, result=New(x, fused=True)))
    return x


def _parts(line: Window, axis: int, reach: int) -> Iterator[Window]:
    """Windows that reach no further than one launch can, and make up `line` one after another.

    If there are several, the line must be centred.
    """

    def sized(size: int, before: int) -> Window:
        count = len(line.sizes)
        return replace(line, sizes=(size,) * count, before=(before,) * count).only(axis)

    size, before = line.size, line.before[axis]
    while size > 2 * reach + 1:
        yield sized(2 * reach + 1, reach)
        size, before = size - 2 * reach, before - reach
    yield sized(size, before)
