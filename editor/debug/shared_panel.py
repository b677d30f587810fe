"""`SharedPanel`: the workgroup's shared memory, as it was at the barrier last passed."""

import dearpygui.dearpygui as dpg

from .. import colors
from ..engine import Array
from ..model.geometry import Box
from ..widgets.style import FIELD, GAP, MARGIN
from ..widgets.toolkit import Toolkit, offer, place
from .debugger import Debugger
from .grid_view import GridView
from .grids import ValueGrid
from .stepping import Direction


class SharedPanel:
    """Before the first barrier it shows the memory at that one.

    The words that the current step reads or writes are outlined.
    """

    def __init__(self, toolkit: Toolkit, parent: int, debugger: Debugger) -> None:
        self.toolkit, self.debugger, self.region = toolkit, debugger, toolkit.region(parent)
        self._row = dpg.add_group(horizontal=True, parent=self.region)
        self.earlier = toolkit.button(
            self._row, "◀", lambda: self._go(-1), "To the barrier before."
        )
        self.later = toolkit.button(self._row, "▶", lambda: self._go(1), "To the next barrier.")
        self.choice = dpg.add_combo(parent=self._row)
        self.caption = dpg.add_text(color=colors.MUTED, parent=self._row)
        self.view = GridView(toolkit, self.region)
        self.grids: dict[str, ValueGrid] = {}
        self._shown: object = None

    def _go(self, direction: Direction) -> None:
        if stepper := self.debugger.stepper:
            stepper.to_barrier(direction)

    def update(self, box: Box) -> None:
        stepper, px = self.debugger.stepper, self.toolkit.px
        assert stepper
        place(self.region, box)
        number, barriers = stepper.last_barrier or 0, stepper.barriers
        step = stepper.steps[barriers[number]]
        if (shown := (stepper, number)) != self._shown:
            self._shown = shown
            self.grids = {name: _grid(memory) for name, memory in (step.shared or {}).items()}
        name = offer(self.choice, self.grids, width=px(104))
        dpg.configure_item(self._row, pos=(px(MARGIN), px(GAP)))
        dpg.configure_item(self.earlier, enabled=barriers[0] < stepper.index)
        dpg.configure_item(self.later, enabled=barriers[-1] > stepper.index)
        place_in_trace = f"{number + 1} of {len(barriers)}, line {step.line}"
        is_ahead = stepper.last_barrier is None
        dpg.set_value(self.caption, f"{'coming' if is_ahead else 'at'} barrier {place_in_trace}")
        grid = self.grids[name]

        def element(cell: int) -> str:
            return name + "".join(f"[{index}]" for index in grid.index(cell))

        outlines = {
            cell: colors.ERROR if one.is_write else colors.TEXT
            for one in stepper.step.accesses
            if one.variable == name and (cell := grid.cell_at(one.index)) is not None
        }
        body = Box(0, px(FIELD + 2 * GAP), box.width, box.height)
        self.view.update(body, grid, "viridis", outlines, element, "never written")


def _grid(memory: Array) -> ValueGrid:
    """A short last axis is taken for a vector."""
    is_vector = memory.ndim > 1 and memory.shape[-1] <= 4 and not memory.dtype.names
    return ValueGrid.of(memory, memory.ndim - is_vector)
