"""The values as a table. Only the cells in view are fetched."""

import numpy as np

from .. import colors
from ..engine import Form
from ..model.formatting import format_number
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit
from ..worker.coloring import NOT_FINITE
from ..worker.document import Answer
from ..worker.queries import Records, Tile
from .view import ViewState

ROW, COLUMN, SCROLLBAR = 20, 104, 12
# Rows and columns are fetched in blocks, so that a small scroll needs nothing new.
BLOCK = 32


def _headings(form: Form) -> list[tuple[str, str, tuple[int, ...]]]:
    """For each column of a table: its heading, its field and its place in that."""
    return [
        (f"{name}{list(index) or ''}", name, index)
        for name in form.dtype.names or ()
        for index in np.ndindex(form.dtype[name].shape)
    ]


class TableView:
    """`row` and `column` are the first in view, and `cells` the texts that are shown.

    `pointed` is the row and the column of elements under the mouse.
    """

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region, self.readout = toolkit, toolkit.region(parent), ""
        self.surface = Surface(toolkit, self.region)
        self.row = self.column = 0.0
        self.cells: dict[tuple[int, int], str] = {}
        self.pointed: tuple[int, int] | None = None
        self._on_bar = False

    def fit(self) -> None:
        self.row = self.column = 0.0

    def update(self, state: ViewState) -> Records | Tile:
        px, form, (width, height) = self.toolkit.px, state.form, state.size
        is_table = bool(form.dtype.names)
        rows, columns, lanes = state.plane.shape(form)
        rows, columns = (form.size, len(_headings(form))) if is_table else (rows, columns * lanes)
        left = self.toolkit.measure("0" * (len(str(rows)) + 2), self.toolkit.theme.mono)[0]
        step: float = px(
            COLUMN * (1.9 if form.dtype.kind == "c" or form.dtype.itemsize == 8 else 1)
        )
        down = max(height // px(ROW) - 1, 1)
        across = max(int((width - left - px(SCROLLBAR)) // step), 1)
        self._steer(max(rows - down, 0), max(columns - across, 0), step)
        first = int(self.row), int(self.column)
        seen = range(first[0], min(first[0] + down + 1, rows))
        wide = range(first[1], min(first[1] + across, columns))
        step = (width - left - px(SCROLLBAR)) / across if across <= columns else step
        if self.surface.fresh(width, height, state.answer, first):
            self._draw(state, seen, wide, left, step)
            if rows > down:
                thumb = max(height * down / rows, px(16))
                top = (height - thumb) * first[0] / (rows - down)
                self.surface.box(
                    (width - px(9), top, width - px(2), top + thumb), colors.FIELD, round=3
                )
        mouse, self.readout, self.pointed = self.surface.mouse, "", None
        if mouse and mouse[1] > px(ROW):
            row = first[0] + int(mouse[1] // px(ROW)) - 1
            column = first[1] + int((mouse[0] - left) // step)
            if (row, column) in self.cells:
                self.readout = f"row {row:,}:  {self.cells[row, column]}"
            if row < rows:
                self.pointed = row, min(max(column, first[1]), columns - 1) // lanes
        if is_table:
            return Records(_blocks(seen.start, seen.stop))
        return Tile(
            state.plane,
            _blocks(seen.start, seen.stop),
            _blocks(wide.start // lanes, wide.stop // lanes),
        )

    def _steer(self, last_row: int, last_column: int, step: float) -> None:
        input, surface, px = self.toolkit.input, self.surface, self.toolkit.px
        moved, mouse = surface.dragged(), surface.mouse
        if mouse and input.clicked:
            self._on_bar = mouse[0] > surface.width - px(SCROLLBAR)
        if moved and self._on_bar:
            self.row = last_row * (surface.pointer[1] - px(8)) / max(surface.height - px(16), 1)
        elif moved:
            self.row, self.column = self.row - moved[1] / px(ROW), self.column - moved[0] / step
        elif mouse and "Shift" in input.modifiers:
            self.column -= input.wheel
        elif mouse:
            self.row -= 3 * input.wheel
        self.row = min(max(self.row, 0), last_row)
        self.column = min(max(self.column, 0), last_column)

    def _draw(
        self, state: ViewState, rows: range, columns: range, left: float, step: float
    ) -> None:
        surface, font, line = self.surface, self.toolkit.theme.mono, self.toolkit.px(ROW)
        headings, lanes = _headings(state.form), state.plane.shape(state.form)[2]
        self.cells = {}
        for place, row in enumerate(rows, 1):
            if row % 2:
                surface.box((0, place * line, surface.width, (place + 1) * line), colors.CANVAS)
            surface.text(
                (left - 6, (place + 0.5) * line), str(row), colors.FAINT, font, align="right"
            )
        for place, column in enumerate(columns, 1):
            x = left + place * step
            heading = f"{column // lanes} {'RGBA'[column % lanes]}" if lanes > 1 else str(column)
            heading = headings[column][0] if headings else heading
            surface.text((x, line / 2), heading, colors.FAINT, font, width=step - 6, align="right")
            for down, row in enumerate(rows, 1):
                value = _value(state.answer, row, headings[column][1:] if headings else column)
                if value is not None:
                    text = self.cells[row, column] = format_number(value)
                    # The exact value is in the readout.
                    text = (
                        text
                        if self.toolkit.measure(text, font)[0] < step - 6
                        else format_number(value, 6)
                    )
                    color = colors.TEXT if np.isfinite(value) else NOT_FINITE
                    surface.text(
                        (x, (down + 0.5) * line), text, color, font, width=step - 4, align="right"
                    )


def _blocks(start: int, stop: int) -> tuple[int, int]:
    return start // BLOCK * BLOCK, (stop // BLOCK + 1) * BLOCK


def _value(
    answer: Answer | None, row: int, column: int | tuple[str, tuple[int, ...]]
) -> np.generic | None:
    """A cell's value, if the answer has it."""
    query, data = (answer.query, answer.data) if answer else (None, None)
    if data is None or not isinstance(query, Records | Tile):
        return None
    row -= query.rows[0]
    if not 0 <= row < len(data):
        return None
    value: np.generic | None = None
    if isinstance(column, tuple) and isinstance(query, Records):
        value = data[column[0]][row, *column[1]]
    elif isinstance(column, int) and isinstance(query, Tile) and query.step == 1:
        column -= query.columns[0] * data.shape[2]
        value = data[row].reshape(-1)[column] if 0 <= column < data[row].size else None
    return value
