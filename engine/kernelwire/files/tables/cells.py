"""What a cell holds, and the numbers of a column, with whichever decimal mark it uses."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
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
_ANY_NUMBER = re.compile("|".join(each.pattern for each in _NUMBER.values()), re.I | re.ASCII)
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


class CellError(Exception):
    """Its arguments are a cell's position in its column, and what is wrong with it."""


def is_number(cell: str, decimal: str | None = None) -> bool:
    return bool((_NUMBER[decimal] if decimal else _ANY_NUMBER).fullmatch(cell.strip()))


def is_gap(cell: str) -> bool:
    return cell.strip().lower() in GAPS


def is_text(cell: str) -> bool:
    return not is_gap(cell) and not is_number(cell)


def has_number(cells: Iterable[str]) -> bool:
    return any(map(is_number, cells))


def has_text(cells: Iterable[str]) -> bool:
    return any(map(is_text, cells))


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def is_comment(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0][:2] in ("#", "# ", "##")


def plain_name(name: str) -> str:
    """A name without stray spaces, a comment sign, or the quote that marks it as text."""
    return " ".join(re.sub(r"^(#(?=.)|'+)", "", name.strip()).split())


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", plain_name(name)).casefold()


def mark_shown(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that is a number with one mark and not the other."""
    marked = (cell for cell in cells if "." in cell or "," in cell)
    fitting = ([mark for mark in _NUMBER if is_number(cell, mark)] for cell in marked)
    return next((marks[0] for marks in fitting if len(marks) == 1), None)


def numbers(
    cells: list[str], decimal: str | None, usual_mark: Callable[[], str | None], dtype: DType | None
) -> Array:
    """int64 if every cell is whole, else float64 with NaN in the gaps; or else `dtype`."""
    cells = ["nan" if cell.lower() in GAPS else cell for cell in map(str.strip, cells)]
    plain, values = _parsed(cells, decimal or _mark(cells, usual_mark))
    if dtype is not None and dtype.kind not in "iu":
        with np.errstate(over="ignore"):
            return values.astype(dtype)
    whole = np.isfinite(values) & (values == np.trunc(values))
    large = np.flatnonzero(whole & (np.abs(values) >= 2**53)).tolist()
    # These have lost their last digits as floats. 6.02e23 is whole too, but it is no count.
    counts = {at: int(plain[at]) for at in large if plain[at].lstrip("+-").isdigit()}
    if dtype is None:
        if len(counts) < len(large) or not (whole | np.isnan(values)).all():
            return values
        if not whole.all() or (np.abs(values) > 2**64).any():
            if lossy := [at for at in counts if counts[at] != values[at].item()]:
                raise CellError(
                    lossy[0], "has more digits than float64 keeps. Set dtype to round it"
                )
            return values
        dtype = INT64 if max(counts.values(), default=0) < 2**63 else UINT64
    exact = {at: int(values[at]) for at in large} | counts
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    fits = whole & (values >= low) & (values <= high)
    fits[large] = [low <= number <= high for number in exact.values()]
    if not fits.all():
        raise CellError(int(fits.argmin()), f"does not fit in {dtype.name}. Set dtype to float64")
    values[large] = 0
    result = values.astype(dtype)
    result[large] = np.array(list(exact.values()), dtype)
    return result


def _mark(cells: list[str], usual_mark: Callable[[], str | None]) -> str:
    """The decimal mark that a column shows, unless it leaves a cell such as 1,234 in doubt."""
    together = "".join(cells)
    mark = mark_shown(cells) if "." in together or "," in together else "."
    if mark and _OTHER[mark] not in together:
        return mark
    doubtful = [at for at, cell in enumerate(cells) if _EITHER.fullmatch(cell)]
    mark = mark or (usual_mark() if doubtful else ".")
    # Among decimal commas 1.234 may be a slip. Only the likes of 1.234,5 make it a thousand.
    if not mark or not any(_OTHER[mark] in cell and mark_shown([cell]) for cell in cells):
        for at in (at for at in doubtful if cells[at][-4] != mark):
            thousands = cells[at].replace(cells[at][-4], "")
            raise CellError(at, f"is ambiguous: it may be {thousands} or a fraction. Set decimal")
    return mark or "."


def _parsed(cells: list[str], mark: str) -> tuple[list[str], Array]:
    """The cells as Python spells numbers, and their values."""
    # Most columns are spelled so already, and need no look at each cell.
    if mark == "." and not re.search("[^-+.0-9eEna]", "".join(cells)):
        with suppress(ValueError):
            return cells, np.array(cells, FLOAT64)
    for at, cell in enumerate(cells):
        if not _NUMBER[mark].fullmatch(cell) and cell != "nan":
            if is_number(cell):
                raise CellError(at, f"does not go with the decimal mark {mark!r}. Check decimal")
            raise CellError(at, "is not a number. Leave a gap empty, or write NA")
    spelling = str.maketrans(mark + "−", ".-", _OTHER[mark] + _SPACES)
    plain = "\n".join(cells).translate(spelling).splitlines()
    return plain, np.array(plain, FLOAT64)
