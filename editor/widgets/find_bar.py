"""`FindBar`: the strip above the code with the fields and buttons of a `Search`."""

from collections.abc import Callable

from .. import colors
from ..code.buffer import START, TextBuffer, TextPosition
from ..code.editor import CodeEditor
from ..code.search import Search
from ..model.geometry import Box, Point
from .code_painter import SELECTION, cell_size, draw_caret, draw_code
from .surface import Surface

# At scale 1.
ROW, GAP, FIELD_WIDTH = 22, 4, 260


class FindBar:
    """`boxes` has the place of each field and button, by its label."""

    def __init__(self, surface: Surface) -> None:
        self._surface, self._px = surface, surface.toolkit.px
        self.boxes: dict[str, Box] = {}

    def height(self, search: Search) -> int:
        return self._px((1 + search.replaces) * (ROW + GAP) + GAP) if search.is_open else 0

    def state(self, editor: CodeEditor) -> object:
        """All that its drawing depends on, besides the text."""
        search = editor.search
        fields = [(one.version, one.anchor, one.caret) for one in _fields(search).values()]
        return self.height(search), search.field, search.match_case, search.whole_words, fields

    def click(self, editor: CodeEditor, mouse: Point, clicks: int) -> None:
        search = editor.search
        label = next((label for label, box in self.boxes.items() if box.holds(mouse)), "")
        actions: dict[str, Callable[[], object]] = {
            "Case": lambda: setattr(search, "match_case", not search.match_case),
            "Word": lambda: setattr(search, "whole_words", not search.whole_words),
            "↑": lambda: search.go(-1),
            "↓": lambda: search.go(1),
            "×": search.close,
            "Replace": editor.replace,
            "Replace all": lambda: editor.replace(everywhere=True),
        }
        if label in actions:
            actions[label]()
        elif field := _fields(search).get(label):
            search.focus(field)
            if clicks == 1:
                left, first, _ = self._view(field, self.boxes[label])
                column = first + round((mouse[0] - left) / cell_size(self._surface)[0])
                field.move(TextPosition(0, column))

    def paint(self, editor: CodeEditor, has_keys: bool) -> None:
        search, surface, px = editor.search, self._surface, self._px
        self.boxes = {}
        if not search.is_open:
            return
        surface.box((0, 0, surface.width, self.height(search)), colors.PANEL)
        lit = {"Case": search.match_case, "Word": search.whole_words}
        buttons = {"Case": 44, "Word": 44, "↑": ROW, "↓": ROW}, {"Replace": 62, "Replace all": 78}
        for row, (label, field) in enumerate(list(_fields(search).items())[: 1 + search.replaces]):
            top = px(GAP + row * (ROW + GAP))
            right: float = max(min(px(10 + FIELD_WIDTH), surface.width - px(260)), px(80))
            self.boxes[label] = Box(px(10), top, right, top + px(ROW))
            self._field(label, field, has_keys and field is search.field)
            for name, width in buttons[row].items():
                box = Box(right + px(GAP), top, right + px(GAP + width), top + px(ROW))
                self._button(name, box, lit.get(name, False))
                right = box.right
            if row == 0:
                color = colors.MUTED if search.matches else colors.ERROR
                at = right + px(10), top + px(ROW) / 2
                surface.text(at, search.summary, color, surface.toolkit.theme.small)
        right = surface.width - px(GAP)
        self._button("×", Box(right - px(ROW), px(GAP), right, px(GAP + ROW)), False)

    def _button(self, label: str, box: Box, is_lit: bool) -> None:
        self.boxes[label], surface = box, self._surface
        surface.box(box, colors.ACCENT_FILL if is_lit else colors.FIELD, round=4)
        surface.text(box.middle, label, font=surface.toolkit.theme.small, align="middle")

    def _view(self, field: TextBuffer, box: Box) -> tuple[float, int, int]:
        """The x at which a field's text starts, its first column in view, and how many fit."""
        columns = int((box.width - self._px(12)) // cell_size(self._surface)[0])
        return box.left + self._px(6), max(field.caret.column - columns, 0), columns

    def _field(self, label: str, field: TextBuffer, has_keys: bool) -> None:
        surface, box, (letter, step) = self._surface, self.boxes[label], cell_size(self._surface)
        surface.box(box, colors.WELL, colors.ACCENT if has_keys else colors.BORDER, round=4)
        (left, first, columns), y = self._view(field, box), box.middle[1] - step / 2

        def x(at: TextPosition) -> float:
            return left + min(max(at.column - first, 0), columns) * letter

        if has_keys:
            surface.box((x(field.selection[0]), y, x(field.selection[1]), y + step), SELECTION)
            draw_caret(surface, (x(field.caret), y))
        color = colors.TEXT if field.text else colors.FAINT
        draw_code(surface, (x(START), y), (field.text or label)[first : first + columns], color)


def _fields(search: Search) -> dict[str, TextBuffer]:
    return {"Find": search.query, "Replace with": search.replacement}
