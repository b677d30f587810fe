"""Numbers from the cells of a column, with whichever decimal mark the table uses."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np

from ...dtypes import FLOAT64, INT64, UINT64, Array, DType

GAPS = frozenset({"", "na", "n/a", "#n/a", "#na", "<na>", "nan", "-nan", "null", "none"})
_OTHER = {".": ",", ",": "."}
_SPACES = " '’\u00a0\u2009\u202f"


def _grammar(mark: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{_OTHER[mark]}{_SPACES}]\d{{3}})+"
    digits = rf"(?:(?:\d+|{grouped})(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+−]?\d+)?"
    return re.compile(rf"[-+−]?(?:{digits}|inf|infinity)", re.IGNORECASE | re.ASCII)


_NUMBER = {mark: _grammar(mark) for mark in _OTHER}
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


class CellError(Exception):
    """What is wrong with the cell at this position in its column."""

    def __init__(self, position: int, problem: str) -> None:
        self.position = position
        self.problem = problem


def is_number(cell: str) -> bool:
    return any(grammar.fullmatch(cell.strip()) for grammar in _NUMBER.values())


def is_text(cell: str) -> bool:
    return cell.strip().lower() not in GAPS and not is_number(cell)


def mark_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that is a number with one mark and not the other."""
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark in _NUMBER if _NUMBER[mark].fullmatch(cell.strip())]
            if len(marks) == 1:
                return marks[0]
    return None


def numbers(cells: list[str], usual_mark: Callable[[], str | None], dtype: DType | None) -> Array:
    """int64 if every cell is whole, else float64 with NaN in the gaps; or else `dtype`."""
    cells = ["nan" if cell.lower() in GAPS else cell for cell in map(str.strip, cells)]
    plain, values = _parsed(cells, usual_mark)
    whole = np.isfinite(values) & (values == np.trunc(values))
    if dtype is not None and dtype.kind not in "iu":
        with np.errstate(over="ignore"):
            return values.astype(dtype)
    if dtype is not None:
        return _integers(plain, values, whole, dtype)
    large = np.flatnonzero(np.abs(values) >= 2**53)
    # 6.02e23 is whole, but it is a measurement and not a count.
    if not all(plain[at].lstrip("+-").isdigit() for at in large):
        return values
    if whole.all() and (np.abs(values) <= 2**64).all():
        fits = all(int(plain[at]) < 2**63 for at in large)
        return _integers(plain, values, whole, INT64 if fits else UINT64)
    for at in large if (whole | np.isnan(values)).all() else ():
        if int(plain[at]) != values[at].item():
            raise CellError(int(at), "has more digits than float64 keeps. Set dtype to round it")
    return values


def _parsed(cells: list[str], usual_mark: Callable[[], str | None]) -> tuple[list[str], Array]:
    together = "".join(cells)
    mark = mark_shown(cells) if "." in together or "," in together else "."
    # Most columns are spelled as Python spells numbers, and need no look at each cell.
    if mark == "." and not re.search("[^-+.0-9eEna]", together):
        with suppress(ValueError):
            return cells, np.array(cells, FLOAT64)
    plain = _plain(cells, mark, usual_mark)
    return plain, np.array(plain, FLOAT64)


def _plain(cells: list[str], mark: str | None, usual_mark: Callable[[], str | None]) -> list[str]:
    """The cells as Python spells numbers."""
    doubtful = [at for at, cell in enumerate(cells) if cell[-4:-3] in _OTHER]
    doubtful = [at for at in doubtful if _EITHER.fullmatch(cells[at])]
    if doubtful:
        mark = mark or usual_mark()
        # Among decimal commas 1.234 may be a slip. Only the likes of 1.234,5 make it a thousand.
        if not mark or not any(_OTHER[mark] in cell and mark_shown([cell]) for cell in cells):
            for at in doubtful:
                if cells[at][-4] != mark:
                    thousands = cells[at].replace(cells[at][-4], "")
                    raise CellError(
                        at,
                        f"is ambiguous: it may be {thousands} or a fraction. "
                        "Save the table with decimal points and no thousands separators",
                    )
    mark = mark or "."
    matches = _NUMBER[mark].fullmatch
    for at, cell in enumerate(cells):
        if not matches(cell) and cell != "nan":
            if is_number(cell):
                raise CellError(at, f"does not go with the decimal mark {mark!r} of other rows")
            raise CellError(at, "is not a number. Leave a gap empty, or write NA")
    spelling = str.maketrans(mark + "−", ".-", _OTHER[mark] + _SPACES)
    return "\n".join(cells).translate(spelling).splitlines()


def _integers(plain: list[str], values: Array, whole: Array, dtype: DType) -> Array:
    limits = np.iinfo(dtype)
    large = np.abs(values) >= 2**53
    wrong = ~whole | (values < limits.min) | (values > limits.max)
    result = np.where(large | wrong, 0, values).astype(dtype)
    for at in np.flatnonzero(large & ~wrong):
        # These have lost their last digits as floats.
        exact = int(plain[at]) if plain[at].lstrip("+-").isdigit() else int(values[at])
        wrong[at] = not limits.min <= exact <= limits.max
        result[at] = 0 if wrong[at] else exact
    if wrong.any():
        raise CellError(int(wrong.argmax()), f"does not fit in {dtype.name}. Set dtype to float64")
    return result
