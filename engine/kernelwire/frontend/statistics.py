"""NumPy's reductions, running sums, differences, sorting and counting."""

from functools import partial
from math import prod
from typing import Any

import numpy as np

from ..dtypes import INT64, UINT64
from .array import (
    TRANSLATIONS,
    TracedArray,
    array_of,
    fixed,
    operand,
    static,
    traced_size,
    translates,
    value_of,
)
from .indexing import positions
from .shapes import along, axes_of, axis_of, moved
from .steps import cast, node, outputs, shared
from .values import Value, refusal


def _reduced(x: Any, op: str, axis: Any, keepdims: Any, skip_nan: bool, q: Any = None) -> Any:
    axis, keepdims = static(axis, "the axis"), bool(keepdims) or None
    value = shared(
        "reduce", value_of(x), op=op, axis=axis, keepdims=keepdims, skip_nan=skip_nan or None, q=q
    )
    value.varies = value.varies and axis is not None
    return TracedArray(value)


def _extreme(op: str, skip_nan: bool, a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _reduced(a, op, axis, keepdims, skip_nan)


def _total(
    op: str, skip_nan: bool, a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False
) -> Any:
    if dtype is None:
        return _reduced(a, op, axis, keepdims, skip_nan)
    return _reduced(a.astype(dtype), op, axis, keepdims, skip_nan).astype(dtype)


def _spread(
    op: str, skip_nan: bool, a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: bool = False
) -> Any:
    if isinstance(ddof, int) and not ddof:
        return _reduced(a, op, axis, keepdims, skip_nan)
    if skip_nan or value_of(a).varies:
        counted = ~np.isnan(a) if skip_nan else np.ones_like(a, bool)
        count = counted.sum(axis, keepdims=keepdims)
    else:
        count = array_of(prod(traced_size(a, one) for one in axes_of(axis, np.ndim(a))))
    count = count.astype(np.float32)
    variance = _reduced(a, "var", axis, keepdims, skip_nan) * count / np.maximum(count - ddof, 0)
    return np.sqrt(variance) if op == "std" else variance


def _quantile(
    scale: int,
    skip_nan: bool,
    a: Any,
    q: Any,
    axis: Any = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Any:
    if method != "linear":
        raise refusal("quantiles are offered by the method linear.")
    percents = (np.asarray(static(q, "q"), float) * scale).tolist()
    return _reduced(a, "percentile", axis, keepdims, skip_nan, percents)


def _running(op: str, a: Any, axis: Any = None, dtype: Any = None) -> Value:
    x = value_of(a)
    if dtype is None and op in ("sum", "prod") and x.dtype.kind in "biu":
        dtype = UINT64 if x.dtype.kind == "u" else INT64
    inputs = {"x": x if dtype is None else cast(x, dtype)}
    return node("scan", inputs, op=op, axis=static(axis, "the axis"))


for _prefix, _skip in (("", False), ("nan", True)):
    for _ops, _family in (
        (("min", "max", "argmin", "argmax", "median"), _extreme),
        (("sum", "prod", "mean"), _total),
        (("std", "var"), _spread),
    ):
        for _op in _ops:
            TRANSLATIONS[getattr(np, _prefix + _op)] = partial(_family, _op, _skip)
    TRANSLATIONS[getattr(np, _prefix + "percentile")] = partial(_quantile, 1, _skip)
    TRANSLATIONS[getattr(np, _prefix + "quantile")] = partial(_quantile, 100, _skip)
TRANSLATIONS |= {
    np.amin: TRANSLATIONS[np.min],
    np.amax: TRANSLATIONS[np.max],
    np.any: partial(_extreme, "any", False),
    np.all: partial(_extreme, "all", False),
    np.cumsum: partial(_running, "sum"),
    np.cumprod: partial(_running, "prod"),
}
_COMBINING = {
    "add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max",
    "logical_and": "all", "logical_or": "any",
}  # fmt: skip


def _combining(ufunc: np.ufunc) -> str:
    if ufunc.__name__ not in _COMBINING:
        raise refusal(f"np.{ufunc.__name__} is not offered along an axis.")
    return _COMBINING[ufunc.__name__]


@translates(np.ufunc.reduce)
def ufunc_reduce(ufunc: np.ufunc, array: Any, axis: Any = 0, *, keepdims: bool = False) -> Any:
    return _reduced(array, _combining(ufunc), axis, keepdims, False)


@translates(np.ufunc.accumulate)
def ufunc_accumulate(ufunc: np.ufunc, array: Any, axis: int = 0, dtype: Any = None) -> Value:
    return _running(_combining(ufunc), array, axis, dtype)


@translates(np.ufunc.outer)
def ufunc_outer(ufunc: np.ufunc, a: Any, b: Any) -> Any:
    return ufunc(array_of(a)[(..., *[None] * np.ndim(b))], b)


@translates(np.ptp)
def ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return a.max(axis, keepdims=keepdims) - a.min(axis, keepdims=keepdims)


@translates(np.count_nonzero)
def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return (a if a.dtype == bool else a != 0).sum(axis, keepdims=keepdims)


@translates(np.average)
def average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: bool = False) -> Any:
    if weights is None:
        return a.mean(axis, keepdims=keepdims)
    a, weights = array_of(a), array_of(weights)
    if weights.ndim != a.ndim:
        weights = weights[(..., *[None] * (a.ndim - 1 - axis_of(axis, a.ndim)))]
        weights = weights[(*[None] * (a.ndim - weights.ndim), ...)]
    return (a * weights).sum(axis, keepdims=keepdims) / weights.sum(axis, keepdims=keepdims)


@translates(np.diff)
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    a = array_of(a)
    axis = axis_of(axis, a.ndim)

    def end(x: Any) -> Any:
        edge = along(a, axis, slice(1))
        return x if np.ndim(x) else np.broadcast_arrays(x, edge)[0]

    if prepend is not None or append is not None:
        parts = [x if x is a else end(x) for x in (prepend, a, append) if x is not None]
        a = np.concatenate(parts, axis)
    for _ in range(n):
        after, before = along(a, axis, slice(1, None)), along(a, axis, slice(-1))
        a = after != before if a.dtype == bool else after - before
    return a


@translates(np.gradient)
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    axes = axes_of(axis, f.ndim)
    spacings = varargs * len(axes) if len(varargs) == 1 else varargs or (None,) * len(axes)
    if len(spacings) != len(axes) or any(np.ndim(step) for step in varargs):
        raise refusal("np.gradient is offered with one spacing, or one number for each axis.")
    order = static(edge_order, "edge_order")
    slopes = []
    for along_axis, spacing in zip(axes, spacings, strict=True):
        slope = TracedArray(node("gradient", {"x": f.value}, axis=along_axis, edge_order=order))
        slopes.append(slope if spacing is None else slope / spacing)
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


@translates(np.trapezoid)
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    y = np.moveaxis(array_of(y), axis, -1)
    if x is not None:
        dx = np.diff(x if np.ndim(x) == 1 else np.moveaxis(x, axis, -1))
    return (dx * (y[..., 1:] + y[..., :-1]) / 2).sum(-1)


def _sorted(port: str, a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Value:
    x = value_of(np.ravel(a) if axis is None else a)
    axis, last = axis_of(-1 if axis is None else axis, x.ndim), x.ndim - 1
    return moved(outputs("sort", {"x": moved(x, [axis], [last])}, {})[port], [last], [axis])


TRANSLATIONS[np.partition] = lambda a, kth, axis=-1: _sorted("out", a, axis)
TRANSLATIONS[np.argpartition] = lambda a, kth, axis=-1: _sorted("indices", a, axis)
TRANSLATIONS |= {np.sort: partial(_sorted, "out"), np.argsort: partial(_sorted, "indices")}


@translates(np.unique)
def unique(ar: Any, *, return_counts: bool = False) -> Any:
    ordered = np.sort(ar, None)
    place, before = positions(value_of(ordered), 0), np.roll(ordered, 1)
    is_first = (place == 0) | ((ordered != before) & ~np.isnan(before))
    if not return_counts:
        return ordered[is_first]
    count = traced_size(ordered)
    return ordered[is_first], np.diff(place[is_first], append=count)


@translates(np.histogram)
def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool = False, weights: Any = None
) -> tuple[Any, Any]:
    inputs = {"x": value_of(a)} | ({} if weights is None else {"weights": value_of(weights)})
    params = {"bins": np.asarray(static(bins, "the bins")).tolist()}
    if range is not None:
        ends = fixed(range)
        is_data = any(isinstance(end, Value) for end in ends)
        params["range"] = operand(range) if is_data else [float(end) for end in ends]
    found = outputs("histogram", inputs, params)
    found["out"].varies = found["edges"].varies = False
    counts, edges = TracedArray(found["out"]), TracedArray(found["edges"])
    return counts / np.diff(edges) / counts.sum() if density else counts, edges


@translates(np.bincount)
def bincount(x: Any, weights: Any = None, minlength: int = 0) -> Any:
    x = array_of(x)
    if x.ndim != 1 or x.dtype.kind not in "biu":
        raise refusal(f"np.bincount takes one row of whole numbers, not {x.describe()}.")
    x = x.astype(np.int32)
    may_be_empty = x.value.varies or not x.value.form.size
    largest = (np.append(x, -1) if may_be_empty else x).max()
    length = np.maximum(largest + 1, static(minlength, "minlength"))
    start = 0 if weights is None else 0.0
    counts = TracedArray(node("fill", {}, shape=[length.value], value=start))
    # To `scatter`, a negative index counts from the end, and here it is an error.
    np.add.at(counts, np.where(x < 0, 2**31 - 1, x), 1 if weights is None else weights)
    return counts.astype(INT64) if weights is None else counts


@translates(np.searchsorted)
def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    """A binary search, of as many rounds as the length of `a` has bits."""
    a, v = array_of(a), array_of(v)
    length, found = len(a), np.zeros_like(v, np.int32)
    for bit in reversed(range(length.bit_length())):
        further = found + 2**bit
        seen = a[np.minimum(further, length) - 1]
        is_before = (seen < v) if side == "left" else (seen <= v)
        if v.dtype.kind == "f":
            is_before |= np.isnan(v) & (~np.isnan(seen) | (side != "left"))
        found = np.where(is_before & (further <= length), further, found)
    return found


@translates(np.digitize)
def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    bins, side = array_of(bins), "left" if right else "right"
    falling = len(bins) - searchsorted(bins[::-1], x, side)
    return np.where(bins[0] <= bins[-1], searchsorted(bins, x, side), falling)


@translates(np.interp)
def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    x, xp, fp = array_of(x), array_of(xp), array_of(fp)
    after = np.clip(searchsorted(xp, x, "right"), 1, len(xp) - 1)
    x0, x1, y0, y1 = xp[after - 1], xp[after], fp[after - 1] * 1.0, fp[after]
    inside = np.where(x == x1, y1, y0 + (x - x0) / (x1 - x0) * (y1 - y0))
    left, right = fp[0] if left is None else left, fp[-1] if right is None else right
    return np.where(x < xp[0], left, np.where(x > xp[-1], right, inside))


@translates(np.isin)
def isin(element: Any, test_elements: Any, *, invert: bool = False) -> Any:
    found = (array_of(element)[..., None] == np.ravel(test_elements)).any(-1)
    return ~found if invert else found


@translates(np.histogram2d)
def histogram2d(x: Any, y: Any, bins: Any = 10, range: Any = None, *, weights: Any = None) -> Any:
    sizes, ends = np.broadcast_to(static(bins, "the bins"), 2).tolist(), static(range, "the range")
    inputs = {"points": np.stack([x, y], -1), "values": weights}
    wires = {port: value_of(given) for port, given in inputs.items() if given is not None}
    counts = node("splat", wires, shape=sizes, range=ends)
    counts.varies = False
    edges = map(histogram, (x, y), sizes, ends or (None, None))
    return counts, *(pair[1] for pair in edges)
