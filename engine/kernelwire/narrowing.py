"""What is lost when numbers get a narrower type, as a sentence for a warning."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]

# Narrowing is warned of when its rounding is more than this share of the spread of the values.
BLUR = 1e-3
# An array with up to this many columns may hold a quantity in each, such as a time and a depth.
COLUMNS = 16
# A column that varies by less than this share of its values holds only float64's own rounding.
NOISE = 1e-13


def as_integers(array: _Array, dtype: np.dtype[Any]) -> tuple[_Array, str | None]:
    """As the `cast` node has it: floats saturate and NaN gives 0, while integers wrap around."""
    result, ends = np.asarray(array, dtype, order="C"), np.iinfo(dtype)
    if array.dtype.kind == "f":
        # Unlike the greatest integer, the one after it is exact as a float.
        whole = np.trunc(array, dtype=np.result_type(array.dtype, np.float64))
        low, high, gaps = whole < ends.min, whole >= float(ends.max + 1), np.isnan(whole)
        result[low], result[high], result[gaps] = ends.min, ends.max, 0
        lost = low | high | gaps
    else:
        lost = (array < ends.min) | (array > ends.max)
    if not lost.any():
        return result, None
    return result, (
        f"{dtype.name} does not hold {np.count_nonzero(lost):,} of its {array.size:,} values: "
        f"{array[lost][0]} became {result[lost][0]}."
    )


def as_floats(array: _Array, dtype: np.dtype[Any], asked: bool) -> tuple[_Array, str | None]:
    """Real or complex floats. Of a type that was `asked` for, only an overflow is a loss."""
    result = np.asarray(array, dtype, order="C")
    if not array.size or array.real.itemsize <= result.real.itemsize:
        return result, None
    pairs = [(array.real, result.real)]
    if array.dtype.kind == "c":
        pairs.append((array.imag, result.imag))
    # The extremes, which are quick to find, clear nearly all data.
    ends = [_extremes(narrow) for _, narrow in pairs]
    largest = max(max(-low, high) for low, high in ends)
    step, spread = np.spacing(largest), max(high - low for low, high in ends)
    loss = None if largest < 2**24 else _changed(pairs, asked)
    if not (loss or asked or step < BLUR * spread):
        loss = _blurred(pairs)
    if not (loss or asked) and len(pairs) == 1 and array.ndim == 2:
        loss = _blurred_column(array, result, step)
    if loss and dtype == np.float32:
        loss += " To keep the values, set dtype to float64 on the node or in `upload`."
    return result, loss and f"narrowing to {dtype.name} {loss}"


def columns_of(shape: tuple[int, ...]) -> int:
    """How many quantities an array of this shape may hold side by side."""
    return shape[1] if len(shape) == 2 and 1 < shape[1] <= min(shape[0], COLUMNS) else 1


def clears_narrowing(ends: _Array, rounded: _Array, asked: bool) -> bool:
    """Whether each column's extremes as float32 show that `as_floats` would find no loss.

    `rounded` says which columns changed at all.
    """
    low, high = ends[rounded].T
    largest = np.maximum(-low, high)
    if asked or not (largest < 2**24).all():
        return asked and bool(np.isfinite(largest).all())
    return bool((np.spacing(largest) < BLUR * (high - low)).all())


def _extremes(values: _Array) -> tuple[Any, Any]:
    return np.fmin.reduce(values, None), np.fmax.reduce(values, None)


def _changed(pairs: list[tuple[_Array, _Array]], asked: bool) -> str | None:
    """A value that overflowed, or a whole number that became another."""
    for wide, narrow in pairs:
        large = abs(narrow) >= 2**24
        before, after = wide[large], narrow[large]
        changed = np.isinf(after) & np.isfinite(before)
        if not asked:
            # Beyond 2**53 every float64 is whole, and counts nothing.
            changed |= (before != after) & (before == np.trunc(before)) & (abs(before) <= 2**53)
        if changed.any():
            return f"changes {before[changed][0]:.17g} to {after[changed][0]:.17g}."
    return None


def _blurred(pairs: list[tuple[_Array, _Array]], noise: float = 0) -> str | None:
    spread = rounding = 0.0
    for wide, narrow in pairs:
        low, high = _extremes(wide)
        if not np.isfinite(high - low):
            finite = np.isfinite(wide)
            wide, narrow = wide[finite], narrow[finite]
            low, high = _extremes(wide) if wide.size else (0, 0)
        if high - low > noise * abs(high):
            spread = max(spread, high - low)
            rounding = max(rounding, np.fmax.reduce(abs(wide - narrow), None))
    if rounding <= BLUR * spread:
        return None
    return f"moves values by up to {rounding:.3g}, and they span only {spread:.3g}."


def _blurred_column(wide: _Array, narrow: _Array, step: float) -> str | None:
    """No value was rounded by as much as `step`."""
    if columns_of(wide.shape) == 1:
        return None
    # A few rows are enough to show that a column's spread is wide.
    spreads = np.ptp(narrow[:: max(len(wide) // 64, 1)], axis=0)
    for column in np.flatnonzero(~(step < BLUR * spreads)):
        if loss := _blurred([(wide[:, column], narrow[:, column])], NOISE):
            return f"blurs column {column}: it {loss}"
    return None
