"""The inspector's list of launches, and the drawing of the chosen one."""

from math import isqrt

import numpy as np

from .. import colors
from ..context import Context
from ..engine import Array, LaunchReport, Triple, ceil_div, spell
from ..model.dispatch import idle_share
from ..model.formatting import counted, format_bytes, format_percent, format_time
from ..model.geometry import Box
from ..snapshot import Preview
from ..widgets.listing import Cell, Column, ListRow
from ..widgets.surface import Surface
from . import coverage
from .coverage import Coverage

COLUMNS = (
    Column("Launch"),
    Column("Local", 52),
    Column("Groups", 58),
    Column("Shared", 58, "right"),
    Column("GB/s", 44, "right"),
    Column("Time", 62, "right"),
)
SIDE_WIDTH, MOST_LAUNCHES = 112, 200


def bandwidth(launch: LaunchReport) -> float | None:
    """GB/s, were each of its buffers read or written once."""
    return launch.nbytes / launch.gpu_ms / 1e6 if launch.gpu_ms else None


def _spell_speed(speed: float) -> str:
    return f"{speed:.0f}" if speed >= 10 else f"{speed:.2f}" if speed >= 0.005 else "<0.01"


def launch_row(index: int, launch: LaunchReport, owner: str) -> ListRow:
    speed, name = bandwidth(launch), launch.node.removeprefix(f"{owner}.")
    name = launch.kernel if launch.node == owner else name
    texts = (
        spell(launch.local),
        spell(launch.groups),
        format_bytes(launch.shared_bytes) if launch.shared_bytes else "0",
        "" if speed is None else _spell_speed(speed),
        format_time(launch.gpu_ms),
    )
    help = (
        f"{launch.node}: {launch.kernel}, mode {launch.mode}\n"
        f"{spell(launch.groups)} groups of {spell(launch.local)} make "
        f"{counted(launch.threads, 'thread')}, {launch.idle:,} of them idle\n"
        f"{spell(launch.extent)} elements, {launch.per_thread} a thread\n"
        f"{format_bytes(launch.nbytes)} of buffers, run {counted(launch.runs, 'time')}"
    )
    if launch.main and launch.node == owner:
        help += "\nThe dispatch setting governs this launch."
    return ListRow(index, (Cell(name), *(Cell(text, colors.MUTED) for text in texts)), help)


class CoverageView:
    """The groups over the data, and beside them the threads of the group under the mouse.

    A click keeps a group there. `pointed` is the launch and its thread under the mouse.
    """

    def __init__(self, context: Context, parent: int) -> None:
        self.context, self.region = context, context.toolkit.region(parent)
        self.surface = Surface(context.toolkit, self.region)
        self.laid: Coverage | None = None
        self.texts: list[str] = []
        self._laid_for: object = None
        self._pixels = np.zeros((1, 1, 4), np.uint8)
        self._box = Box(0, 0, 0, 0)
        self.pointed: tuple[LaunchReport, Triple] | None = None
        self._kept: Triple | None = None
        # The group's picture: its box, and the number of the thread at each pixel.
        self._group_box, self._numbers = self._box, np.zeros((0, 0), int)

    def update(self, width: float, height: float, launch: LaunchReport) -> None:
        toolkit, surface = self.context.toolkit, self.surface
        pad = toolkit.px(10)
        room = (
            max(int(width - toolkit.px(SIDE_WIDTH) - 3 * pad), 12),
            max(int(height - 3.2 * pad), 12),
        )
        shape = launch.local, launch.groups, launch.extent, launch.per_thread, launch.flat
        picture = self._picture(launch)
        if self.laid is None or (shape, room, picture) != self._laid_for:
            self._laid_for, self._kept = (shape, room, picture), None
            self.laid = coverage.coverage(launch, room, picture.form.grid if picture else None)
            self._pixels = coverage.painted(self.laid, picture.data if picture else None)
            rows, columns = self.laid.kinds.shape
            left, top = pad + (room[0] - columns) // 2, pad // 2 + (room[1] - rows) // 2
            self._box = Box.at((left, top), columns, rows)
        group, mouse, thread = self._kept or coverage.last_group(launch), surface.mouse, None
        if mouse and self._box.holds(mouse):
            at = int(mouse[1] - self._box.top), int(mouse[0] - self._box.left)
            if thread := coverage.thread_at(launch, self.laid, *at):
                group = int(self.laid.group_x[at]), int(self.laid.group_y[at]), 0
                self._kept = group if toolkit.input.clicked else self._kept
        elif mouse and self._group_box.holds(mouse):
            at = int(mouse[1] - self._group_box.top), int(mouse[0] - self._group_box.left)
            if (number := int(self._numbers[at])) >= 0:
                thread = coverage.thread_of(launch, group, number)
        self.pointed = (launch, thread) if thread else None
        if surface.fresh(width, height, self._laid_for, group):
            surface.picture(self._pixels, self._box)
            self._draw_group(launch, group, Box(room[0] + 2 * pad, pad // 2, width - pad, room[1]))
            self._draw_legend(launch, self.laid.merged, height - 1.3 * pad)

    def _picture(self, launch: LaunchReport) -> Preview | None:
        """The preview of what the launch lies over: the node's output, or else an input."""
        state, previews = self.context.state, self.context.client.snapshot.previews
        node = state.current.nodes.get(launch.node.removeprefix(state.prefix))
        sources = [state.prefix + wire.node for _, wire in node.wires()] if node else []
        for preview in (previews.get(id) for id in [launch.node, *sources]):
            if preview and preview.kind == "picture":
                # A kernel may count several values as one element, or a pixel as several.
                (across, down, _), (_, height, depth) = launch.extent, preview.form.grid
                divides = across * down > 0 and preview.form.size % (across * down) == 0
                if launch.flat:
                    divides &= depth == 1 and across % height == 0
                if divides or launch.extent == preview.form.grid:
                    return preview
        return None

    def _draw_group(self, launch: LaunchReport, group: Triple, box: Box) -> None:
        surface, toolkit, (left, top, right, bottom) = self.surface, self.context.toolkit, box
        working, line = coverage.working_threads(launch, group), toolkit.px(17)
        shown = group[: 1 if launch.flat else 3 if launch.groups[2] > 1 else 2]
        self.texts = [
            f"group {', '.join(f'{number:,}' for number in shown)}",
            f"{working.sum():,} of {working.size:,} work",
        ]
        room = int(right - left), int(bottom - top - 2 * line)
        pixels, self._numbers = _thread_pixels(working, *room)
        middle, (rows, columns, _) = (left + right) / 2, pixels.shape
        x, y = round(middle - columns / 2), round((top + bottom - rows) / 2 - line / 1.5)
        self._group_box = Box.at((x, y), columns, rows)
        surface.picture(pixels, self._group_box)
        for index, text in enumerate(self.texts):
            at = (middle, y + rows + (index + 0.7) * line)
            color = (colors.MUTED, colors.FAINT)[index]
            surface.text(
                at, text, color, toolkit.theme.small, width=right - left + 8, align="middle"
            )

    def _draw_legend(self, launch: LaunchReport, merged: int, y: float) -> None:
        surface, toolkit = self.surface, self.context.toolkit
        entries = [
            (colors.ACCENT, "a group" if merged == 1 else f"{merged:,} groups a cell"),
            (colors.WARNING, f"{launch.idle:,} idle ({format_percent(idle_share(launch))})"),
            (colors.ERROR, f"{launch.uncovered:,} uncovered"),
        ]
        x, half = float(toolkit.px(10)), toolkit.px(4)
        for index, (color, text) in enumerate(entries):
            surface.box(
                (x, y - half, x + 2 * half, y + half), color if index else colors.CLEAR, color
            )
            x += 3.5 * half
            room = surface.width - x
            x += (
                surface.text((x, y), text, colors.MUTED, toolkit.theme.small, width=room) + 3 * half
            )
            self.texts.append(text)


def _thread_pixels(working: Array, width: int, height: int) -> tuple[Array, Array]:
    """A square for each thread. Layers lie side by side, and a long row is wrapped.

    With the pixels comes the number of the thread at each, or -1.
    """
    cells: Array = np.arange(1, working.size + 1).reshape(working.shape)
    if cells.shape[:2] == (1, 1) and cells.size > 16:
        columns = 1 << (isqrt(cells.size) - 1).bit_length()
        cells = np.pad(cells[0, 0], (0, -cells.size % columns)).reshape(1, -1, columns)
    across = isqrt(len(cells) - 1) + 1
    layers = np.pad(cells, ((0, -len(cells) % across), (0, 1), (0, 1)))
    cells = np.block([list(row) for row in layers.reshape(-1, across, *layers.shape[1:])])[:-1, :-1]
    # Fewer pixels than threads along an axis shows some of them.
    cells = cells[:: ceil_div(cells.shape[0], max(height, 1))]
    cells = cells[:, :: ceil_div(cells.shape[1], max(width, 1))]
    side = max(min(width // cells.shape[1], height // cells.shape[0], 14), 1)
    square = np.ones((side, side), int)
    if side > 2:
        square[-1] = square[:, -1] = 0
    kinds = np.append(0, working + 1)[np.kron(cells, square)]
    tints = np.array([colors.CLEAR, colors.WARNING, colors.ACCENT], np.uint8)
    return tints[kinds], np.kron(cells, np.ones_like(square)) - 1
