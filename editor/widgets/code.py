"""`CodeView`: text to edit, with colours, line numbers and marked lines.

Dear PyGui's text field has one colour, so an invisible one lies over a drawlist that paints the
text. The field is as large as the text and the region around it scrolls, which keeps the two in
line. It does not tell where its caret is, so that is followed from clicks, keys and edits.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, TypeAlias

import dearpygui.dearpygui as dpg
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String

from .. import theme as colors
from ..model.formatting import showable
from ..theme import Color, faded
from ..thumbnails import Box
from .surface import Surface
from .toolkit import Toolkit, place

# A column, the text that starts there, and its colour.
Line: TypeAlias = list[tuple[int, str, Color]]

TAB = " " * 4
_TOKENS: dict[Any, Color] = {
    Comment.Preproc: colors.FUSED,
    Comment.PreprocFile: colors.GOOD,
    Comment: (125, 135, 155, 255),
    Keyword.Type: (94, 208, 222, 255),
    Keyword: (255, 143, 177, 255),
    Name.Builtin: colors.ACCENT,
    Name.Variable: colors.ACCENT,
    Number: colors.SELECTED,
    String: colors.GOOD,
    Operator: colors.MUTED,
    Punctuation: colors.MUTED,
}


def highlighted(text: str, language: str) -> Iterator[Line]:
    line: Line = []
    column = 0
    for kind, token in get_lexer_by_name(language, stripnl=False).get_tokens(text):
        color = next((color for parent, color in _TOKENS.items() if kind in parent), colors.TEXT)
        if token.startswith(("gl_", "kw_", "KW_")):
            color = colors.ACCENT
        for index, piece in enumerate(token.replace("\t", TAB).split("\n")):
            if index:
                yield line
                line, column = [], 0
            if piece.strip():
                line.append((column, piece, color))
            column += len(piece)


class CodeView:
    def __init__(self, toolkit: Toolkit, parent: int, *, readonly: bool = False) -> None:
        self.toolkit, self.text = toolkit, ""
        self.region = toolkit.region(parent, scrolls=True)
        dpg.configure_item(self.region, horizontal_scrollbar=True)
        dpg.bind_item_theme(self.region, toolkit.styles.well)
        self.surface = Surface(toolkit, self.region)
        self.entry = dpg.add_input_text(
            multiline=True,
            tab_input=True,
            readonly=readonly,
            no_horizontal_scroll=True,
            parent=self.region,
        )
        dpg.bind_item_theme(self.entry, toolkit.styles.unseen)
        dpg.bind_item_font(self.entry, toolkit.theme.mono)
        self._language, self._caret = "glsl", (0, 0)
        self._lines: list[Line] = []
        self._rest: Iterator[Line] = iter(())
        self._size = 1, 1
        # Scrolling takes effect only once the region knows the size of a new text.
        self._follow = 0

    @property
    def typing(self) -> bool:
        return bool(dpg.is_item_active(self.entry))

    def typed(self) -> str | None:
        """The text, if the user has just changed it."""
        text = dpg.get_value(self.entry)
        if text == self.text or not self.typing:
            # On Escape the field goes back to the text that it had when it was entered.
            if text != self.text:
                dpg.set_value(self.entry, self.text)
            return None
        pairs = enumerate(zip(text, self.text, strict=False))
        same = next((i for i, (a, b) in pairs if a != b), min(len(text), len(self.text)))
        before = text[: same + max(len(text) - len(self.text), 0)]
        self._caret, self._follow = (before.count("\n"), len(before.rpartition("\n")[2])), 2
        self._set(text)
        return str(text)

    def show(self, text: str, language: str = "glsl") -> None:
        """Show other text. While the user types, theirs stays."""
        text = showable(text)
        if (text, language) != (self.text, self._language) and not self.typing:
            self._language = language
            self._set(text)
            dpg.set_value(self.entry, text)

    def go_to(self, line: int) -> None:
        """Scroll to a line, counted from 1."""
        self._caret, self._follow = (line - 1, 0), 3

    def update(self, box: Box, marks: Mapping[int, tuple[str, Color]]) -> None:
        """Draw it, with a remark at the end of each marked line."""
        toolkit, surface, (count, longest) = self.toolkit, self.surface, self._size
        place(self.region, box)
        letters, step = toolkit.measure("m" * 1000, toolkit.theme.mono)
        letter, top = letters / 1000, toolkit.px(6)
        gutter = round(letter * (len(str(count)) + 3.5))
        room = box[2] - box[0] - toolkit.px(12), box[3] - box[1] - toolkit.px(12)
        width = max(gutter + (longest + 4) * letter, room[0])
        height = max(top + (count + 1) * step, room[1])
        self._track(step, top, room[1])
        if self._follow:
            self._follow -= 1
            self._reveal(gutter + self._caret[1] * letter, top + self._caret[0] * step, step, room)
        first = int(dpg.get_y_scroll(self.region) // step)
        if not surface.fresh(width, height, self.text, self._language, first, room, marks):
            return
        size = {"width": int(width - gutter), "height": int(height - top)}
        dpg.configure_item(self.entry, pos=(gutter, top), **size)
        last = min(first + int(room[1] // step) + 6, count)
        self._lines += islice(self._rest, max(last - len(self._lines), 0))
        for row in range(max(first - 4, 0), last):
            y, line = top + row * step, self._lines[row] if row < len(self._lines) else []
            remark, color = marks.get(row + 1, ("", colors.FAINT))
            if remark:
                surface.box((0, y, width, y + step), faded(color, 0.18))
                end = gutter + ((line[-1][0] + len(line[-1][1]) if line else 0) + 3) * letter
                if width - end > toolkit.px(40):
                    at = end, y + step / 2
                    surface.text(at, remark, color, toolkit.theme.small, width=width - end)
            number = str(row + 1)
            for column, text, tint in [(-2 - len(number), number, color), *line]:
                at = gutter + column * letter, y
                item = dpg.draw_text(at, text, color=tint, size=step, parent=surface.item)
                dpg.bind_item_font(item, toolkit.theme.mono)

    def _set(self, text: str) -> None:
        lines = text.replace("\t", TAB).split("\n")
        self.text, self._size = text, (len(lines), max(map(len, lines)))
        self._lines, self._rest = [], highlighted(text, self._language)

    def _track(self, step: float, top: float, room: float) -> None:
        input, (line, count) = self.toolkit.input, (self._caret[0], self._size[0])
        if not self.typing:
            return
        if input.down:
            self._caret = min(max(int((self.surface.pointer[1] - top) // step), 0), count - 1), 0
        moves = {"Up": -1, "Down": 1, "Shift+Up": -1, "Shift+Down": 1}
        for chord, move in (moves | {"Ctrl+Home": -count, "Ctrl+End": count}).items():
            if input.pressed(chord, repeating=True):
                self._caret, self._follow = (min(max(line + move, 0), count - 1), 0), 1

    def _reveal(self, x: float, y: float, step: float, room: tuple[float, float]) -> None:
        across, down = dpg.get_x_scroll(self.region), dpg.get_y_scroll(self.region)
        margin = min(2 * step, room[1] / 3)
        dpg.set_y_scroll(self.region, max(min(down, y - margin), y + step + margin - room[1], 0))
        dpg.set_x_scroll(self.region, max(min(across, x - room[0] / 2), x + step - room[0], 0))
