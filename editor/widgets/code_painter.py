"""Drawing the code pane: only the lines in view, whatever the length of the text.

Making an item costs Dear PyGui far more than showing it. The font has one width, so all the text of
one colour is one item, with spaces where the other colours go.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

import dearpygui.dearpygui as dpg

from .. import colors
from ..code import motion
from ..code.buffer import TAB_WIDTH, TextPosition
from ..code.completion import Completion
from ..code.editor import CodeEditor
from ..code.languages import Kind
from ..colors import Color, faded
from ..model.geometry import Box, Point
from .code_grid import CodeGrid
from .code_overlay import Overlay, paint_overlay
from .style import SCROLLBAR
from .surface import Surface

# A remark and its colour, by line counted from 1.
Marks: TypeAlias = Mapping[int, tuple[str, Color]]

TOKEN_COLORS: dict[Kind, Color] = {
    "comment": (125, 135, 155, 255),
    "directive": colors.FUSED,
    "string": colors.GOOD,
    "number": colors.SELECTED,
    "keyword": (255, 143, 177, 255),
    "type": (94, 208, 222, 255),
    "builtin": colors.ACCENT,
    "name": colors.TEXT,
    "operator": colors.MUTED,
}
SELECTION = faded(colors.ACCENT, 0.35)
LISTED = 8


def cell_size(surface: Surface) -> Point:
    """The width of a letter and the height of a line. Dear PyGui measures in whole pixels."""
    width, height = surface.toolkit.measure("m" * 1000, surface.toolkit.theme.mono)
    return width / 1000, height


def draw_code(surface: Surface, at: Point, text: str, color: Color) -> None:
    """A character that would not take exactly one cell shows as a question mark."""
    text = re.sub(r"[^\n -~]", lambda match: _in_one_cell(match[0]), text)
    corner, size = (round(at[0]), round(at[1])), cell_size(surface)[1]
    item = dpg.draw_text(corner, text, color=color, size=size, parent=surface.item)
    dpg.bind_item_font(item, surface.toolkit.theme.mono)


def _in_one_cell(letter: str) -> str:
    return letter if letter.isprintable() and unicodedata.category(letter)[0] != "M" else "?"


def draw_caret(surface: Surface, at: Point) -> int:
    x, y = round(at[0]), at[1]
    corner = x + surface.toolkit.px(2) - 1, y + cell_size(surface)[1]
    style = {"fill": colors.TEXT, "color": colors.CLEAR, "parent": surface.item}
    return int(dpg.draw_rectangle((x - 1, y), corner, **style))


class CodePainter:
    """`candidates` has the box of each completion that is drawn, by its index."""

    grid: CodeGrid

    def __init__(self, surface: Surface) -> None:
        self.surface, self._px = surface, surface.toolkit.px
        self.candidates: dict[int, Box] = {}
        self._caret: int | None = None

    def lay_out(self, editor: CodeEditor, size: Point, above: float, margin: int) -> CodeGrid:
        """`above` is the height that is kept free at the top."""
        letter, step = cell_size(self.surface)
        top, bar_width = above + self._px(6), self._px(SCROLLBAR)
        self.grid = CodeGrid(
            editor, *size, top=top, letter=letter, step=step, bar_width=bar_width, margin=margin
        )
        return self.grid

    def paint(self, marks: Marks, overlay: Overlay | None, has_keys: bool) -> None:
        grid, editor, buffer = self.grid, self.grid.editor, self.grid.editor.buffer
        has_caret = has_keys and not editor.search.field
        if has_caret and buffer.anchor == buffer.caret:
            self._tint_line(buffer.caret.line, faded(colors.TEXT, 0.05))
        self._paint_marks(marks)
        if overlay:
            paint_overlay(self.surface, grid, overlay)
        self._paint_matches()
        self._paint_range(*buffer.selection, SELECTION if has_keys else faded(SELECTION, 0.6))
        if has_caret and (pair := motion.brackets_at(buffer, buffer.caret)):
            edge = colors.MUTED if pair[1] else colors.ERROR
            for at in filter(None, pair):
                self._paint_range(at, at.after(" "), faded(edge, 0.15), edge)
        self._paint_text()
        self._caret = None
        if has_caret and buffer.caret.line in grid.lines:
            corner = grid.corner(buffer.caret)
            self._caret = draw_caret(self.surface, corner) if corner[0] >= grid.gutter else None
        self._paint_gutter(marks)
        for bar in grid.scrollbars():
            self.surface.box(bar.thumb.grown(-self._px(2)), colors.FIELD_HOVER, round=3)
        self.candidates = {}
        if editor.completion:
            self._paint_completion(editor.completion)

    def blink(self, is_lit: bool) -> None:
        if self._caret:
            dpg.configure_item(self._caret, show=is_lit)

    def _tint_line(self, line: int, color: Color) -> None:
        if line in (grid := self.grid).lines:
            self.surface.box((0, grid.y(line), grid.width, grid.y(line + 1)), color)

    def _paint_marks(self, marks: Marks) -> None:
        grid = self.grid
        for line in grid.lines:
            if line + 1 in marks:
                remark, color = marks[line + 1]
                self._tint_line(line, faded(color, 0.18))
                x, y = grid.corner(grid.editor.buffer.line_end(line))
                x = max(x + 3 * grid.letter, grid.gutter)
                if (room := grid.width - grid.bar_width - x) > self._px(40):
                    font = self.surface.toolkit.theme.small
                    self.surface.text((x, y + grid.step / 2), remark, color, font, width=room)

    def _paint_matches(self) -> None:
        search, lines = self.grid.editor.search, self.grid.lines
        if search.is_open:
            first, last = (bisect_left(search.matches, (n, 0)) for n in (lines.start, lines.stop))
            for match in search.matches[first:last]:
                self._paint_range(
                    match, match.after(search.query.text), faded(colors.WARNING, 0.22)
                )

    def _paint_range(
        self, start: TextPosition, end: TextPosition, fill: Color, edge: Color = colors.CLEAR
    ) -> None:
        grid = self.grid
        for line in range(max(start.line, grid.lines.start), min(end.line + 1, grid.lines.stop)):
            left, y = grid.corner(max(start, TextPosition(line, 0)))
            right = grid.corner(min(end, grid.editor.buffer.line_end(line)))[0]
            left = max(left, grid.gutter)
            if line < end.line:
                right += grid.letter
            if left < min(right, grid.width):
                self.surface.box((round(left), y, round(right), y + grid.step), fill, edge)

    def _paint_text(self) -> None:
        grid, buffer, first = self.grid, self.grid.editor.buffer, self.grid.editor.left
        last = first + grid.columns + 2
        layers: dict[Kind, list[str]] = defaultdict(lambda: [""] * len(grid.lines))
        for row, line in enumerate(grid.lines):
            has_tabs = "\t" in buffer.lines[line]
            for column, text, kind in buffer.tokens(line):
                start = buffer.screen_column(TextPosition(line, column)) if has_tabs else column
                if start >= last:
                    break
                layers[kind][row] = (layers[kind][row].ljust(start) + text).expandtabs(TAB_WIDTH)
        for kind, rows in layers.items():
            text = "\n".join(row[first:last] for row in rows)
            draw_code(self.surface, (grid.gutter, grid.top), text, TOKEN_COLORS[kind])

    def _paint_gutter(self, marks: Marks) -> None:
        grid = self.grid
        for line in grid.lines:
            color = colors.MUTED if line == grid.editor.buffer.caret.line else colors.FAINT
            number, color = str(line + 1), marks[line + 1][1] if line + 1 in marks else color
            x = grid.gutter - (len(number) + 2) * grid.letter
            draw_code(self.surface, (x, grid.y(line)), number, color)

    def _paint_completion(self, completion: Completion) -> None:
        """Below the word, or above it if there is more room."""
        grid, surface, pad = self.grid, self.surface, self._px(6)
        (x, y), step = grid.corner(completion.start), grid.step + self._px(2)
        below = grid.height - y - grid.step
        count = max(min(len(completion.candidates), LISTED, int(max(below, y) // step)), 1)
        first = max(completion.index - count + 1, 0)
        listed = completion.candidates[first : first + count]
        width = max(len(one.name) + len(one.detail) + 2 for one in listed) * grid.letter + 2 * pad
        left = max(min(x - pad, grid.width - width), 0)
        top = y + grid.step if count * step <= below else y - count * step
        surface.box((left, top, left + width, top + count * step), colors.NODE, colors.FIELD_HOVER)
        for index, (name, kind, detail) in enumerate(listed, first):
            y = top + (index - first) * step
            self.candidates[index] = box = Box(left, y, left + width, y + step)
            is_chosen = index == completion.index
            if is_chosen:
                surface.box(box, colors.ACCENT_FILL)
            y += self._px(1)
            draw_code(surface, (left + pad, y), name, TOKEN_COLORS["name" if is_chosen else kind])
            x = left + width - pad - len(detail) * grid.letter
            draw_code(surface, (x, y), detail, colors.MUTED)
