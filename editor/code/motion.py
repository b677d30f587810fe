"""Places in a text: the next character, word or line, and the matching bracket."""

import re

from .buffer import TextBuffer, TextPosition

PAIRS = {"(": ")", "[": "]", "{": "}"}
_PARTNERS = PAIRS | {closing: opening for opening, closing in PAIRS.items()}
# A bracket with no partner must not cost a pass over a long file at each move of the caret.
BRACKET_REACH = 1000
_RUN = re.compile(r"\s*(\w+|[^\w\s]+|$)")


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def left(buffer: TextBuffer, by_word: bool = False) -> TextPosition:
    line, column = buffer.caret
    if column == 0:
        return buffer.line_end(line - 1) if line else buffer.caret
    return TextPosition(line, column - (_run(buffer.lines[line][:column][::-1]) if by_word else 1))


def right(buffer: TextBuffer, by_word: bool = False) -> TextPosition:
    line, column = buffer.caret
    if column == len(buffer.lines[line]):
        return buffer.clamped(TextPosition(line + 1, 0))
    return TextPosition(line, column + (_run(buffer.lines[line][column:]) if by_word else 1))


def _run(text: str) -> int:
    """The length of the first word or run of signs, with the space before it."""
    return next(_RUN.finditer(text)).end()


def home(buffer: TextBuffer) -> TextPosition:
    """The start of the line's text, or from there the start of the line."""
    line, column = buffer.caret
    indent = len(indentation(buffer.lines[line]))
    return TextPosition(line, 0 if column == indent else indent)


def move_vertically(buffer: TextBuffer, lines: int, extend: bool) -> None:
    goal = buffer.screen_column(buffer.caret) if buffer.goal is None else buffer.goal
    buffer.move(buffer.nearest(buffer.caret.line + lines, goal), extend)
    buffer.goal = goal


def word_at(buffer: TextBuffer, at: TextPosition) -> tuple[TextPosition, TextPosition]:
    """The word that touches a position, or else the sign or the spaces after it."""
    for pattern, slack in ((r"\w+", 1), (r"\s+|.", 0)):
        for match in re.finditer(pattern, buffer.lines[at.line]):
            if match.start() <= at.column < match.end() + slack:
                return TextPosition(at.line, match.start()), TextPosition(at.line, match.end())
    return at, at


def line_at(buffer: TextBuffer, at: TextPosition) -> tuple[TextPosition, TextPosition]:
    """The line of a position, with its line end."""
    return TextPosition(at.line, 0), buffer.clamped(TextPosition(at.line + 1, 0))


def brackets_at(
    buffer: TextBuffer, at: TextPosition
) -> tuple[TextPosition, TextPosition | None] | None:
    """The bracket just before or else after a position, and its partner if it has one.

    Those in comments and strings do not count.
    """
    own = {c: text for c, text, kind in buffer.tokens(at.line) if kind == "operator"}
    for column in (at.column - 1, at.column):
        if own.get(column) in _PARTNERS:
            bracket = TextPosition(at.line, column)
            return bracket, _partner(buffer, bracket, own[column])
    return None


def _partner(buffer: TextBuffer, at: TextPosition, bracket: str) -> TextPosition | None:
    partner, depth, step = _PARTNERS[bracket], 0, 1 if bracket in PAIRS else -1
    stop = min(max(at.line + step * BRACKET_REACH, -1), len(buffer.lines))
    for line in range(at.line, stop, step):
        if bracket not in buffer.lines[line] and partner not in buffer.lines[line]:
            continue
        for column, text, kind in buffer.tokens(line)[::step]:
            if kind == "operator" and (line != at.line or (column - at.column) * step >= 0):
                depth += (text == bracket) - (text == partner)
                if depth == 0:
                    return TextPosition(line, column)
    return None
