"""Finding the header row of a table, and with it the separator."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from typing import TypeAlias

from ...errors import FileError, suggest
from .cells import is_number, is_text

# In the order that settles a tie: in a table of one column, a comma is a decimal mark.
SEPARATORS = "\t;,"
ROWS_SEARCHED = 200

# Rows with the numbers of the lines that end them.
Numbered: TypeAlias = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Header:
    separator: str
    names: list[str]
    """One for each column, and empty in a table that has no header."""
    lines: int
    """How many lines come before the first row of data."""
    sample: list[list[str]]
    """The first rows of data."""


def rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that pandas does not skip as blank, with the number of the line that ends it."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = io.StringIO(text)
    seen = 0
    for row in reader:
        raw = "".join(islice(lines, reader.line_num - seen))
        seen = reader.line_num
        if separator in raw or raw.strip():
            yield seen, row


def plain_name(name: str) -> str:
    """A name without stray spaces, a comment sign, or the quote that marks it as text."""
    return " ".join(re.sub(r"^(#(?=.)|'+)", "", name.strip()).split())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", plain_name(name)).casefold()


def position(names: list[str], wanted: str) -> int:
    """Where the column `wanted` is: spelled exactly so, or else in any case and spacing."""
    found = [at for at, name in enumerate(names) if name == wanted]
    found = found or [at for at, name in enumerate(names) if _folded(name) == _folded(wanted)]
    if not found:
        known = [name for name in map(plain_name, names) if name]
        if any("\ufffd" in name for name in known) and not wanted.isascii():
            raise FileError(f"its header is not UTF-8, so {wanted!r} is not there. Save as UTF-8.")
        raise FileError(f"it has no column {wanted!r}. {suggest(wanted, known)}")
    if len(found) > 1:
        raise FileError(f"columns {found[0] + 1} and {found[1] + 1} are both called {wanted!r}.")
    return found[0]


def find(text: str, wanted: list[str]) -> Header:
    """The row that names the wanted columns; failing that, the names above the first numbers."""
    readings = {separator: first_rows(text, separator) for separator in SEPARATORS}
    usual = max(SEPARATORS, key=lambda each: _agreement(each, readings[each]))
    if not _agreement(usual, readings[usual]) and (spaced := _spaced(text)):
        usual, readings[" "] = " ", spaced
    targets = set(map(_folded, wanted))
    named = {
        (separator, at): _names_in(row)
        for separator, found in readings.items()
        for at, (_, row) in enumerate(found)
        if targets and targets <= set(map(_folded, row))
    }
    if not named:
        return _above_numbers(usual, readings[usual])
    # A title may repeat a column's name. It has fewer names beside it, or the header right below.
    separator, at = max(named, key=lambda each: (named[each], (each[0], each[1] + 1) not in named))
    return _header(separator, readings[separator], at)


def first_rows(text: str, separator: str) -> Numbered:
    # Enough for the rows searched, without copying a large file.
    top, found = text[: text.find("\n", 2**20) + 1 or None], []
    # With the wrong separator, a quote may open a cell that never ends.
    with suppress(csv.Error):
        for line, row in islice(rows(top, separator), ROWS_SEARCHED):
            if any(map(str.strip, row)):
                found.append((line, row))
    return found


def _spaced(text: str) -> Numbered:
    """The rows of a table of numbers with spaces between, as `numpy.savetxt` writes it."""
    found = [(line, list(filter(None, row))) for line, row in first_rows(text, " ")]
    numeric = [row for _, row in found if not _names_in(row)]
    if min(map(len, numeric), default=0) < 2 or set(SEPARATORS) & set("".join(chain(*numeric))):
        return []
    found = [(line, row[1:] if row[0] == "#" else row) for line, row in found]
    # A line of words is the header only if it has one for each column.
    return list(dropwhile(lambda each: len(each[1]) != len(numeric[0]), found))


def _names_in(row: list[str]) -> int:
    return sum(map(is_text, row))


def _width(found: Numbered) -> int:
    widths = Counter(len(row) for _, row in reversed(found))
    return widths.most_common(1)[0][0] if widths else 0


def _agreement(separator: str, found: Numbered) -> int:
    """How many rows this separator splits into the usual number of cells."""
    width = _width(found)
    if separator == "," and found and len(found[0][1]) == 1 and width == 2:
        # One name above 1,5 and 2,5 is one column.
        return sum(len(row) == 2 and not is_number(",".join(row)) for _, row in found)
    return sum(len(row) == width for _, row in found) if width > 1 else 0


def _above_numbers(separator: str, found: Numbered) -> Header:
    if not found:
        raise FileError("it has no rows.")
    if any(any(row[1:]) for _, row in found):
        # A spreadsheet pads its title with separators.
        found = list(dropwhile(lambda each: is_text(each[1][0]) and not any(each[1][1:]), found))
    width = _width(found)
    full = [at for at, (_, row) in enumerate(found) if 2 * sum(map(bool, row)) > width]
    numeric = [at for at in full if any(map(is_number, found[at][1]))]
    # A title with a number in it is told from data by its width.
    data = next((at for at in numeric if len(found[at][1]) >= width), len(found))
    if above := [at for at in full if at < data and _names_in(found[at][1])]:
        return _header(separator, found, above[-1] if data < len(found) else above[0])
    start = next((at for at, (_, row) in enumerate(found) if _names_in(row) < len(row)), 0)
    if _names_in(found[start][1]):
        return _header(separator, found, start)
    return Header(separator, [], found[start][0] - 1, [row for _, row in found[start:]])


def _header(separator: str, found: Numbered, at: int) -> Header:
    line, names = found[at]
    return Header(separator, names, line, [row for _, row in found[at + 1 :]])
