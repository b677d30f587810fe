"""Writing a table with a header, or a plain array without one."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...dtypes import Array, describe
from ...errors import FileError
from .cells import is_text

# What a spreadsheet would take for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(r"[\t\r\n']|\s*([-=+@＝＋－＠]|\.?\d[-+\d.,:/e% ]*$|(true|false)\s*$)", re.I)


def write(path: Path, suffix: str, array: Array) -> None:
    import pandas as pd

    if array.ndim > (1 if array.dtype.names else 2):
        raise FileError(
            f"a table has rows and columns, and this is {describe(array.shape)}. "
            "Reshape it, or write .npy."
        )
    array = np.atleast_1d(array)
    named = [part for name in array.dtype.names or () for part in _columns(name, array[name])]
    columns = [values for _, values in named or _columns("", array)]
    names = [_as_text(name) for name, _ in named]
    separator = "\t" if suffix == ".tsv" else ","
    # Excel reads UTF-8 only after a BOM, and may split at a separator other than ours.
    encoding = "utf-8" if "".join(names).isascii() else "utf-8-sig"
    splits = re.search("[,;\t\r]", "".join(names))
    with path.open("w", encoding=encoding, newline="") as stream:
        if names:
            csv.writer(
                stream,
                delimiter=separator,
                quoting=csv.QUOTE_ALL if splits else csv.QUOTE_MINIMAL,
                lineterminator="\n",
            ).writerow(names)
        # An empty cell would make a row of gaps look like a blank one.
        pd.DataFrame(dict(enumerate(columns))).to_csv(
            stream, sep=separator, header=False, index=False, na_rep="NaN", lineterminator="\n"
        )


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
