"""NumPy's functions that move elements about: reshaping, joining, flipping and padding."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .array import (
    ARITHMETIC,
    TRANSLATIONS,
    TracedArray,
    array_of,
    by_letter,
    fixed,
    operand,
    static,
    translates,
    value_of,
)
from .steps import node, shared, size_of
from .values import Value, refusal

TRANSLATIONS[np.shape] = lambda a: a.shape
TRANSLATIONS[np.ndim] = lambda a: a.ndim
ARITHMETIC.add(np.ndim)
TRANSLATIONS[np.size] = lambda a, axis=None: a.size if axis is None else a.shape[axis]


def axis_of(axis: Any, ndim: int) -> int:
    return int(normalize_axis_index(static(axis, "the axis"), ndim))


def axes_of(axes: Any, ndim: int) -> list[int]:
    """Counted from the first. None is all of them."""
    return list(range(ndim) if axes is None else normalize_axis_tuple(static(axes, "axes"), ndim))


def along(x: Any, axis: int, index: Any) -> Any:
    return x[(*[slice(None)] * axis, index)]


def reshaped(x: Value, shape: Any) -> Value:
    return shared("reshape", x, shape=shape)


def transposed(x: Value, axes: list[int]) -> Value:
    return x if axes == list(range(x.ndim)) else shared("transpose", x, axes=axes)


def moved(x: Value, source: Iterable[int], destination: Iterable[int]) -> Value:
    places = dict(zip(destination, source, strict=True))
    others = iter(axis for axis in range(x.ndim) if axis not in places.values())
    return transposed(x, [places[a] if a in places else next(others) for a in range(x.ndim)])


@translates(np.reshape)
def reshape(a: Any, shape: Any, order: str = "C") -> Any:
    if order != "C":
        raise refusal("only C order is offered.")
    sizes = [int(size) for size in np.atleast_1d(static(shape, "a shape"))]
    return a.view(a.value if sizes == [-1] and a.ndim == 1 else reshaped(a.value, sizes))


@translates(np.ravel)
def ravel(a: Any, order: str = "C") -> Any:
    return reshape(a, -1, order)


@translates(np.copy)
def copy(a: Any, order: str = "K", subok: bool = False) -> Value:
    return value_of(a)


@translates(np.transpose)
def transpose(a: Any, axes: Any = None) -> Any:
    order = axes_of(axes, a.ndim)
    return a.view(transposed(a.value, order[::-1] if axes is None else order))


@translates(np.moveaxis)
def moveaxis(a: Any, source: Any, destination: Any) -> Any:
    return a.view(moved(a.value, axes_of(source, a.ndim), axes_of(destination, a.ndim)))


@translates(np.swapaxes)
def swapaxes(a: Any, axis1: int, axis2: int) -> Any:
    pair = [axis_of(axis1, a.ndim), axis_of(axis2, a.ndim)]
    return a.view(moved(a.value, pair, pair[::-1]))


@translates(np.expand_dims)
def expand_dims(a: Any, axis: Any) -> Any:
    ndim = a.ndim + np.size(static(axis, "the axis"))
    return a[tuple(None if i in axes_of(axis, ndim) else slice(None) for i in range(ndim))]


@translates(np.squeeze)
def squeeze(a: Any, axis: Any = None) -> Any:
    axes = [i for i, n in enumerate(a.shape) if n == 1] if axis is None else axes_of(axis, a.ndim)
    if any(a.value.shape[i] != 1 for i in axes):
        raise refusal(f"only axes of size 1 can be squeezed out of {a.describe()}.")
    return a[tuple(0 if i in axes else slice(None) for i in range(a.ndim))]


@translates(np.atleast_1d)
def atleast_1d(a: Any) -> Any:
    return a if a.ndim else a[None]


@translates(np.atleast_2d)
def atleast_2d(a: Any) -> Any:
    return a if a.ndim > 1 else atleast_1d(a)[None]


@translates(np.atleast_3d)
def atleast_3d(a: Any) -> Any:
    return a if a.ndim > 2 else atleast_2d(a)[..., None]


@translates(np.broadcast_to)
def broadcast_to(array: Any, shape: Any) -> Any:
    sizes = np.atleast_1d(static(shape, "a shape")).tolist()
    return array.view(node("fill", {}, shape=sizes, value=array.value))


@translates(np.broadcast_arrays)
def broadcast_arrays(*arrays: Any) -> tuple[Value, ...]:
    shape = size_of(value_of(sum(map(array_of, arrays[1:]), array_of(arrays[0]))))
    return tuple(node("fill", {}, shape=shape, value=value_of(array)) for array in arrays)


@translates(np.flip)
def flip(m: Any, axis: Any = None) -> Any:
    axes = axes_of(axis, m.ndim)
    return m[tuple(slice(None, None, -1 if i in axes else None) for i in range(m.ndim))]


TRANSLATIONS[np.flipud] = lambda m: m[::-1]
TRANSLATIONS[np.fliplr] = lambda m: m[:, ::-1]


@translates(np.rot90)
def rot90(m: Any, k: int = 1, axes: Any = (0, 1)) -> Any:
    turns = static(k, "the number of turns") % 4
    if turns % 2:
        return swapaxes(flip(m, axes[turns == 1]), *axes)
    return flip(m, axes) if turns else m[...]


@translates(np.roll)
def roll(a: Any, shift: Any, axis: Any = None) -> Value:
    x, axis = value_of(a), static(axis, "the axis")
    shift, axis = fixed(shift), 0 if x.ndim == 1 and not axis else axis
    # A roll of a roll is one diagonal move.
    inner = x.step.params if x.step.type == "roll" and not x.step.name else {}
    moves = [inner.get("shift"), inner.get("axis"), shift, axis]
    if all(isinstance(number, int) for number in moves):
        x, shift, axis = x.step.inputs["x"], moves[0::2], moves[1::2]
    return node("roll", {"x": x}, shift=shift, axis=axis)


@translates(np.pad)
def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Value:
    x, width = value_of(array), np.asarray(static(pad_width, "the width"))
    # The node leaves a picture's channels alone, unless they have a pair of their own.
    pairs = np.broadcast_to(width, (x.ndim, 2)) if x.form.channels or width.ndim > 1 else width
    if not isinstance(constant_values, TracedArray) and np.ndim(constant_values):
        raise refusal("np.pad is offered with one constant for all sides.")
    value = operand(constant_values) if mode == "constant" else None
    return node("pad", {"x": x}, width=pairs.tolist(), mode=mode, value=value or None)


def _joined(type: str, arrays: Any, axis: Any, dtype: Any) -> Any:
    parts = by_letter([value_of(part) for part in arrays])
    joined = TracedArray(node(type, parts, axis=static(axis, "the axis")))
    return joined if dtype is None else joined.astype(dtype)


@translates(np.stack)
def stack(arrays: Any, axis: int = 0, *, dtype: Any = None) -> Any:
    return _joined("stack", arrays, axis, dtype)


@translates(np.concatenate)
def concatenate(arrays: Any, axis: int | None = 0, *, dtype: Any = None) -> Any:
    parts = [ravel(array_of(part)) for part in arrays] if axis is None else arrays
    return _joined("concatenate", parts, axis or 0, dtype)


@translates(np.append)
def append(arr: Any, values: Any, axis: int | None = None) -> Any:
    return concatenate([arr, values], axis)


@translates(np.hstack)
def hstack(tup: Any) -> Any:
    parts = [atleast_1d(array_of(part)) for part in tup]
    return concatenate(parts, int(parts[0].ndim > 1))


@translates(np.vstack)
def vstack(tup: Any) -> Any:
    return concatenate([atleast_2d(array_of(part)) for part in tup])


@translates(np.dstack)
def dstack(tup: Any) -> Any:
    parts = [array_of(part) for part in tup]
    if all(part.ndim == 2 for part in parts):
        return stack(parts, -1)
    return concatenate([atleast_3d(part) for part in parts], 2)


@translates(np.column_stack)
def column_stack(tup: Any) -> Any:
    return concatenate([x if x.ndim > 1 else atleast_2d(x).T for x in map(array_of, tup)], 1)


@translates(np.array_split)
def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    cuts, axis = static(indices_or_sections, "where to split"), axis_of(axis, ary.ndim)
    if not np.ndim(cuts):
        each, extra = divmod(ary.shape[axis], cuts)
        cuts = [part * each + min(part, extra) for part in range(1, cuts)]
    return [along(ary, axis, slice(*ends)) for ends in pairwise([None, *cuts, None])]


@translates(np.split)
def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    cuts = static(indices_or_sections, "where to split")
    if not np.ndim(cuts) and ary.shape[axis] % cuts:
        raise refusal(f"axis {axis} of {ary.describe()} does not split into {cuts} equal parts.")
    return array_split(ary, cuts, axis)


@translates(np.repeat)
def repeat(a: Any, repeats: Any, axis: int | None = None) -> Any:
    x = ravel(array_of(a)) if axis is None else array_of(a)
    axis, repeats = axis_of(axis or 0, x.ndim), fixed(repeats)
    if isinstance(repeats, int | np.integer):
        shape = [size_of(x.value, i) for i in range(x.ndim)]
        spread = [*shape[: axis + 1], int(repeats), *shape[axis + 1 :]]
        copies = node("fill", {}, shape=spread, value=expand_dims(x, axis + 1).value)
        return reshaped(copies, [*shape[:axis], -1, *shape[axis + 1 :]])
    rows = node("emit", {"x": moved(x.value, [axis], [0]), "counts": value_of(repeats)})
    return moved(rows, [0], [axis])


@translates(np.tile)
def tile(A: Any, reps: Any) -> Any:
    counts = np.atleast_1d(static(reps, "the number of copies")).tolist()
    tiled = A[(*[None] * (len(counts) - A.ndim), ...)].copy()
    for axis, count in enumerate(counts, tiled.ndim - len(counts)):
        if count != 1:
            tiled = concatenate([tiled] * count or [along(tiled, axis, slice(0))], axis)
    return tiled


@translates(np.lib.stride_tricks.sliding_window_view)
def sliding_window_view(x: Any, window_shape: Any, axis: Any = None) -> Any:
    widths, windows = np.atleast_1d(static(window_shape, "a window")).tolist(), x
    for own, width in zip(axes_of(axis, x.ndim), widths, strict=True):
        ends = [(start, start + 1 - width or None) for start in range(width)]
        windows = stack([along(windows, own, slice(*pair)) for pair in ends], -1)
    return x.view(windows.value)
