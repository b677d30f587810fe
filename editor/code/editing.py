"""Edits that know about code: indentation, comments and whole lines. Each is one step of undo."""

from . import motion
from .buffer import TAB_WIDTH, TextBuffer, TextPosition
from .motion import PAIRS, indentation

# The lines at the top of a text from which its way of indenting is judged.
_SAMPLE = 200


def indent_unit(buffer: TextBuffer) -> str:
    """One level, as the text has it: a tab, or two or four spaces."""
    sample = (line for line in buffer.lines[:_SAMPLE] if line.strip())
    indents = [indent for indent in map(indentation, sample) if indent]
    if 2 * sum(indent.startswith("\t") for indent in indents) > len(indents):
        return "\t"
    return "  " if "  " in indents else " " * TAB_WIDTH


def type_text(buffer: TextBuffer, text: str) -> None:
    """Undo takes back a word at a time. A bracket that starts a line goes under its partner."""
    line, column = buffer.selection[0]
    before = buffer.lines[line][:column]
    if text.isspace() and not before[-1:].isspace():
        buffer.select(buffer.anchor, buffer.caret)
    with buffer.step("typing"):
        buffer.insert(text)
        if text in PAIRS.values() and not before.strip():
            pair = motion.brackets_at(buffer, buffer.caret)
            if pair and pair[0].column == column and pair[1]:
                indent = indentation(buffer.lines[_statement_start(buffer, pair[1])])
                buffer.replace(TextPosition(line, 0), TextPosition(line, column), indent)


def _statement_start(buffer: TextBuffer, at: TextPosition) -> int:
    """The line of a position, or the earlier one on which a `)` just before it was opened."""
    before = buffer.lines[at.line][: at.column].rstrip(" \t{;")
    pair = before.endswith(")") and motion.brackets_at(buffer, TextPosition(at.line, len(before)))
    return pair[1].line if pair and pair[1] else at.line


def break_line(buffer: TextBuffer) -> None:
    """The new line keeps the indentation, and goes one level deeper after an opening bracket."""
    with buffer.step():
        buffer.insert("")
        line, column = caret = buffer.caret
        before, after = buffer.lines[line][:column], buffer.lines[line][column:]
        if not before.strip():
            buffer.replace(TextPosition(line, 0), TextPosition(line, 0), "\n")
            return
        code = [t for t in buffer.tokens(line) if t.column < column and t.kind != "comment"]
        closing = PAIRS.get(code[-1].text) if code else None
        indent = indentation(buffer.lines[_statement_start(buffer, caret)])
        head = f"\n{indent}{indent_unit(buffer) if closing else ''}"
        tail = f"\n{indent}" if closing and after.lstrip().startswith(closing) else ""
        start = TextPosition(line, len(before.rstrip()))
        buffer.replace(start, caret.after(indentation(after)), head + tail)
        buffer.move(start.after(head))


def erase(buffer: TextBuffer, forwards: bool, by_word: bool = False) -> None:
    """Delete the selection, or else a character, a word or a level of indentation."""
    start, end = buffer.selection
    if start == end:
        other = (motion.right if forwards else motion.left)(buffer, by_word)
        before = buffer.lines[start.line][: start.column]
        if not (forwards or by_word) and before and not before.strip(" "):
            width = len(indent_unit(buffer).expandtabs(TAB_WIDTH))
            other = TextPosition(start.line, (start.column - 1) // width * width)
        start, end = sorted((start, other))
    with buffer.step("erasing"):
        buffer.replace(start, end, "")


def tab(buffer: TextBuffer) -> None:
    """Indent the selected lines. With no selection, go on to the next tab stop."""
    unit = indent_unit(buffer)
    if buffer.anchor == buffer.caret:
        buffer.insert(unit[buffer.screen_column(buffer.caret) % len(unit) :], "typing")
    else:
        _prefix(buffer, {line: 0 for line in buffer.selected_lines if buffer.lines[line]}, unit)


def dedent(buffer: TextBuffer) -> None:
    width = len(indent_unit(buffer).expandtabs(TAB_WIDTH))
    with buffer.step():
        for line in buffer.selected_lines:
            spaces, tab, _ = indentation(buffer.lines[line])[:width].partition("\t")
            buffer.replace(TextPosition(line, 0), TextPosition(line, len(spaces + tab)), "")


def toggle_comment(buffer: TextBuffer) -> None:
    """Comment the selected lines out, or back in if all of them are comments."""
    sign, texts = buffer.language.line_comment, buffer.lines
    lines = [line for line in buffer.selected_lines if texts[line].strip()] or [buffer.caret.line]
    indents = {line: len(indentation(texts[line])) for line in lines}
    if not all(texts[line].startswith(sign, indents[line]) for line in lines):
        _prefix(buffer, dict.fromkeys(lines, min(indents.values())), f"{sign} ")
        return
    with buffer.step():
        for line, column in indents.items():
            end = column + len(sign) + texts[line].startswith(f"{sign} ", column)
            buffer.replace(TextPosition(line, column), TextPosition(line, end), "")


def _prefix(buffer: TextBuffer, columns: dict[int, int], text: str) -> None:
    """Insert text at a column of each line. A selection of whole lines stays one."""
    anchor, caret = buffer.anchor, buffer.caret
    with buffer.step():
        for at in map(TextPosition._make, columns.items()):
            buffer.replace(at, at, text)
        if anchor != caret:
            buffer.select(
                buffer.anchor if anchor.column else anchor, buffer.caret if caret.column else caret
            )


def move_lines(buffer: TextBuffer, direction: int) -> None:
    """Swap the selected lines with the one above (-1) or below (1)."""
    lines = buffer.selected_lines
    first, last = lines[0] + min(direction, 0), lines[-1] + max(direction, 0)
    if first < 0 or last >= len(buffer.lines):
        return
    block = buffer.lines[first : last + 1]
    moved = [TextPosition(at.line + direction, at.column) for at in (buffer.anchor, buffer.caret)]
    with buffer.step():
        rotated = "\n".join(block[-direction:] + block[:-direction])
        buffer.replace(TextPosition(first, 0), buffer.line_end(last), rotated)
        buffer.select(*moved)


def duplicate_lines(buffer: TextBuffer) -> None:
    lines = buffer.selected_lines
    start = TextPosition(lines[0], 0)
    buffer.replace(start, start, buffer.between(start, buffer.line_end(lines[-1])) + "\n")
