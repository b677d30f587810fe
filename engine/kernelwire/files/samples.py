"""Changing the type of numbers on their way to or from a file."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..dtypes import Array, DType
from ..errors import FileError

Warn: TypeAlias = Callable[[str], None]


def chosen(dtype: str | None, allowed: tuple[str, ...]) -> DType:
    """The sample type asked for, or else the first that the format allows."""
    if dtype is not None and dtype not in allowed:
        raise FileError(f"this format stores {' or '.join(allowed)}, not {dtype}.")
    return np.dtype(dtype or allowed[0])


def check_real(array: Array) -> None:
    if array.dtype.names:
        raise FileError("a table can be written as .csv, .tsv, .npy or .npz.")
    if array.dtype.kind == "c":
        raise FileError("this format holds no complex numbers. Take their abs, or write .npy.")


def clipped(array: Array, low: float, high: float, warn: Warn, slack: float = 0) -> Array:
    """`array` within `low`…`high` and without NaN. Overshooting by `slack` goes unremarked."""
    inside = np.count_nonzero((array >= low - slack) & (array <= high + slack))
    if inside < array.size:
        gaps = np.isnan(array)
        warn(
            f"{array.size - inside:,} of {array.size:,} values were clipped to {low}…{high}"
            + (f"; {np.count_nonzero(gaps):,} of them were NaN, now 0." if gaps.any() else ".")
        )
        array = np.where(gaps, 0, array)
    result: Array = np.clip(array, low, high)
    return result


def converted(array: Array, dtype: DType, warn: Warn) -> Array:
    """The same numbers in `dtype`, as near as it can hold them."""
    if array.dtype == dtype:
        return array
    if array.dtype.names:
        raise FileError("a table keeps the types of its fields. Leave dtype unset.")
    if array.dtype.kind == "c" and dtype.kind != "c":
        raise FileError(f"complex numbers cannot become {dtype.name}. Take their abs first.")
    if dtype.kind in "iu" and array.dtype.kind != "b":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        if array.dtype.kind == "f":
            array = np.trunc(array, dtype=np.float64)
            # The largest 64-bit integer would round up, past itself, on becoming a float.
            high = min(high, int(np.nextafter(float(high + 1), 0)))
        return clipped(array, low, high, warn).astype(dtype)
    with np.errstate(over="ignore"):
        result = array.astype(dtype)
    if lost := np.count_nonzero(np.isinf(result) & np.isfinite(array)):
        warn(f"{lost:,} of {array.size:,} values are too large for {dtype.name}, and became inf.")
    return result


def as_samples(picture: Array, dtype: DType, warn: Warn) -> Array:
    """A picture in `dtype`. Floats from 0 to 1 span an integer type; integers keep their value."""
    if dtype.kind not in "iu" or picture.dtype.kind in "iu":
        return converted(picture, dtype, warn)
    if dtype.itemsize > 4:
        raise FileError(f"floats cannot be scaled to {dtype.name}. Cast them first.")
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    levels = picture.astype(np.float32 if dtype.itemsize == 1 else np.float64, copy=False)
    # A blur of white comes to 1.0000001, which loses nothing.
    levels = clipped(levels, 0, 1, warn, slack=0.5 / (high - low))
    samples: Array = np.rint(levels * (high - low) + low).astype(dtype)
    return samples


def as_levels(samples: Array) -> Array:
    """Samples as floats, an integer type's whole range becoming 0…1."""
    if samples.dtype.kind not in "iu":
        return samples.astype(np.float32, copy=False)
    low, high = np.iinfo(samples.dtype).min, np.iinfo(samples.dtype).max
    return ((samples.astype(np.float64) - low) / (high - low)).astype(np.float32)
