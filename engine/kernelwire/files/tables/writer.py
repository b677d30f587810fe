"""Writing a table with a header, or a plain array without one."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from ...dtypes import Array, describe
from ...errors import FileError
from .cells import is_text

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(r"[\t\r\n']|\s*([-=+@＝＋－＠]|\.?\d[-+\d.,:/e% ]*$|(true|false)\s*$)", re.I)


def write(path: Path, suffix: str, array: Array) -> None:
    check_rows(array)
    array = np.atleast_1d(array)
    named = _named(array, "")
    names = [_as_text(name) for name, _ in named] if array.dtype.names else []
    with _opened(path, suffix, names, texts=()) as stream:
        _write_rows(stream, suffix, [values for _, values in named])


def write_joined(
    path: Path, suffix: str, name: str, parts: Sequence[tuple[Mapping[str, object], Array]]
) -> None:
    """The rows of all parts, each after that part's labels. `name` is that of a plain array.

    A column that a part lacks has gaps there.
    """
    tables = [dict(_named(np.atleast_1d(array), name)) for _, array in parts]
    columns = list(dict.fromkeys(column for table in tables for column in table))
    titles = [f"{title}_" if title in columns else title for title in parts[0][0]]
    cells = [[_as_cell(value) for value in labels.values()] for labels, _ in parts]
    names = [_as_text(title) for title in (*titles, *columns)]
    with _opened(path, suffix, names, [text for row in cells for text in row]) as stream:
        for row, table, (_, array) in zip(cells, tables, parts, strict=True):
            gaps = np.full(len(np.atleast_1d(array)), np.nan)
            numbers = io.StringIO()
            _write_rows(numbers, suffix, [table.get(column, gaps) for column in columns])
            start = "".join(cell + _separator(suffix) for cell in row)
            stream.writelines(start + line for line in numbers.getvalue().splitlines(True))


def check_rows(array: Array) -> None:
    if array.ndim > (1 if array.dtype.names else 2):
        raise FileError(
            f"a table has rows and columns, and this is {describe(array.shape)}. "
            "Reshape it, or write .npy."
        )


def _separator(suffix: str) -> str:
    return "\t" if suffix == ".tsv" else ","


@contextmanager
def _opened(path: Path, suffix: str, names: list[str], texts: Sequence[str]) -> Iterator[TextIO]:
    """The file with its header written, for rows that have these `texts` in them."""
    # Excel reads UTF-8 only after a BOM, and may split at a separator other than ours.
    encoding = "utf-8" if "".join([*names, *texts]).isascii() else "utf-8-sig"
    splits = re.search("[,;\t\r]", "".join(names))
    with path.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
        if names:
            csv.writer(
                stream,
                delimiter=_separator(suffix),
                quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL,
                lineterminator="\n",
            ).writerow(names)
        yield stream


def _write_rows(stream: TextIO, suffix: str, columns: list[Array]) -> None:
    import pandas as pd

    # An empty cell would make a row of gaps look like a blank one.
    pd.DataFrame(dict(enumerate(columns))).to_csv(
        stream, sep=_separator(suffix), header=False, index=False, na_rep="NaN", lineterminator="\n"
    )


def _named(array: Array, name: str) -> list[tuple[str, Array]]:
    fields = {field: array[field] for field in array.dtype.names or ()} or {name: array}
    return [part for field, values in fields.items() for part in _columns(field, values)]


def _as_cell(value: object) -> str:
    """A number as it is, and anything else as text in quotes."""
    if isinstance(value, int | float):
        return str(value)
    return '"' + _as_text(str(value)).replace('"', '""') + '"'


def _as_text(name: str) -> str:
    """A name that neither a spreadsheet nor our own reader takes for something else."""
    is_safe = is_text(name) and not name.lstrip().startswith("#") and not _NOT_TEXT.match(name)
    return name if is_safe else f"'{name}"


def _columns(name: str, values: Array) -> Iterator[tuple[str, Array]]:
    """A field as columns of real numbers: `centroid` is `centroid_0` and `centroid_1`."""
    if values.ndim > 1:
        for at in range(values.shape[1]):
            yield from _columns(f"{name}_{at}", values[:, at])
    elif values.dtype.kind == "c":
        yield f"{name}_real", values.real
        yield f"{name}_imag", values.imag
    else:
        yield name, values.astype(np.uint8) if values.dtype.kind == "b" else values
