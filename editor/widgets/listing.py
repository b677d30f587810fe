"""`Listing`: rows to scroll through and click. Only those in view are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import dearpygui.dearpygui as dpg

from .. import colors
from ..colors import Color, faded
from ..model.formatting import showable
from ..model.geometry import Box
from .style import SCROLLBAR
from .surface import Align, Surface
from .toolkit import HELP_WIDTH, Toolkit, place

ROW, LEAST_SHARED = 24, 50


class Column(NamedTuple):
    """Columns of no `width` share what the others leave."""

    title: str = ""
    width: int = 0
    align: Align = "left"


def column_widths(columns: Sequence[Column], room: float) -> list[float]:
    """Widths that fill the room. Where it is too small, they all shrink alike."""
    fixed, free = sum(one.width for one in columns), sum(not one.width for one in columns)
    shared = max((room - fixed) / max(free, 1), LEAST_SHARED)
    shrunk = min(room / (fixed + free * shared), 1)
    return [(one.width or shared) * shrunk for one in columns]


class Cell(NamedTuple):
    """A `share` from 0 to 1 is drawn as a bar behind the text."""

    text: str
    color: Color = colors.TEXT
    share: float | None = None
    is_button: bool = False


@dataclass(frozen=True)
class ListRow:
    key: object
    cells: tuple[Cell, ...]
    help: str = ""


class Listing:
    """`hovered` is the row under the mouse, and `buttons` the box of each one drawn, by row."""

    def __init__(
        self, toolkit: Toolkit, parent: int, columns: Sequence[Column], small: bool = False
    ) -> None:
        self._font = toolkit.theme.small if small else toolkit.theme.text
        self.toolkit, self.columns = toolkit, columns
        self.region = toolkit.region(parent, scrolls=True)
        # A drawlist cannot have a tooltip, and a group around it can.
        around = dpg.add_group(parent=self.region)
        self.surface = Surface(toolkit, around)
        self.rows: Sequence[ListRow] = ()
        self.buttons: dict[int, Box] = {}
        self._over = -1
        self._titles = int(any(column.title for column in columns))
        with dpg.tooltip(around, delay=0.45, show=False) as self._tip:
            self._help = dpg.add_text()

    @property
    def hovered(self) -> ListRow | None:
        return self.rows[self._over] if self._over >= 0 and self.surface.mouse else None

    @property
    def is_on_button(self) -> bool:
        return any(box.holds(self.surface.mouse) for box in self.buttons.values())

    def update(
        self, box: Box, rows: Sequence[ListRow], chosen: object = None, empty: str = ""
    ) -> ListRow | None:
        """Draw the rows in a box of the parent, and give the one that was just clicked."""
        toolkit, surface, step = self.toolkit, self.surface, self.toolkit.px(ROW)
        place(self.region, box)
        self.rows, room = rows, round(box.bottom) - round(box.top)
        height = (len(rows) + self._titles) * step
        width = box.width - toolkit.px(SCROLLBAR) if height > room else box.width
        scroll, mouse = dpg.get_y_scroll(self.region), surface.mouse
        over = int(mouse[1] // step) - self._titles if mouse else -1
        if over >= len(rows) or (mouse and mouse[1] - scroll <= step * self._titles):
            over = -1
        self._over, is_lit = over, self.is_on_button
        if surface.fresh(width, max(height, room), rows, chosen, scroll, over, is_lit, empty):
            first, self.buttons = int(scroll // step), {}
            for index in range(first, min(first + room // step + 2, len(rows))):
                top, is_chosen = (index + self._titles) * step, rows[index].key == chosen
                if is_chosen or index == over:
                    fill = faded(colors.ACCENT_FILL, 0.55) if is_chosen else colors.NODE
                    surface.box((0, top, width, top + step), fill)
                self._draw_row(
                    _lit(rows[index]) if is_chosen else rows[index].cells, top, self._font
                )
            if not rows:
                surface.notice(empty)
            elif self._titles:
                surface.box((0, scroll, width, scroll + step), colors.PANEL)
                titles = [Cell(column.title, colors.FAINT) for column in self.columns]
                self._draw_row(titles, scroll, toolkit.theme.small)
            help = showable(rows[over].help) if over >= 0 else ""
            dpg.configure_item(self._help, default_value=help, wrap=toolkit.px(HELP_WIDTH * 1.5))
            dpg.configure_item(self._tip, show=bool(help))
        return rows[over] if over >= 0 and toolkit.input.clicked else None

    def reveal(self, index: int) -> None:
        """Scroll just far enough to show a row."""
        step, scroll = self.toolkit.px(ROW), dpg.get_y_scroll(self.region)
        lowest = (index + self._titles + 1) * step - dpg.get_item_height(self.region)
        dpg.set_y_scroll(self.region, max(min(scroll, index * step), lowest))

    def _draw_row(self, cells: Sequence[Cell], top: float, font: int) -> None:
        toolkit, surface = self.toolkit, self.surface
        pad, step = toolkit.px(5), toolkit.px(ROW)
        x: float = pad
        widths = column_widths(self.columns, (surface.width - 2 * pad) / toolkit.theme.scale)
        for column, cell, width in zip(self.columns, cells, map(toolkit.px, widths), strict=False):
            if cell.share is not None and width > 2 * pad:
                end = x + pad + max((width - 2 * pad) * cell.share, 1)
                bar = x + pad, top + step * 0.3, end, top + step * 0.7
                surface.box(bar, cell.color, round=2)
            at = x + width - pad if column.align == "right" else x + pad, top + step / 2
            if cell.is_button:
                button = Box(x, top + toolkit.px(2), x + width, top + step - toolkit.px(2))
                self.buttons[round(top / step) - self._titles] = button
                is_lit = button.holds(surface.mouse)
                surface.box(button, colors.ACCENT_FILL if is_lit else colors.FIELD, round=4)
                surface.text((x + width / 2, at[1]), cell.text, cell.color, font, align="middle")
            elif cell.text and width > 4 * pad:
                surface.text(
                    at, cell.text, cell.color, font, width=width - 2 * pad, align=column.align
                )
            x += width


def _lit(row: ListRow) -> list[Cell]:
    """The cells in colours that can be read on the selection."""
    brighter = {colors.FAINT: colors.MUTED, colors.MUTED: colors.TEXT}
    return [cell._replace(color=brighter.get(cell.color, cell.color)) for cell in row.cells]
