"""Reading the wanted columns of a table."""

import io
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ...dtypes import Array, DType, admit
from ...errors import FileError
from ..loaded import Loaded
from ..samples import Warn
from .cells import CellError, is_number, is_text, mark_shown, numbers
from .header import Header, find, first_rows, plain_name, position, rows
from .remarks import body_of

MAX_BYTES = 2**30
SUMMARY_ROWS = 5
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


def read(path: Path, column: str | list[str] | None, dtype: DType | None) -> Loaded:
    """One column as an array, a list of them as a table, and otherwise all that hold numbers."""
    if (size := path.stat().st_size) > MAX_BYTES:
        raise FileError(f"it has {size:,} bytes, and the limit for a table is {MAX_BYTES:,}.")
    # Bytes that are not UTF-8 can only be in text, which is not what we came for.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text[:8]:
        raise FileError("it is not UTF-8 text. Save it as CSV UTF-8.")
    text = text.replace("\0", "\ufffd")
    wanted = [column] if isinstance(column, str) else column or []
    header = find(text, wanted)
    if wanted and not header.names:
        raise FileError(f"it has no header to name a column {wanted[0]!r}. Leave column unset.")
    places = {name: position(header.names, name) for name in wanted}
    warnings: list[str] = []
    sheet = _Sheet(body_of(text, header, warnings.append), header)
    warnings += sheet.doubts()

    def typed(values: Array) -> Array:
        return values if dtype is not None else _column_type(values, warnings.append)

    if header.names:
        places = places or sheet.numeric_columns()
        fields = {name: typed(sheet.numbers(at, dtype)) for name, at in places.items()}
        single = isinstance(column, str) or (not column and sheet.width == 1)
        array = fields.popitem()[1] if single else _table(fields)
    else:
        columns = [sheet.numbers(at, dtype) for at in range(sheet.width)]
        array = typed(np.stack(columns, axis=1) if len(columns) > 1 else columns[0])
    return Loaded(array, exact=True, warnings=tuple(f"{path.name}: {each}" for each in warnings))


def select(table: Array, column: str | list[str]) -> Loaded:
    """The same choice of columns from a structured array."""
    names = list(table.dtype.names or ())
    if not names:
        return Loaded(table)
    if isinstance(column, str):
        return Loaded(table[names[position(names, column)]])
    return Loaded(_table({name: table[names[position(names, name)]] for name in column or names}))


class _Sheet:
    """The cells below a header, as text."""

    def __init__(self, body: str, header: Header) -> None:
        import pandas as pd

        self.header, self.body = header, body
        self.sample = [row for _, row in first_rows(body, header.separator)]
        filled = (at + 1 for row in self.sample for at, cell in enumerate(row) if cell.strip())
        self.width = len(header.names) or max(filled, default=1)
        room = max([self.width, *map(len, self.sample)]) + 1
        try:
            self.cells: Array = pd.read_csv(
                io.StringIO(self.body),
                sep=header.separator,
                names=range(room),
                dtype=object,
                na_filter=False,
                skipinitialspace=True,
            ).to_numpy()
        except pd.errors.ParserError as error:
            if "Expected" in str(error):
                raise self._too_long() from None
            opened = re.search(r"row (\d+)", str(error))
            line = header.lines + 1 + int(opened[1]) if opened else "?"
            raise FileError(f"row {line} opens a quote that is never closed.") from None
        if (self.cells[:, self.width :] != "").any():
            raise self._too_long()
        # Spreadsheets save a blank row as separators alone. In one column, "" is a gap.
        self.kept = np.flatnonzero((self.cells != "").any(axis=1) | (self.width == 1))

    def doubts(self) -> Iterator[str]:
        last = self.cells[self.kept[-SUMMARY_ROWS:]]
        for label in islice(filter(_TOTAL.fullmatch, map(str.strip, last.flat)), 1):
            yield f"a row at the end is labelled {label!r}, and was read as data."
        first = [] if self.header.names else list(filter(None, chain(*self.sample[:1])))
        if len(first) > 1 and first == list(map(str, range(len(first)))):
            yield "its first row, 0, 1, …, was read as data. If it is the header, set column."

    def numeric_columns(self) -> dict[str, int]:
        """The named columns that are mostly numbers, so that a slip in one is still an error."""
        for cell in filter(is_number, self.header.names):
            raise FileError(
                f"row {self.header.lines} holds text and the number {cell.strip()!r}, so it may "
                "be the header or data. Set column if it is the header, and otherwise add one."
            )
        names = list(map(plain_name, self.header.names))
        places = {
            name: position(names, name)
            for at, name in enumerate(names)
            if name and self._is_numeric(at)
        }
        if not places:
            raise FileError("none of its columns holds numbers.")
        return places

    def _is_numeric(self, at: int) -> bool:
        cells = [row[at] for row in self.sample if at < len(row)]
        return sum(map(is_number, cells)) >= sum(map(is_text, cells))

    def numbers(self, at: int, dtype: DType | None) -> Array:
        cells = self.cells[self.kept, at].tolist()
        try:
            return numbers(cells, lambda: self._usual_mark, dtype)
        except CellError as error:
            found = rows(self.body, self.header.separator)
            line, _ = next(islice(found, self.kept[error.position], None))
            name = repr(plain_name(self.header.names[at])) if self.header.names else at + 1
            raise FileError(
                f"row {self.header.lines + line}, column {name}: "
                f"{cells[error.position].strip()[:60]!r} {error.problem}."
            ) from None

    @cached_property
    def _usual_mark(self) -> str | None:
        """The decimal mark for a column whose own cells leave it open."""
        if self.header.separator in ", ":
            # A decimal comma is rare here, and a time or a list in another column looks like one.
            return "."
        shown = {mark_shown(cells) for cells in self.cells.T if not any(map(is_text, cells))}
        shown.discard(None)
        if not shown and self.header.separator == "\t":
            return "."
        return shown.pop() if len(shown) == 1 else None

    def _too_long(self) -> FileError:
        found = rows(self.body, self.header.separator)
        long = ((line, row) for line, row in found if len(row) > self.width)
        first = next(long)
        line, row = next(
            (each for each in chain([first], long) if any(each[1][self.width :])), first
        )
        return FileError(
            f"row {self.header.lines + line} has {len(row)} cells, and the table {self.width} "
            f"columns: {self.header.separator.join(row)[:60]!r}. "
            f"Put quotes around a cell that holds {self.header.separator!r}."
        )


def _column_type(values: Array, warn: Warn) -> Array:
    """`values` in the type of a CSV column: int64 if whole, float64 with gaps, else float32."""
    present = values[~np.isnan(values)]
    whole = ((present == np.trunc(present)) & (abs(present) <= 2**64)).all()
    return values if whole and len(present) < values.size else admit(values, warn=warn)


def _table(fields: dict[str, Array]) -> Array:
    layout = [(name, values.dtype, values.shape[1:]) for name, values in fields.items()]
    table = np.empty(len(next(iter(fields.values()))), layout)
    for name, values in fields.items():
        table[name] = values
    return table
