"""The quick launches for windows on two neighbouring axes: blocks in registers, and strips."""

from dataclasses import dataclass
from math import prod
from typing import Any

from kernelwire.kernel import Buffer, Kernel, New, Shaped, Term, ceil_div, cover, glsl_type4, limits

from .window import LARGE, Window, governed

SEPARABLE = Kernel("filter/separable.comp")

# Times are for an H100, in ms, at 8192² or on a 6001×4003 RGB picture. A copy took 0.21 and 0.23.

# Rows of a block. With 2 and 4, a 5×5 convolution of RGB took 0.39 and 0.31.
BLOCK_ROWS = 4
# On llvmpipe blocks are one value wide, which is as quick as four and compiles sooner.
SOFTWARE_BLOCK_ROWS = 8
# The local size of blocks four values wide, and of others. A 5×5 convolution took 0.20 to 0.26 with
# either, depending on where its buffers lay. Larger groups were no quicker, nor were groups that
# walk down or across the picture.
WIDE_LOCAL, ROW_LOCAL = (32, 4), (128, 1)
# Shorter rows would leave much of a group idle, so their blocks are numbered in one row.
WIDE_PITCH = 512
# The tallest window whose rows of quads stay in registers.
WIDE_LINES = 9

# Rows that a strip takes at each step. With 16 and 32, a Gaussian of σ = 4 took 0.29 and 0.34.
STEP_ROWS = 16
# The most steps of a strip. 8, 16 and 24 took 0.30, 0.28 and 0.28. A smaller picture gets shorter
# strips, so as to have this many.
STRIP_STEPS, STRIPS = 16, 512
# Threads of a strip by the values in a cell, a multiple of 4 cells. Gray: 64 to 256 took 0.29 to
# 0.30. RGB: 96 and 192 took 0.40 and 0.39.
STRIP_THREADS = {1: 128, 2: 128, 3: 192, 4: 128}
# A window of 65 compiles in 1 s and one of 129 in 2 s. The margin must fit in 32 KiB.
STRIP_WINDOW, STRIP_MARGIN = 97, 288


@dataclass(frozen=True)
class Planes:
    """An array as `count` pictures, and the window on each: `lines` down and `columns` across."""

    count: int
    height: int
    width: int
    cell: int
    lines: int
    columns: int
    above: int
    left: int

    @property
    def pitch(self) -> int:
        return self.width * self.cell

    @property
    def margin(self) -> int:
        """Values beside an output that its window spans."""
        return (self.columns - 1) * self.cell

    @property
    def variables(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in ("lines", "columns", "above", "left")}

    @property
    def uniforms(self) -> dict[str, int]:
        return {"height": self.height, "width": self.width, "pitch": self.pitch}


def planes_of(x: Shaped, window: Window) -> Planes | None:
    """None unless the window reaches along one axis, or two that are neighbours."""
    if not window.axes or window.axes[-1] - window.axes[0] > 1:
        return None
    down, across = window.axes[0], window.axes[-1]
    outer, width, cell = prod(x.shape[:down]), x.shape[across], prod(x.shape[across + 1 :])
    columns, left = window.sizes[across], window.before[across]
    if down == across and cell > 4:
        # Each row of the picture is one long cell, so that a block's rows share their loads.
        return Planes(outer, width, cell, 1, lines=columns, columns=1, above=left, left=0)
    if down == across:
        return Planes(1, outer, width, cell, lines=1, columns=columns, above=0, left=left)
    lines, above = window.sizes[down], window.before[down]
    return Planes(
        outer, x.shape[down], width, cell, lines=lines, columns=columns, above=above, left=left
    )


def by_blocks(kernel: Kernel, x: Term, window: Window, planes: Planes, **arguments: Any) -> Buffer:
    """Launch a kernel that includes filter/block.glsl."""
    large, software = x.size >= LARGE, limits().software
    fits = glsl_type4(x.dtype) is not None and planes.cell <= 4 and planes.lines <= WIDE_LINES
    narrow = planes.pitch < WIDE_PITCH
    lanes = 4 if large and fits and not narrow and not software else 1
    rows = SOFTWARE_BLOCK_ROWS if large and software else BLOCK_ROWS
    rows = rows if planes.lines > 1 else 1
    local = WIDE_LOCAL if lanes > 1 and planes.height > 1 else ROW_LOCAL
    phase = planes.pitch % lanes
    # A block's first row may start three values to the left, and its others three more.
    extent = planes.pitch + 6 * bool(phase), ceil_div(planes.height, rows), planes.count
    geometry, each = governed(x, cover(prod(extent) if narrow else extent, local, lanes))
    if each:
        rows, lanes, phase = 1, 1, 0
    loads = (rows + planes.lines - 1) * min(lanes + planes.margin, lanes * planes.columns)
    (out,) = kernel.using(
        **window.variables(x),
        **planes.variables,
        cell=planes.cell if planes.cell <= 4 else None,
        rows=rows,
        phase=phase,
        wide=lanes > 1,
        each=each,
        narrow=narrow,
    )(
        geometry,
        **window.arguments(x, reuse=loads / (rows * lanes)),
        **planes.uniforms,
        cell=planes.cell,
        result=New(x, fused=True),
        **arguments,
    )
    return out


def by_strips(x: Term, window: Window, op: str, spare: int = 0, **arguments: Any) -> Buffer | None:
    """Both rounds of a separable filter in one launch, or None where that does not suit.

    `op` is sum, min or max. A sum may leave out its last `spare` taps on each side.
    """
    planes = planes_of(x, window)
    if not planes or x.size < LARGE or limits().software or not glsl_type4(x.dtype):
        return None
    threads = STRIP_THREADS.get(planes.cell)
    if not threads or planes.pitch < threads or len(window.axes) == 1:
        return None
    if max(planes.lines, planes.columns) > STRIP_WINDOW or planes.margin > STRIP_MARGIN:
        return None
    strip = STEP_ROWS * min(max(x.size // (threads * STEP_ROWS * STRIPS), 2), STRIP_STEPS)
    extent = planes.pitch, ceil_div(planes.height, strip), planes.count
    geometry, each = governed(x, cover(extent, threads))
    if each:
        return None
    variables = {**window.variables(x), **planes.variables}
    (out,) = SEPARABLE.using(**variables, cell=planes.cell, op=op, spare=spare, rows=STEP_ROWS)(
        geometry,
        **window.arguments(x, reuse=(1 + planes.margin / threads) * (1 + planes.lines / strip)),
        **planes.uniforms,
        strip=strip,
        result=New(x, fused=True, loads=False),
        **arguments,
    )
    return out
