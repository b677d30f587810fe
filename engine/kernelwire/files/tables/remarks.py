"""Comments among the rows of a table, and notes below them."""

import csv
import re

from ..samples import Warn
from .cells import is_number, is_text
from .header import ROWS_SEARCHED, Header

# With its quotes in pairs, so that it cannot be the end of a cell of several lines.
_COMMENT = re.compile(r'^# [^"\n]*(?:"[^"\n]*"[^"\n]*)*$', re.MULTILINE)
_WORDS = re.compile(r"[^-+.\d].*[ :]")


def body_of(text: str, header: Header, warn: Warn) -> str:
    """The rows below the header, each on the line where it was."""
    body = "".join(text.split("\n", header.lines)[header.lines :])
    firsts = [row[0] for row in header.sample if not row[0].startswith("# ")]
    # Then text at the start of a line may be the label of a row.
    labelled = 2 * sum(map(is_number, firsts)) < len(firsts) or not firsts

    def uncommented(line: re.Match[str]) -> str:
        return line[0] if labelled and any(map(is_number, _cells(line[0], header))) else ""

    body = _COMMENT.sub(uncommented, body) if "# " in body else body
    lines = body.rsplit("\n", ROWS_SEARCHED)
    end = _end_of_rows(lines, header, labelled)
    for number, line in enumerate(lines[end:], header.lines + lines[0].count("\n") + end + 1):
        if not _is_blank(line, header) and not _is_bare(line, header):
            warn(f"row {number} was taken for a note, and not read: {line[:60]!r}.")
            break
    return "\n".join(lines[:end])


def _end_of_rows(lines: list[str], header: Header, labelled: bool) -> int:
    """Notes are lines of text with no separator, or words that a blank row sets apart."""
    end = len(lines)
    for at in range(len(lines) - 1, 0, -1):
        line = lines[at]
        if _is_blank(line, header):
            # Where a blank line follows every row, it sets nothing apart.
            if end == at + 1 or at < 2 or not _is_blank(lines[at - 2], header):
                end = at
        elif _is_bare(line, header):
            end = at if end == at + 1 else end
        else:
            first, *others = _cells(line, header)
            is_words = is_text(first) and (_WORDS.match(first) or header.separator == " ")
            is_row = labelled and any(others) and ": " not in first
            if not is_words or is_row or line.count('"') % 2:
                break
    return end


def _cells(line: str, header: Header) -> list[str]:
    return next(csv.reader([line[:1000]], delimiter=header.separator, skipinitialspace=True))


def _is_blank(line: str, header: Header) -> bool:
    return not line.replace(header.separator, "").strip()


def _is_bare(line: str, header: Header) -> bool:
    """Text that is one cell, below a table of several columns."""
    is_wide = len(header.names or header.sample[0]) > 1
    return is_wide and header.separator not in line and '"' not in line and is_text(line)
