"""`TextBuffer`: lines of text with a caret, a selection and undo.

Every change goes through `replace`, which records what it removed and inserted, so an edit and its
undo cost as much as the lines that they touch. The edits inside one `step` are undone together.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import NamedTuple

from .languages import GLSL, Language, Token, ends_in_comment, tokenize

TAB_WIDTH = 4


class TextPosition(NamedTuple):
    """A place between two characters. Both numbers count from 0, and a tab is one character."""

    line: int
    column: int

    def after(self, text: str) -> "TextPosition":
        """Where text that starts here ends."""
        if breaks := text.count("\n"):
            return TextPosition(self.line + breaks, len(text) - text.rindex("\n") - 1)
        return TextPosition(self.line, self.column + len(text))


START = TextPosition(0, 0)


class Edit(NamedTuple):
    start: TextPosition
    removed: str
    inserted: str


@dataclass
class UndoStep:
    """`before` and `after` are the anchor and the caret."""

    kind: str | None
    before: tuple[TextPosition, TextPosition]
    after: tuple[TextPosition, TextPosition]
    edits: list[Edit] = field(default_factory=list)


def with_newlines(text: str) -> str:
    """The text with the line ends of any system as \\n."""
    return re.sub("\r\n?", "\n", text)


class TextBuffer:
    """The selection runs from `anchor` to `caret`. `version` grows with every change of text."""

    def __init__(self, text: str = "", language: Language = GLSL) -> None:
        self.lines, self.language = with_newlines(text).split("\n"), language
        self.anchor = self.caret = START
        self.version = 0
        # The screen column to which moving up and down returns after a short line.
        self.goal: int | None = None
        self._undo: list[UndoStep] = []
        self._redo: list[UndoStep] = []
        self._open: UndoStep | None = None
        self._may_join = False
        self._text: str | None = None
        # Whether each line starts inside a block comment, as far down as has been asked.
        self._in_comment = [False]

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = "\n".join(self.lines)
        return self._text

    @property
    def end(self) -> TextPosition:
        return self.line_end(len(self.lines) - 1)

    @property
    def selection(self) -> tuple[TextPosition, TextPosition]:
        return min(self.anchor, self.caret), max(self.anchor, self.caret)

    @property
    def selected(self) -> str:
        return self.between(*self.selection)

    @property
    def selected_lines(self) -> range:
        """A selection that ends at the start of a line leaves that line out."""
        start, end = self.selection
        return range(start.line, end.line + (end.column > 0 or start.line == end.line))

    def line_end(self, line: int) -> TextPosition:
        return TextPosition(line, len(self.lines[line]))

    def between(self, start: TextPosition, end: TextPosition) -> str:
        lines = self.lines[start.line : end.line + 1]
        lines[-1] = lines[-1][: end.column]
        lines[0] = lines[0][start.column :]
        return "\n".join(lines)

    def clamped(self, at: TextPosition) -> TextPosition:
        if not 0 <= at.line < len(self.lines):
            return START if at.line < 0 else self.end
        return TextPosition(at.line, min(max(at.column, 0), len(self.lines[at.line])))

    def screen_column(self, at: TextPosition) -> int:
        return len(self.lines[at.line][: at.column].expandtabs(TAB_WIDTH))

    def nearest(self, line: int, screen_column: float) -> TextPosition:
        """The position that is drawn nearest to a place. Above and below lie the text's ends."""
        if not 0 <= line < len(self.lines):
            return self.clamped(TextPosition(line, 0))
        left = 0
        for column, letter in enumerate(self.lines[line]):
            right = left + (TAB_WIDTH - left % TAB_WIDTH if letter == "\t" else 1)
            if screen_column < (left + right) / 2:
                return TextPosition(line, column)
            left = right
        return self.line_end(line)

    def tokens(self, line: int) -> tuple[Token, ...]:
        states = self._in_comment
        for text in self.lines[len(states) - 1 : line]:
            states.append(ends_in_comment(text, self.language, states[-1]))
        return tokenize(self.lines[line], self.language, states[line])

    def select(self, anchor: TextPosition, caret: TextPosition) -> None:
        self.anchor, self.caret = self.clamped(anchor), self.clamped(caret)
        self.goal, self._may_join = None, False

    def move(self, to: TextPosition, extend: bool = False) -> None:
        self.select(self.anchor if extend else to, to)

    @contextmanager
    def step(self, kind: str | None = None) -> Iterator[None]:
        """One step of undo. It joins the last if that is of its `kind` and the caret has stayed."""
        if self._open:
            yield
            return
        joins = kind and self._may_join and self._undo[-1].kind == kind
        selection, version = (self.anchor, self.caret), self.version
        self._open = step = self._undo[-1] if joins else UndoStep(kind, selection, selection)
        try:
            yield
        finally:
            self._open = None
            if self.version != version:
                step.after, self._may_join = (self.anchor, self.caret), True
                self._redo.clear()
                if not joins:
                    self._undo.append(step)

    def replace(self, start: TextPosition, end: TextPosition, text: str) -> None:
        """The caret and the anchor stay with the text that they were at."""
        edit = Edit(start, self.between(start, end), text)
        if edit.removed == text:
            return
        with self.step():
            assert self._open
            self._open.edits.append(edit)
            self._splice(start, end, text)
            new_end = start.after(text)
            self.select(*(_carried(at, start, end, new_end) for at in (self.anchor, self.caret)))

    def insert(self, text: str, kind: str | None = None) -> None:
        """Put text in place of the selection, with the caret after it."""
        (start, end), text = self.selection, with_newlines(text)
        with self.step(kind):
            self.replace(start, end, text)
            self.move(start.after(text))

    def load(self, text: str) -> None:
        """Take a text that was changed elsewhere, as one edit of the part that differs."""
        old, new = self.text, with_newlines(text)
        head = _same_start(old, new)
        tail = _same_start(old[head:][::-1], new[head:][::-1])
        start, end = START.after(old[:head]), START.after(old[: len(old) - tail])
        self.replace(start, end, new[head : len(new) - tail])

    def undo(self) -> None:
        if self._undo:
            self._redo.append(step := self._undo.pop())
            for start, removed, inserted in reversed(step.edits):
                self._splice(start, start.after(inserted), removed)
            self.select(*step.before)

    def redo(self) -> None:
        if self._redo:
            self._undo.append(step := self._redo.pop())
            for start, removed, inserted in step.edits:
                self._splice(start, start.after(removed), inserted)
            self.select(*step.after)

    def _splice(self, start: TextPosition, end: TextPosition, text: str) -> None:
        joined = self.lines[start.line][: start.column] + text + self.lines[end.line][end.column :]
        self.lines[start.line : end.line + 1] = joined.split("\n")
        del self._in_comment[start.line + 1 :]
        self._text = None
        self.version += 1


def _same_start(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071 (These are texts, not paths.)


def _carried(
    at: TextPosition, start: TextPosition, old_end: TextPosition, new_end: TextPosition
) -> TextPosition:
    """Where a position is after the text from `start` to `old_end` has been replaced."""
    if at < old_end:
        return at if at <= start else min(at, new_end)
    if at.line == old_end.line:
        return TextPosition(new_end.line, new_end.column + at.column - old_end.column)
    return TextPosition(at.line + new_end.line - old_end.line, at.column)
