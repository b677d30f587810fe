"""DataFrames and structured arrays as tables of numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..dtypes import Array, Warn, table_of, unmasked
from ..errors import GraphError, suggest


def as_column(series: Any) -> Array:
    """A pandas column. Where it is of a nullable type, what is missing is masked."""
    series = series.infer_objects()
    own = getattr(series.dtype, "numpy_dtype", None)
    if own is None or own.kind not in "biuf":
        return np.asarray(series)
    return np.ma.array(series.to_numpy(own, na_value=0), mask=series.isna().to_numpy())


def as_table(frame: Any) -> Array:
    """A DataFrame's columns, without its index, as the fields of a structured array."""
    names = [str(name) for name in frame.columns]
    for name, count in Counter(names).items():
        if count > 1 or not name:
            problem = f"{count} columns are named {name!r}" if name else "a column has no name"
            raise GraphError(f"{problem}. Each field of a table needs a name of its own.")
    if not names:
        raise GraphError("the DataFrame has no columns.")
    columns = [unmasked(as_column(series)) for _, series in frame.items()]
    return table_of(dict(zip(names, columns, strict=True)), (len(frame),))


def as_matrix(frame: Any, warn: Warn) -> Array:
    """A DataFrame's columns of numbers, side by side."""
    columns = [(str(name), as_column(series)) for name, series in frame.items()]
    numeric = [values for _, values in columns if values.dtype.kind in "biufc"]
    _report_text([name for name, v in columns if v.dtype.kind not in "biufc"], len(numeric), warn)
    matrix: Array = np.ma.stack(numeric, -1)
    return matrix


def pick(table: Array, column: str | Sequence[str] | None, warn: Warn) -> Array:
    """The field that `column` names, a table of those that it lists, or of all with numbers."""
    fields = table.dtype.names or ()
    wanted = [column] if isinstance(column, str) else list(dict.fromkeys(column or fields))
    known = set(fields)
    for name in wanted:
        if name not in known:
            raise GraphError(f"there is no column {name!r}. {suggest(name, fields)}")
    text = [name for name in wanted if not _holds_numbers(table.dtype[name])]
    if column and text:
        raise GraphError(f"the column {text[0]!r} does not hold numbers.")
    if isinstance(column, str):
        return table[column]
    _report_text(text, len(wanted) - len(text), warn)
    if not column and not text:
        return table
    known -= set(text)
    kept = {name: unmasked(table[name], None, warn) for name in wanted if name in known}
    return table_of(kept, table.shape)


def _holds_numbers(dtype: np.dtype[Any]) -> bool:
    return dtype.base.kind in "biufc" or bool(dtype.base.names)


def _report_text(names: Sequence[str], others: int, warn: Warn) -> None:
    listed = ", ".join(map(repr, names[:8])) + (", …" if len(names) > 8 else "")
    if not others:
        raise GraphError(f"none of its columns holds numbers: {listed or 'it has none'}.")
    if names:
        warn(f"columns that do not hold numbers were left out: {listed}.")
