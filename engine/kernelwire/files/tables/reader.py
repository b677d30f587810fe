"""The wanted columns of a table, as numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from ...dtypes import Array, DType, admit, table_of
from ...errors import FileError, suggest
from ..loaded import Loaded, listing
from ..samples import Warn
from .cells import CellError, folded, has_text, is_gap, is_number, mark_shown, numbers, plain_name
from .layout import Dialect
from .sheet import LINES_SEARCHED, MAX_BYTES, Sheet, read_sheet

SUMMARY_ROWS = 5
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


def read(
    path: Path, column: str | list[str] | None, dtype: DType | None, dialect: Dialect
) -> Loaded:
    """One column as an array, a list of them as a table, and otherwise all that hold numbers."""
    if (size := path.stat().st_size) > MAX_BYTES:
        raise FileError(f"it has {size:,} bytes, and the limit for a table is {MAX_BYTES:,}.")
    wanted = [column] if isinstance(column, str) else column or []
    warnings: list[str] = []
    # Bytes that are not UTF-8 can only be in text, which is not what we came for.
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        sheet = read_sheet(stream, wanted, dialect, warnings.append)
    if wanted and not sheet.names:
        raise FileError(f"it has no header to name a column {wanted[0]!r}. Leave column unset.")
    places = _places(sheet.names, wanted) if wanted else _numeric(sheet, warnings.append)
    last = (cell.strip() for _, cells in sheet.rows[-SUMMARY_ROWS:] for cell in cells)
    if label := next(filter(_TOTAL.fullmatch, last), None):
        warnings.append(f"a row at the end is labelled {label!r}, and was read as data.")
    usual_mark = cache(lambda: _usual_mark(sheet))

    def parsed(columns: list[int]) -> Array:
        texts = [cells[at] for _, cells in sheet.rows for at in columns]
        try:
            values = numbers(texts, dialect.decimal, usual_mark, dtype)
        except CellError as error:
            position, problem = error.args
            row, at = divmod(position, len(columns))
            raise FileError(
                f"row {sheet.rows[row][0]}, column {_label(sheet, columns[at])}: "
                f"{texts[position].strip()[:60]!r} {problem}."
            ) from None
        return values if dtype is not None else _column_type(values, warnings.append)

    if sheet.names and not isinstance(column, str) and (column or sheet.width > 1):
        array = table_of({name: parsed([at]) for name, at in places.items()}, (len(sheet.rows),))
    else:
        array = parsed(list(places.values()))
        array = array.reshape(-1, len(places)) if len(places) > 1 else array
    # This is how pandas names the columns of an array.
    first = [cell for _, cells in sheet.rows[:1] for cell in cells if cell and not sheet.names]
    if dialect.header is None and first[1:] and first == list(map(str, range(len(first)))):
        warnings.append("the row 0, 1, … was read as data. If it is the header, set header.")
    return Loaded(array, exact=True, warnings=tuple(warnings))


def select(table: Array, column: str | list[str]) -> Array:
    """The same choice of columns from a structured array."""
    names = table.dtype.names
    if not names:
        return table
    places = _places(names, [column] if isinstance(column, str) else column)
    fields = {name: table[names[at]] for name, at in places.items()}
    return fields[column] if isinstance(column, str) else table_of(fields, table.shape)


def _places(names: Sequence[str], wanted: Iterable[str]) -> dict[str, int]:
    """Where each wanted column is: spelled exactly so, or else in any case and spacing."""
    exact, loose = defaultdict(list), defaultdict(list)
    for at, name in enumerate(names):
        exact[name].append(at)
        loose[folded(name)].append(at)
    places = {}
    for name in wanted:
        found = exact[name] or loose[folded(name)]
        if not found and "\ufffd" in "".join(names) and not name.isascii():
            raise FileError(f"its header is not UTF-8, so {name!r} is not there. Save as UTF-8.")
        if not found:
            known = filter(None, map(plain_name, names))
            raise FileError(f"it has no column {name!r}. {suggest(name, known)}")
        if len(found) > 1:
            raise FileError(f"columns {found[0] + 1} and {found[1] + 1} are both called {name!r}.")
        places[name] = found[0]
    return places


def _numeric(sheet: Sheet, warn: Warn) -> dict[str, int]:
    """The named columns that are mostly numbers, so that a slip in one is still an error."""
    names = [*map(plain_name, sheet.names)] or [*map(str, range(sheet.width))]
    kept, left_out = [], []
    for at, name in enumerate(names):
        filled = (cells[at] for _, cells in sheet.rows if not is_gap(cells[at]))
        sample = list(islice(filled, LINES_SEARCHED))
        if name and 2 * sum(map(is_number, sample)) >= len(sample):
            kept.append(name)
        elif sample:
            left_out.append(_label(sheet, at))
    if not kept:
        raise FileError("none of its columns holds numbers. Check separator, decimal and header.")
    if left_out:
        warn(f"columns of text, or with no name, were left out: {listing(left_out)}.")
    return _places(names, kept)


def _label(sheet: Sheet, at: int) -> str:
    name = plain_name(sheet.names[at]) if sheet.names else ""
    return repr(name) if name else str(at + 1)


def _usual_mark(sheet: Sheet) -> str | None:
    """The decimal mark for a column whose own cells leave it open."""
    if sheet.separator in ", ":
        # A decimal comma is rare here, and a time or a list in another column looks like one.
        return "."
    columns = ([cells[at] for _, cells in sheet.rows] for at in range(sheet.width))
    shown = {mark_shown(cells) for cells in columns if not has_text(cells)} - {None}
    if not shown and sheet.separator == "\t":
        return "."
    return shown.pop() if len(shown) == 1 else None


def _column_type(values: Array, warn: Warn) -> Array:
    """`values` in the type of a CSV column: int64 if whole, float64 with gaps, else float32."""
    present = values[~np.isnan(values)]
    whole = ((present == np.trunc(present)) & (abs(present) <= 2**64)).all()
    return values if whole and len(present) < values.size else admit(values, warn=warn)
