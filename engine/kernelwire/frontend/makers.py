"""New arrays: the `…_like` functions, and the makers that are given `like=x`."""

from functools import partial
from typing import Any

import numpy as np

from .array import TRANSLATIONS, array_of, fixed, operand, static, translates, value_of
from .shapes import broadcast_arrays
from .steps import cast, node, size_of
from .values import Value, mapped


def _filled(shape: Any, value: Any, dtype: Any) -> Value:
    value, dtype = operand(value), np.dtype(dtype)
    if dtype.kind == "c" or (dtype.itemsize < 4 and dtype.kind != "b"):
        return cast(node("fill", {}, shape=shape, value=value), dtype)
    if not isinstance(value, Value):
        value = np.array(value).astype(dtype).item() if dtype.kind != "f" else float(value)
    return node("fill", {}, shape=shape, value=value, dtype=dtype.name)


@translates(np.full)
def full(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C") -> Value:
    sizes = np.atleast_1d(static(shape, "a shape")).astype(int).tolist()
    return _filled(sizes, fill_value, value_of(fill_value).dtype if dtype is None else dtype)


@translates(np.full_like)
def full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Value:
    a = array_of(a)
    dtype = a.dtype if dtype is None else dtype
    if shape is not None:
        return full(shape, fill_value, dtype)
    filled = _filled(size_of(a.value), fill_value, dtype)
    filled.varies = a.value.varies
    return filled


def _same_like(value: float, a: Any, dtype: Any = None, *, shape: Any = None) -> Value:
    return full_like(a, value, dtype, shape=shape)


def _same(value: float, shape: Any, dtype: Any = None, order: str = "C") -> Value:
    return full(shape, value, dtype)


for _name, _value in (("zeros", 0.0), ("ones", 1.0), ("empty", 0.0)):
    TRANSLATIONS[getattr(np, _name)] = partial(_same, _value)
    TRANSLATIONS[getattr(np, f"{_name}_like")] = partial(_same_like, _value)


@translates(np.asarray, np.asanyarray, np.ascontiguousarray)
def asarray(a: Any, dtype: Any = None) -> Any:
    x = array_of(a)
    return x if dtype is None or x.dtype == dtype else x.astype(dtype)


@translates(np.array)
def array(object: Any, dtype: Any = None) -> Any:
    return asarray(object, dtype).copy()


@translates(np.arange)
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Value:
    ends = fixed((0, start, step) if stop is None else (start, stop, step))
    start, stop, step = mapped(ends, np.generic, np.generic.item)
    name = None if dtype is None else np.dtype(dtype).name
    return node("arange", {}, start=start, stop=stop, step=step, dtype=name)


@translates(np.linspace)
def linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    count = static(num, "the number of values")
    part: Any = array_of(arange(count)) / max(count - endpoint, 1)
    part = part[(..., *[None] * max(np.ndim(start), np.ndim(stop)))]
    return start * (1 - part) + stop * part


@translates(np.meshgrid)
def meshgrid(*xi: Any, indexing: str = "xy", sparse: bool = False) -> tuple[Any, ...]:
    axes = list(range(len(xi)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    lines = [
        np.ravel(array_of(x))[tuple(slice(None) if i == axis else None for i in range(len(xi)))]
        for x, axis in zip(xi, axes, strict=True)
    ]
    return tuple(line.copy() for line in lines) if sparse else broadcast_arrays(*lines)
