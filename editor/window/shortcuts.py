"""The shortcut sheet."""

from collections.abc import Sequence

import dearpygui.dearpygui as dpg

from .. import colors
from ..code.editor import SHORTCUTS
from ..dialogs.dialog import Dialog
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit
from .command import Command

MOUSE = {
    "Zoom": "Wheel",
    "Pan": "Middle or right drag",
    "Select an area": "Drag",
    "Add to the selection": "Shift+click",
    "Add a node": "Double click",
    "Menu": "Right click",
    "Scrub a number": "Drag, Shift for fine",
    "Type a number": "Click",
    "Cut wires": "Ctrl+right drag",
    "Fit the viewer": "Double click",
    "Debug a pixel or a row": "Right click",
    "Pan an orbit": "Shift+drag",
}
ROW, COLUMN = 21, 270


class ShortcutSheet(Dialog):
    size = (1140, 600)

    def __init__(self, commands: Sequence[Command]) -> None:
        super().__init__("Shortcuts", "", {"Close": None})
        self.sections: dict[str, dict[str, str]] = {}
        for command in commands:
            if command.keys:
                self.sections.setdefault(command.menu, {})[command.label] = command.keys[0]
        self.sections["Mouse"] = MOUSE
        self.sections["Code"] = SHORTCUTS

    def build(self, toolkit: Toolkit, body: int, width: int, height: int) -> int:
        region = toolkit.region(body, scrolls=True)
        dpg.configure_item(region, width=width, height=height)
        surface, step = Surface(toolkit, region), toolkit.px(ROW)
        # Each section goes under the column that is shortest so far, the long ones first.
        ends, placed = [0] * max(width // toolkit.px(COLUMN), 1), []
        for title, rows in sorted(self.sections.items(), key=lambda pair: -len(pair[1])):
            column = ends.index(min(ends))
            placed.append((column, ends[column], title, rows))
            ends[column] += len(rows) + 2
        surface.fresh(width - toolkit.px(12), (max(ends) - 1) * step)
        share = (surface.width + toolkit.px(26)) / len(ends)
        for column, first, title, rows in placed:
            left, right = column * share, (column + 1) * share - toolkit.px(30)
            surface.text((left, (first + 0.5) * step), title, colors.ACCENT, toolkit.theme.bold)
            for row, (label, keys) in enumerate(rows.items(), first + 1):
                y = (row + 0.5) * step
                used = surface.text(
                    (right, y), keys, colors.MUTED, toolkit.theme.small, align="right"
                )
                surface.text((left, y), label.rstrip("…"), width=right - left - used)
        return height
