"""The quick launches for windows on two neighbouring axes: blocks in registers, and tiles."""

from dataclasses import dataclass
from math import prod
from typing import Any

from ...dtypes import GLSL_QUADS
from ..buffer import Buffer, Shaped
from ..coverage import cover, has_setting
from ..dispatch import ceil_div
from ..kernel import Kernel, New
from ..terms import Term
from ..trace import limits
from .window import Window, governed

SEPARABLE = Kernel("filter/separable.comp")

# Below this many values a longer shader costs more to compile than it saves.
LARGE = 2**20
# Rows a thread, and the local size.
WIDE_BLOCK = 4, (32, 4)
NARROW_BLOCK = 8, (128, 1)
# Rows and threads of a tile.
TILES = [(32, 256), (16, 256), (16, 512)]
LITERAL = True
WIDE = True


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
    if down == across:
        return Planes(1, outer, width, cell, 1, columns, 0, left)
    lines, above = window.sizes[down], window.before[down]
    return Planes(outer, x.shape[down], width, cell, lines, columns, above, left)


def by_blocks(
    kernel: Kernel, x: Term, window: Window, planes: Planes, outputs: int = 16, **arguments: Any
) -> Buffer:
    """Launch a kernel that includes filter/block.glsl, with at most `outputs` a thread."""
    large, software = x.size >= LARGE, limits().software
    aligned = planes.cell == 1 and planes.width % 4 == 0 and x.dtype in GLSL_QUADS
    wide = large and aligned and outputs >= 4 and not software and WIDE
    lanes = 4 if wide else 1
    rows, local = WIDE_BLOCK if wide else NARROW_BLOCK
    rows = min(rows if large else 4, outputs // lanes) if planes.lines > 1 else 1
    if planes.lines == 1 and planes.pitch >= 1024:
        local = 256, 1
    extent = planes.pitch, ceil_div(planes.height, rows), planes.count
    geometry, each = governed(x, cover(extent, local, lanes))
    if each:
        rows, lanes, wide = 1, 1, False
    interior = large and not software and not each
    loads = (rows + planes.lines - 1) * (lanes + planes.columns - 1)
    (out,) = kernel.using(
        **window.variables(x),
        **planes.variables,
        pitch=planes.pitch if interior and LITERAL else None,
        cell=planes.cell if planes.cell <= 4 else None,
        rows=rows,
        lanes=lanes,
        wide=wide,
        interior=interior,
        each=each,
    )(
        geometry,
        **window.arguments(x, reuse=loads / (rows * lanes)),
        **planes.uniforms,
        cell=planes.cell,
        result=New(x, fused=True),
        **arguments,
    )
    return out


def by_tiles(x: Term, window: Window, op: str, spare: int = 0, **arguments: Any) -> Buffer | None:
    """Both passes of a separable filter in one launch, or None where two launches do better.

    `op` is sum, min or max. A sum may leave out its last `spare` taps on each side.
    """
    planes, device = planes_of(x, window), limits()
    if not planes or x.size < LARGE or device.software or has_setting():
        return None
    if x.dtype not in GLSL_QUADS or not 1 < planes.lines <= 129:
        return None
    halo = (planes.columns - 1) * planes.cell
    fitting = [
        (rows, threads)
        for rows, threads in TILES
        if rows * (threads + 8) * 4 <= device.shared_bytes and 3 * halo <= threads
    ]
    if not fitting or planes.cell > 8 or planes.pitch < 64:
        return None
    rows, threads = fitting[0]
    runs = threads // (rows // 4) // planes.cell
    run = (threads - halo) // (runs * planes.cell)
    tiles = ceil_div(planes.pitch, runs * run * planes.cell)
    extent = tiles * threads, ceil_div(planes.height, rows), planes.count
    geometry, each = governed(x, cover(extent, threads))
    if each:
        return None
    (out,) = SEPARABLE.using(
        **window.variables(x),
        **planes.variables,
        pitch=planes.pitch if LITERAL else None,
        cell=planes.cell,
        op=op,
        spare=spare,
        rows=rows,
        runs=runs,
        run=run,
    )(
        geometry,
        **window.arguments(x, reuse=(rows + planes.lines) / rows),
        **planes.uniforms,
        result=New(x, fused=True),
        **arguments,
    )
    return out
