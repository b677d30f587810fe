"""Reading the wanted columns of a table."""

import io
import re
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ...dtypes import Array, DType, admit
from ...errors import FileError
from ..loaded import Loaded
from ..samples import Warn
from .cells import CellError, is_number, is_text, mark_shown, numbers
from .header import Header, find, plain_name, position, rows

MAX_BYTES = 2**30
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
    sheet = _Sheet(text, header)
    warnings = sheet.doubts()

    def typed(values: Array) -> Array:
        return values if dtype is not None else _column_type(values, warnings.append)

    if header.names:
        places = places or _numeric_columns(header)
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

    def __init__(self, text: str, header: Header) -> None:
        import pandas as pd

        self.header = header
        self.body = "".join(text.split("\n", header.lines)[header.lines :])
        first = header.names or max(header.sample, key=len)
        filled = (at + 1 for row in header.sample for at, cell in enumerate(row) if cell.strip())
        self.width = len(first) if header.names else max(filled)
        if self.width > 1:
            self.body = _without_footnotes(self.body, header.separator)
        room = max(map(len, [first, *header.sample])) + 1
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
        others = (self.cells[:, 1:] != "").any(axis=1)
        kept = others | (self.cells[:, 0] != "") | (self.width == 1)
        if "# " in self.body:
            kept &= others | [not cell.startswith("# ") for cell in self.cells[:, 0]]
        self.kept = np.flatnonzero(kept)

    def doubts(self) -> list[str]:
        last = self.cells[self.kept[-1]] if len(self.kept) else []
        labels = [cell.strip() for cell in last if _TOTAL.fullmatch(cell.strip())]
        return [f"the last row is labelled {name!r}, and was read as data." for name in labels[:1]]

    def numbers(self, at: int, dtype: DType | None) -> Array:
        cells = self.cells[self.kept, at].tolist()
        try:
            return numbers(cells, self._usual_mark, dtype)
        except CellError as error:
            found = rows(self.body, self.header.separator)
            line, _ = next(islice(found, self.kept[error.position], None))
            name = repr(plain_name(self.header.names[at])) if self.header.names else at + 1
            raise FileError(
                f"row {self.header.lines + line}, column {name}: "
                f"{cells[error.position].strip()[:60]!r} {error.problem}."
            ) from None

    def _usual_mark(self) -> str | None:
        """The decimal mark for a column whose own cells leave it open."""
        if self.header.separator == ",":
            # A decimal comma is rare here, and a time or a list in another column looks like one.
            return "."
        shown = {mark_shown(column) for column in self.cells.T} - {None}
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


def _without_footnotes(body: str, separator: str) -> str:
    """Lines of text with no separator, below the last row, are not rows full of gaps."""
    end = body.find("\n", body.rfind(separator)) + 1
    below = body[end:]
    is_note = end and '"' not in below and not any(map(is_number, below.split("\n")))
    return body[:end] if is_note else body


def _numeric_columns(header: Header) -> dict[str, int]:
    """The named columns that are mostly numbers, so that a slip in one is still an error."""
    places = {}
    for at, name in enumerate(header.names):
        cells = [row[at] for row in header.sample if at < len(row)]
        if plain_name(name) and sum(map(is_number, cells)) >= sum(map(is_text, cells)):
            places[plain_name(name)] = position(
                list(map(plain_name, header.names)), plain_name(name)
            )
    if not places:
        raise FileError("none of its columns holds numbers.")
    return places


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
