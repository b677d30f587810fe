"""The rows of data in a text file, with a warning for any that are left out or filled in."""

import csv
import re
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

from ...errors import FileError
from ..samples import Warn
from .cells import has_number, is_blank, is_comment, is_number, is_text
from .layout import Dialect, Row, find_header, find_separator, rows

LINES_SEARCHED = 300
MAX_BYTES = 2**30
_WORDS = re.compile(r"[^-+.\d].*[ :]")


@dataclass(frozen=True)
class Sheet:
    """Rows that all have `width` cells. `names` is empty in a table with no header."""

    separator: str
    names: tuple[str, ...]
    width: int
    rows: list[Row]


def read_sheet(stream: TextIO, wanted: list[str], dialect: Dialect, warn: Warn) -> Sheet:
    # By default a long text is an error, even in a column that nobody wants.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    first = dialect.header if type(dialect.header) is int else 1
    lines = list(islice(stream, first - 1, first - 1 + LINES_SEARCHED))
    if "\0" in "".join(lines[:2])[:8]:
        raise FileError("it is not UTF-8 text. Save it as CSV UTF-8.")
    separator = dialect.separator or find_separator(lines, wanted, dialect, warn)
    # The blank line that is added ends up in a cell only if a quote was left open.
    *body, (line, unclosed) = rows(chain(lines, stream, ["\n"]), separator, first)
    if unclosed:
        raise FileError(f"row {line} opens a quote that is never closed.")
    top = [row for row in body[:LINES_SEARCHED] if not is_blank(row[1])]
    if not top:
        raise FileError("it has no rows." if first == 1 else f"it has no row {first}.")
    header, start = find_header(top, lines, wanted, dialect.header)

    def tell(some: list[Row], what: str) -> None:
        for line, cells in some[:1]:
            more = f" So it is with {len(some) - 1:,} more." if len(some) > 1 else ""
            warn(f"row {line} {what}: {separator.join(cells)[:60]!r}.{more}")

    plain = [row for row in top if row != header and not is_comment(row[1])]
    split, below = header[0] if header else start, [row[1] for row in plain if row[0] >= start]
    width = len(header[1]) if header else max(map(len, below[:1]), default=1)
    titles = [r for r in plain if r[0] < split and (has_number(r[1]) or any(r[1][1:]) or width < 2)]
    tell(titles if dialect.header is None else [], "was taken for a title (see header)")
    tell([row for row in plain if split < row[0] < start], "was taken for units, and not read")
    # Then a row may start with any text, even a comment sign.
    labelled = 2 * sum(is_number(cells[0]) for cells in below) < len(below) or not below
    body = [row for row in body if row[0] >= start]
    body = [row for row in body if not is_comment(row[1]) or (labelled and has_number(row[1]))]
    end = _end_of_data(body, width, labelled)
    width = width if header else max((_filled(cells) for _, cells in body[:end]), default=1)
    tell([row for row in body[end:] if not is_blank(row[1])], "was taken for a note, and not read")
    data: list[Row] = []
    blanks, short = [], []
    for row in islice(body, end):
        line, cells = row
        # In one column, "" is a gap.
        if is_blank(cells) and (width > 1 or cells != ("",)):
            blanks += [row] if data and (width == 1 or len(cells) >= width) else []
        elif len(cells) > width and _filled(cells) > width:
            raise FileError(
                f"row {line} has {len(cells)} cells, and the table {width} columns: "
                f"{separator.join(cells)[:60]!r}. Put quotes around a cell that holds "
                f"{separator!r}, or set separator or header."
            )
        else:
            short += [row] if len(cells) < width else []
            data.append((line, cells + ("",) * (width - len(cells))))
    tell(blanks, "is blank, and was not read as gaps")
    tell(short, f"has fewer than {width} cells, and was filled up with gaps")
    return Sheet(separator, header[1] if header else (), width, data)


def _filled(cells: tuple[str, ...]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _end_of_data(body: list[Row], width: int, labelled: bool) -> int:
    """Notes follow: lines of text with no separator, or words that a blank row sets apart."""
    end = len(body)
    for at in reversed(range(end)):
        first, *others = body[at][1] or (" ",)
        if is_blank(body[at][1]) and (width > 1 or first or others):
            # Where a blank line follows every row, it sets nothing apart.
            end = at if end == at + 1 or at < 2 or not is_blank(body[at - 2][1]) else end
        elif width > 1 and not others and is_text(first):
            end = at if end == at + 1 else end
        elif not _WORDS.match(first.strip()) or (labelled and any(others) and ": " not in first):
            break
    return end
