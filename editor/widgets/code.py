"""`CodeView`: a `CodeEditor` in the window. It hands over the keys and the mouse, and scrolls."""

import time
from collections.abc import Callable, Hashable
from functools import partial
from typing import Literal, TypeAlias

import dearpygui.dearpygui as dpg

from ..code.buffer import TextPosition
from ..code.editor import Clipboard, CodeEditor
from ..code.languages import GLSL, Language
from ..desktop import clipboard
from ..desktop.keyboard import Keystroke
from ..engine import LruCache
from ..model.formatting import showable
from ..model.geometry import Box, Point
from .code_grid import CodeGrid
from .code_overlay import COUNT_COLUMNS, Overlay
from .code_painter import CodePainter, Marks
from .find_bar import FindBar
from .surface import Surface
from .toolkit import Toolkit, place

# The parts of a line, from left to right.
LinePart: TypeAlias = Literal["count", "number", "text", "end"]

# Seconds: between the clicks of a double click, and for which the caret shows and then hides.
DOUBLE_CLICK, BLINK = 0.4, 0.6
WHEEL_LINES, WHEEL_COLUMNS = 3, 8
# How many texts keep their caret and their undo while others are shown.
_KEPT_TEXTS = 64


class CodeView:
    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region = toolkit, toolkit.region(parent)
        # Otherwise Tab would also go to the window's next text field.
        dpg.configure_item(self.region, flattened_navigation=False)
        dpg.bind_item_theme(self.region, toolkit.styles.well)
        self.surface = Surface(toolkit, self.region)
        self.painter, self.find_bar = CodePainter(self.surface), FindBar(self.surface)
        self._clipboard = Clipboard(clipboard.read, lambda text: clipboard.write(showable(text)))
        self.editor = CodeEditor("", self._clipboard)
        self._editors: LruCache[Hashable, CodeEditor] = LruCache(_KEPT_TEXTS)
        # The text as it was last given or taken, and the buffer's version then.
        self._known: str | None = None
        self._version = 0
        self._drag: Callable[[CodeGrid, Point], None] | None = None
        self._clicks, self._clicked_at, self._clicked_on = 0, 0.0, (0.0, 0.0)
        self._follows, self._wheeled = False, 0.0
        self._touched = time.monotonic()

    @property
    def text(self) -> str:
        return self.editor.buffer.text

    @property
    def typing(self) -> bool:
        """Whether it has the keys."""
        return self.toolkit.input.reader == self._take

    def take_keys(self) -> None:
        self.toolkit.input.reader, self._touched = self._take, time.monotonic()

    def release_keys(self) -> None:
        if self.typing:
            self.toolkit.input.reader = self.editor.completion = None

    def typed(self) -> str | None:
        """The text, if the user has changed it since the last call."""
        if self._version == self.editor.buffer.version:
            return None
        self._known, self._version = self.text, self.editor.buffer.version
        return self.text

    def show(
        self, key: Hashable, text: str, language: Language = GLSL, *, readonly: bool = False
    ) -> None:
        """Show the text that `key` names. Each has its own caret, scrolling and undo."""
        editor = self._editors.get(key)
        if editor is None or editor.buffer.language is not language:
            editor = self._editors.put(key, CodeEditor(text, self._clipboard, language))
        if editor is not self.editor or text != self._known:
            editor.buffer.load(text)
            editor.completion = self._drag = None
            self.editor, self._known, self._version = editor, text, editor.buffer.version
        editor.readonly = readonly

    def rename(self, old: Hashable, new: Hashable) -> None:
        """Keep the caret and the undo of a text that has moved."""
        if editor := self._editors.get(old):
            self._editors.discard(old)
            self._editors.put(new, editor)

    def go_to(self, line: int) -> None:
        """Put the caret on a line, counted from 1, and scroll to it."""
        self.editor.go_to(line)
        self._follows = True

    @property
    def pointed(self) -> tuple[LinePart, TextPosition] | None:
        """What the mouse is over, if that is a line."""
        mouse = self.surface.mouse
        if mouse is None:
            return None
        grid, (x, y) = self.painter.grid, mouse
        if not grid.top <= y < grid.y(grid.lines.stop) or x > grid.width - grid.bar_width:
            return None
        at = grid.position(mouse)
        if x < grid.gutter - grid.letter / 2:
            return "count" if x < grid.margin * grid.letter else "number", at
        return "text" if x < grid.corner(self.editor.buffer.line_end(at.line))[0] else "end", at

    def update(self, box: Box, marks: Marks, overlay: Overlay | None = None) -> None:
        """Draw it, with a remark at the end of each marked line.

        With an `overlay`, clicks in the gutter are left to the debugger.
        """
        place(self.region, box)
        editor, size = self.editor, (box.width, box.height)
        margin = COUNT_COLUMNS if overlay else 0
        grid = self.painter.lay_out(editor, size, self.find_bar.height(editor.search), margin)
        editor.page = grid.rows
        self._follow_mouse(grid)
        if self._follows:
            self._follows = False
            editor.reveal(grid.columns)
        editor.scroll(0)
        if not self.typing:
            editor.completion = None
        buffer, completion = editor.buffer, editor.completion
        shown = editor, buffer.version, buffer.anchor, buffer.caret, editor.top, editor.left, marks
        listed = completion and (completion.typed, completion.index)
        searched = self.find_bar.state(editor)
        if self.surface.fresh(*size, shown, overlay, listed, self.typing, searched):
            self.painter.paint(marks, overlay, self.typing)
            self.find_bar.paint(editor, self.typing)
        self.painter.blink((time.monotonic() - self._touched) % (2 * BLINK) < BLINK)

    def _take(self, stroke: Keystroke) -> bool:
        if stroke.text:
            self.editor.type(stroke.text)
        elif not self.editor.press(stroke.chord):
            if stroke.chord != "Escape":
                return False
            self.release_keys()
            return True
        self._follows, self._touched = True, time.monotonic()
        return True

    def _follow_mouse(self, grid: CodeGrid) -> None:
        input, editor, mouse = self.toolkit.input, self.editor, self.surface.mouse
        if mouse and input.wheel:
            sideways = "Shift" in input.modifiers
            # A touchpad turns the wheel by fractions of a line.
            self._wheeled -= input.wheel * (WHEEL_COLUMNS if sideways else WHEEL_LINES)
            steps, editor.completion = int(self._wheeled), None
            self._wheeled -= steps
            if sideways:
                editor.left = max(min(editor.left + steps, grid.widest - grid.columns), 0)
            else:
                editor.scroll(steps)
        if mouse and input.any_clicked:
            self.take_keys()
        if mouse and input.clicked:
            self._click(grid, mouse)
        elif not input.down:
            self._drag = None
        elif self._drag:
            self._drag(grid, self.surface.pointer)

    def _click(self, grid: CodeGrid, mouse: Point) -> None:
        editor, now = self.editor, time.monotonic()
        is_near = (
            max(abs(a - b) for a, b in zip(mouse, self._clicked_on, strict=True)) < grid.letter
        )
        again = is_near and now - self._clicked_at < DOUBLE_CLICK
        self._clicks = self._clicks % 3 + 1 if again else 1
        self._clicked_at, self._clicked_on, self._drag = now, mouse, None
        for index, box in self.painter.candidates.items():
            if editor.completion and box.holds(mouse):
                editor.completion.index = index
                editor.accept(editor.completion)
                return
        if mouse[1] < self.find_bar.height(editor.search):
            self.find_bar.click(editor, mouse, self._clicks)
            self._follows = True
            return
        for bar in grid.scrollbars():
            if bar.track.holds(mouse):
                grip = bar.grip(mouse)
                self._drag = partial(self._drag_scrollbar, bar.axis, grip)
                self._drag(grid, mouse)
                return
        if grid.margin and mouse[0] < grid.gutter - grid.letter / 2:
            return
        # A click among the line numbers selects lines.
        clicks = 3 if mouse[0] < grid.gutter - grid.letter else self._clicks
        editor.click(grid.position(mouse), clicks, "Shift" in self.toolkit.input.modifiers)
        self._drag = self._drag_selection

    def _drag_scrollbar(self, axis: int, grip: float, grid: CodeGrid, mouse: Point) -> None:
        for bar in grid.scrollbars():
            if bar.axis == axis:
                setattr(self.editor, ("left", "top")[axis], bar.first_at(mouse[axis] - grip))

    def _drag_selection(self, grid: CodeGrid, mouse: Point) -> None:
        """Past an edge it scrolls, the faster the further out the mouse is."""
        editor, (x, y) = self.editor, mouse
        editor.scroll(int((y - min(max(y, grid.top), grid.height)) / grid.step))
        across = int((x - min(max(x, grid.gutter), grid.width)) / grid.letter / 2)
        editor.left = max(min(editor.left + across, grid.widest - grid.columns), 0)
        editor.drag(grid.position((x, min(max(y, grid.top), grid.height))))
