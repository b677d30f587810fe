"""`StepBar`: the debugger's buttons and its timeline, below the code."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import dearpygui.dearpygui as dpg

from .. import colors
from ..model.geometry import Box
from ..widgets.style import FIELD, GAP, MARGIN
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit, place
from .debugger import Debugger, Motion
from .stepping import Direction
from .timeline import Timeline

TIMELINE = 34
HEIGHT = FIELD + TIMELINE + 3 * GAP


class Move(NamedTuple):
    label: str
    button: str
    key: str
    help: str
    way: tuple[Motion, Direction]


# In the order of the buttons.
MOVES = (
    Move("Run back", "◀◀", "Ctrl+Shift+F8", "To a breakpoint or the start.", ("resume", -1)),
    Move("Step back out", "Out", "Shift+F6", "To before this function's call.", ("out", -1)),
    Move("Step back into", "Into", "Shift+F7", "Back by one, even into a call.", ("into", -1)),
    Move("Step back over", "◀ Over", "Shift+F8", "To the statement before.", ("over", -1)),
    Move("Step over", "Over ▶", "F8", "To the next statement.", ("over", 1)),
    Move("Step into", "Into", "F7", "On by one, even into a call.", ("into", 1)),
    Move("Step out", "Out", "F6", "To where this function returns.", ("out", 1)),
    Move("Run on", "▶▶", "Ctrl+F8", "To a breakpoint or the end.", ("resume", 1)),
)  # fmt: skip


class StepBar:
    """`text` says where the thread is."""

    def __init__(
        self,
        toolkit: Toolkit,
        parent: int,
        debugger: Debugger,
        go: Callable[[Motion, Direction], None],
    ) -> None:
        self.toolkit, self.debugger, self.region = toolkit, debugger, toolkit.region(parent)
        self._row = dpg.add_group(horizontal=True, parent=self.region)
        self.buttons: dict[str, int] = {}
        for move in MOVES:
            if move.label == "Step over":
                self._gap = dpg.add_spacer(parent=self._row)
            run = partial(go, *move.way)
            help = f"{move.label}: {move.help[0].lower()}{move.help[1:]}  ({move.key})"
            self.buttons[move.label] = toolkit.button(self._row, move.button, run, help)
        self._end = dpg.add_group(parent=self.region)
        self.done = toolkit.button(self._end, "Done", debugger.stop, "Stop debugging.")
        self._middle = toolkit.region(self.region)
        self._status = Surface(toolkit, self._middle)
        self.timeline = Timeline(toolkit, self.region)
        self.text = ""

    def update(self, box: Box, hint: str) -> None:
        """A `hint` takes the place of the text."""
        debugger, px, stepper = self.debugger, self.toolkit.px, self.debugger.stepper
        place(self.region, box)
        right, bottom = box.width - px(MARGIN), px(GAP + FIELD)
        dpg.configure_item(self._row, pos=(px(MARGIN), px(GAP)))
        dpg.configure_item(self._gap, width=px(2))
        dpg.configure_item(self.done, width=px(54))
        dpg.configure_item(self._end, pos=(int(right - px(54)), px(GAP)))
        for move in MOVES:
            is_enabled = debugger.can_move(*move.way)
            dpg.configure_item(self.buttons[move.label], enabled=is_enabled)
        if stepper:
            lane = Box(px(MARGIN), bottom + px(GAP), right, bottom + px(GAP + TIMELINE))
            self.timeline.update(lane, stepper, debugger.breakpoints)
        else:
            place(self.timeline.region, None)
        self.text, color = (hint, colors.TEXT) if hint else self._describe()
        left = px(2 * MARGIN) + dpg.get_item_rect_size(self._row)[0]
        room = right - px(54 + MARGIN) - left
        place(self._middle, (left, px(GAP), left + room, bottom))
        if self._status.fresh(room, px(FIELD), self.text, color):
            at, font = (0, px(FIELD) / 2), self.toolkit.theme.small
            self._status.text(at, self.text, color, font, width=max(room, 1))

    def _describe(self) -> tuple[str, colors.Color]:
        debugger, stepper = self.debugger, self.debugger.stepper
        if stepper is None:
            return "", colors.MUTED
        index = stepper.index if self.timeline.hovered is None else self.timeline.hovered
        text = f"Step {index + 1:,} of {len(stepper.steps):,}, after {stepper.lines[index]}"
        if debugger.trace and debugger.trace.truncated:
            return f"{text}. The trace is cut short.", colors.WARNING
        return text, colors.MUTED
