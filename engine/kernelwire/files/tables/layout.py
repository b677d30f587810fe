"""Where the table lies in a text file: its separator, its header and its first row of data.

A file states none of these, so they are inferred from its first lines unless a `Dialect` gives
them. The numbers start at the first row that holds one and is as wide as the table. The header is
the nearest row above with text over a column of numbers, units aside; any row between the two is
data with gaps. When two rows could be the header, the file is refused.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, groupby
from statistics import multimode
from typing import TypeAlias

from ...errors import FileError
from ..samples import Warn
from .cells import folded, has_number, has_text, is_blank, is_comment, is_number, is_text

# The line on which a row starts, from 1, and its cells.
Row: TypeAlias = tuple[int, tuple[str, ...]]

_SYMBOL = r"[pnuµμmcdhkMG]?(?:[smgAKVWJNlLΩ]|Hz|Pa|mol|bar|rad|eV)|min|sec|h|px|pp[mb]|rpm"
_UNIT = re.compile(rf"[(\[].*[)\]]|[-–%]|(°|deg) ?[CF]?|((1/)?({_SYMBOL})[-^/*·\d²³ ]*){{1,3}}")


@dataclass(frozen=True)
class Dialect:
    """What the user says of a table, as `input` takes it. What is None is inferred."""

    separator: str | None = None
    decimal: str | None = None
    header: bool | int | None = None


def rows(lines: Iterable[str], separator: str, line: int = 1) -> Iterator[Row]:
    reader, first = csv.reader(lines, delimiter=separator, skipinitialspace=True), line
    for cells in reader:
        if separator == " ":
            cells = list(filter(None, cells))
            cells = [" ".join(cells[:2]), *cells[2:]] if cells[:1] == ["#"] else cells
        yield line, tuple(cells)
        line = first + reader.line_num


def find_separator(lines: list[str], wanted: list[str], dialect: Dialect, warn: Warn) -> str:
    """The one that shows the wanted names, and splits the longest run of rows alike."""
    found = {each: [r for r in rows(lines, each) if not is_blank(r[1])] for each in "\t;, "}
    runs = {each: _longest_run(found[each]) for each in found}
    numeric = [cells for _, cells in found[" "] if not has_text(cells)]
    spaced = min(map(len, numeric), default=0) > 1 and not any(runs[each] for each in "\t;,")
    # A tie goes to the first, so text that nothing splits is one column.
    choices = "\t;, " if spaced else "\t;,"
    quotes = {each: sum('"' in "".join(cells) for _, cells in found[each]) for each in found}
    best = max(choices, key=lambda it: (bool(_naming(found[it], wanted)), runs[it], -quotes[it]))
    # 1,5 is one number or two.
    whole = [cells[0] for _, cells in found["\t"] if not is_comment(cells)]
    split = [cell for cell in whole if "," in cell]
    if best != "," or not split or not all(is_number(cell, dialect.decimal) for cell in split):
        return best
    if dialect.decimal == "," or (dialect.header and is_text(whole[0])) or wanted:
        return "\t" if not wanted or _naming(found["\t"], wanted) else best
    if dialect.header is None and is_text(whole[0]):
        warn(f"{split[0]!r} was read as one number. If it is two, set separator to ','.")
        return "\t"
    if dialect.header is None and any(re.fullmatch(r"# \w+\s*", line) for line in lines[:3]):
        warn(f"{split[0]!r} was read as two numbers. If it is one, set decimal to ','.")
    return best


def _width(found: list[Row]) -> int:
    """The usual number of cells in a row that holds a number."""
    plain = [cells for _, cells in found if not is_comment(cells)]
    return max(multimode(map(len, list(filter(has_number, plain)) or plain)), default=1)


def _longest_run(found: list[Row]) -> int:
    width = _width(found)
    runs = groupby(len(cells) for _, cells in found if not is_comment(cells))
    return max((len(list(run)) for each, run in runs if each == width > 1), default=0)


def _naming(found: list[Row], wanted: list[str]) -> dict[int, tuple[str, ...]]:
    names = set(map(folded, wanted))
    return {line: cells for line, cells in found if names and names <= set(map(folded, cells))}


def find_header(
    found: list[Row], lines: list[str], wanted: list[str], header: bool | int | None
) -> tuple[Row | None, int]:
    """The row of names, if there is one, and the line on which the data starts."""
    numeric = [row for row in found if has_number(row[1]) and not is_comment(row[1])]
    width = _width(found)
    # A title fills one cell, or few.
    wide = [row for row in found if width == 1 or (any(row[1][1:]) and 2 * len(row[1]) >= width)]
    full = [line for line, cells in numeric if len(cells) >= width > 2 * cells.count("")]
    start = min(full or [line for line, _ in numeric] or [found[-1][0] + 1])
    places = {at for _, cells in numeric for at, cell in enumerate(cells) if is_number(cell)}
    heads = {
        line: cells
        for line, cells in wide
        if not (is_comment(cells) and (len(cells) != width or has_number(cells)))
        and has_text(cell for at, cell in enumerate(cells) if at in places or not places)
    }
    # Nor is a title spelled as the numbers are: it has a space after its comma.
    spaced = {at for at, text in enumerate(lines, 1) if ", " in text and not header}
    spelled = [at for at in heads if at not in spaced or start in spaced]
    heads = {at: heads[at] for at in spelled} if min(spelled, default=start) < start else heads
    units = {line for line in heads if line - 1 in heads and _is_units(heads[line], header)}
    above = [line for line in heads if line < start and line not in units]
    fitting = [line for line in above if len(heads[line]) >= width]
    if type(header) is int:
        line = found[0][0]
    elif header is not False and (named := _naming(found, wanted)):
        # A title may repeat a name. It has fewer names beside it, or the header right below.
        line = max(named, key=lambda at: (sum(map(is_text, named[at])), at + 1 not in named))
    elif header is not False and (fitting if header else above):
        line = (fitting or above)[-1 if numeric else 0]
        upper, filled = heads.get(line - 1, ("#",)), sum(map(bool, heads[line]))
        if sum(map(bool, upper)) >= filled > 1 and not upper[0].startswith("#"):
            raise FileError(f"row {line - 1} or {line} may hold the names. Set header to that row.")
    else:
        wide_enough = {line for line, cells in wide if len(cells) >= width}
        plain = (row for row in found if not is_comment(row[1]))
        line = next((at for at, cells in plain if at in wide_enough or not has_text(cells)), start)
        if header is None and has_text(cells := dict(found).get(line, ("no row",))):
            number = next((f" and the number {c.strip()!r}" for c in cells if is_number(c)), "")
            raise FileError(
                f"row {line} holds text{number}, so it may be the header or data. "
                "Set header to true, to false, or to the row of the names."
            )
        if not header:
            return None, line
    start = next(at for at in count(line + 1) if at not in units or not numeric)
    return (line, dict(found).get(line, ())), start


def _is_units(cells: tuple[str, ...], header: bool | int | None) -> bool:
    """Below a header that was only inferred, half the cells must be the likes of mm or (°C)."""
    filled = [cell for cell in map(str.strip, cells) if cell]
    known = sum(bool(_UNIT.fullmatch(cell.lstrip("# "))) for cell in filled)
    return (bool(header) or 2 * known >= len(filled)) and not has_number(filled)
