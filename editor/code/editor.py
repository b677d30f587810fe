"""`CodeEditor`: what each key and each click does to one text.

Keys go to the list of completions while that is open, then to a field of the search, and otherwise
to the text. A window only hands over keys and positions, and draws what it finds here.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from . import editing, motion
from .buffer import START, TextBuffer, TextPosition
from .completion import Completion, complete
from .languages import GLSL, Language
from .search import Search

Keymap: TypeAlias = dict[str, Callable[[], object]]

# Letters of a word after which completions are offered unasked.
COMPLETES_AFTER = 2
# For the shortcut sheet: the keys that not every text field has.
SHORTCUTS = {
    "Indent": "Tab",
    "Unindent": "Shift+Tab",
    "Comment": "Ctrl+/ or Ctrl+K",
    "Complete": "Ctrl+Space",
    "Find": "Ctrl+F",
    "Replace": "Ctrl+H",
    "Next match": "F3",
    "Matching bracket": "Ctrl+M",
    "Move lines": "Alt+Up, Alt+Down",
    "Duplicate lines": "Ctrl+D",
}


@dataclass
class Clipboard:
    """`line` is the last text that was copied with no selection, which is pasted as a line."""

    read: Callable[[], str]
    write: Callable[[str], None]
    line: str | None = None


class CodeEditor:
    """`related` gives other texts whose names complete here, such as the included files.

    `top` and `left` are the first line and column in view, and `page` is how many lines fit.
    """

    def __init__(self, text: str, clipboard: Clipboard, language: Language = GLSL) -> None:
        self.buffer, self._clipboard = TextBuffer(text, language), clipboard
        self.search = Search(self.buffer)
        self.completion: Completion | None = None
        self.related: Callable[[], Iterable[str]] = tuple
        self.readonly = False
        self.top, self.left, self.page = 0, 0, 20
        self._grabbed, self._clicks = (START, START), 1

    def type(self, text: str) -> None:
        if field := self.search.field:
            field.insert(text, "typing")
            self._follow_query()
        elif not self.readonly:
            editing.type_text(self.buffer, text)
            self._complete(1 if self.completion else COMPLETES_AFTER)

    def press(self, chord: str) -> bool:
        """Do what a chord such as "Ctrl+Shift+Left" asks for. False if it means nothing here."""
        field, query, completion = self.search.field, self.search.query.version, self.completion
        if completion and (action := self._completion_keys(completion).get(chord)):
            action()
            return True
        keys = self._moving_keys(field or self.buffer) | self._search_keys()
        if field or not self.readonly:
            keys |= self._editing_keys(field or self.buffer)
            keys |= self._field_keys(field) if field else self._code_keys()
        if chord not in keys:
            return False
        self.completion = None
        keys[chord]()
        if completion and chord == "Backspace":
            self._complete(1)
        if field and self.search.query.version != query:
            self._follow_query()
        return True

    def click(self, at: TextPosition, clicks: int = 1, extend: bool = False) -> None:
        """One click places the caret, two select a word and three a line."""
        self.completion = self.search.field = None
        self._clicks = clicks
        self._grabbed = (self.buffer.anchor, self.buffer.anchor) if extend else self._unit(at)
        self.drag(at)

    def drag(self, to: TextPosition) -> None:
        """Select from the click to here, by the characters, words or lines that it selected."""
        (first, last), (start, end) = self._grabbed, self._unit(to)
        self.buffer.select(*((last, start) if start < first else (first, max(end, last))))

    def go_to(self, line: int) -> None:
        """Put the caret at the start of a line's text. Lines count from 1, as in messages."""
        index = min(max(line, 1), len(self.buffer.lines)) - 1
        self.click(TextPosition(index, len(motion.indentation(self.buffer.lines[index]))))

    def accept(self, completion: Completion) -> None:
        self.buffer.replace(completion.start, self.buffer.caret, completion.chosen)
        self.completion = None

    def scroll(self, lines: int) -> None:
        self.top = max(min(self.top + lines, len(self.buffer.lines) - self.page + 1), 0)

    def reveal(self, columns: int) -> None:
        """Scroll the caret into a view of so many columns: to the middle, if it was far away."""
        line, column = self.buffer.caret.line, self.buffer.screen_column(self.buffer.caret)
        margin = min(2, (self.page - 1) // 2)
        top = max(min(self.top, line - margin), line + margin + 1 - self.page)
        self.scroll((line - self.page // 2 if abs(top - self.top) > self.page else top) - self.top)
        if not self.left < column < self.left + columns - 1:
            self.left = 0 if column < columns - 1 else column - columns * 2 // 3

    def _unit(self, at: TextPosition) -> tuple[TextPosition, TextPosition]:
        if self._clicks == 1:
            return at, at
        return (motion.word_at if self._clicks == 2 else motion.line_at)(self.buffer, at)

    def _complete(self, least: int) -> None:
        self.completion = complete(self.buffer, self.related(), least)

    def _follow_query(self) -> None:
        if self.search.field is self.search.query:
            self.search.go(0)

    def _moving_keys(self, buffer: TextBuffer) -> Keymap:
        def keys(extend: bool) -> Keymap:
            def go(to: TextPosition) -> None:
                buffer.move(to, extend)

            def turn_page(lines: int) -> None:
                self.scroll(lines)
                motion.move_vertically(buffer, lines, extend)

            start, end = buffer.selection
            collapses = start != end and not extend
            return {
                "Left": lambda: go(start if collapses else motion.left(buffer)),
                "Right": lambda: go(end if collapses else motion.right(buffer)),
                "Ctrl+Left": lambda: go(motion.left(buffer, by_word=True)),
                "Ctrl+Right": lambda: go(motion.right(buffer, by_word=True)),
                "Up": lambda: motion.move_vertically(buffer, -1, extend),
                "Down": lambda: motion.move_vertically(buffer, 1, extend),
                "PageUp": lambda: turn_page(-self.page),
                "PageDown": lambda: turn_page(self.page),
                "Home": lambda: go(motion.home(buffer)),
                "End": lambda: go(buffer.line_end(buffer.caret.line)),
                "Ctrl+Home": lambda: go(START),
                "Ctrl+End": lambda: go(buffer.end),
            }

        shifted = {re.sub(r"\w+$", r"Shift+\g<0>", chord): go for chord, go in keys(True).items()}
        return {
            **keys(False),
            **shifted,
            **dict.fromkeys(("Ctrl+C", "Ctrl+Insert"), lambda: self._copy(buffer)),
            "Ctrl+A": lambda: buffer.select(START, buffer.end),
            "Ctrl+M": self._go_to_partner,
        }

    def _editing_keys(self, buffer: TextBuffer) -> Keymap:
        return {
            **dict.fromkeys(("Backspace", "Shift+Backspace"), lambda: editing.erase(buffer, False)),
            "Delete": lambda: editing.erase(buffer, True),
            "Ctrl+Backspace": lambda: editing.erase(buffer, False, by_word=True),
            "Ctrl+Delete": lambda: editing.erase(buffer, True, by_word=True),
            **dict.fromkeys(
                ("Ctrl+X", "Shift+Delete"), lambda: buffer.replace(*self._copy(buffer), "")
            ),
            **dict.fromkeys(("Ctrl+V", "Shift+Insert"), lambda: self._paste(buffer)),
            "Ctrl+Z": buffer.undo,
            **dict.fromkeys(("Ctrl+Shift+Z", "Ctrl+Y"), buffer.redo),
        }

    def _code_keys(self) -> Keymap:
        buffer = self.buffer
        return {
            **dict.fromkeys(("Enter", "Shift+Enter"), lambda: editing.break_line(buffer)),
            "Tab": lambda: editing.tab(buffer),
            "Shift+Tab": lambda: editing.dedent(buffer),
            # Many layouts have no key for a slash alone.
            **dict.fromkeys(("Ctrl+Slash", "Ctrl+K"), lambda: editing.toggle_comment(buffer)),
            "Alt+Up": lambda: editing.move_lines(buffer, -1),
            "Alt+Down": lambda: editing.move_lines(buffer, 1),
            "Ctrl+D": lambda: editing.duplicate_lines(buffer),
            "Ctrl+Space": lambda: self._complete(0),
        }

    def _search_keys(self) -> Keymap:
        search = self.search
        return {
            "Ctrl+F": lambda: search.open(replaces=False),
            "Ctrl+H": lambda: search.open(replaces=not self.readonly),
            "F3": lambda: search.go(1),
            "Shift+F3": lambda: search.go(-1),
            **({"Escape": search.close} if search.is_open else {}),
        }

    def _field_keys(self, field: TextBuffer) -> Keymap:
        search = self.search
        keys: Keymap = {"Enter": lambda: search.go(1), "Shift+Enter": lambda: search.go(-1)}
        if search.replaces:
            other = search.replacement if field is search.query else search.query
            keys |= dict.fromkeys(("Tab", "Shift+Tab"), lambda: search.focus(other))
            keys["Ctrl+Enter"] = lambda: self.replace(everywhere=True)
            if field is search.replacement:
                keys["Enter"] = self.replace
        return keys

    def replace(self, everywhere: bool = False) -> None:
        """After replacing everywhere the text has the keys, so that undo takes that back."""
        if self.readonly:
            return
        if everywhere:
            self.search.replace_all()
            self.search.field = None
        else:
            self.search.replace()

    def _completion_keys(self, completion: Completion) -> Keymap:
        # After a word that is whole already, Enter means a new line.
        accepting = ["Tab"] if completion.chosen == completion.typed else ["Tab", "Enter"]
        return {
            **dict.fromkeys(accepting, lambda: self.accept(completion)),
            "Up": lambda: completion.step(-1),
            "Down": lambda: completion.step(1),
            "Escape": lambda: setattr(self, "completion", None),
        }

    def _go_to_partner(self) -> None:
        if (pair := motion.brackets_at(self.buffer, self.buffer.caret)) and pair[1]:
            self.buffer.move(TextPosition(pair[1].line, pair[1].column + 1))

    def _copy(self, buffer: TextBuffer) -> tuple[TextPosition, TextPosition]:
        """Copy the selection, or else the caret's line, and give the ends of what was copied."""
        selected = buffer.selected
        self._clipboard.line = None if selected else buffer.lines[buffer.caret.line] + "\n"
        self._clipboard.write(self._clipboard.line or selected)
        return buffer.selection if selected else motion.line_at(buffer, buffer.caret)

    def _paste(self, buffer: TextBuffer) -> None:
        if not (text := self._clipboard.read()):
            return
        if buffer is not self.buffer:
            buffer.insert(text.splitlines()[0])
        elif text == self._clipboard.line and buffer.anchor == buffer.caret:
            start = TextPosition(buffer.caret.line, 0)
            buffer.replace(start, start, text)
        else:
            buffer.insert(text)
