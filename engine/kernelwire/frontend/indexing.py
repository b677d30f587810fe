"""Square brackets, to read and to assign: slices, integer arrays and masks.

Arrays of indices all come down to picking rows: their axes are moved to the front and merged into
one, which `gather` and `scatter` then index.
"""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..dtypes import INT32
from .array import TracedArray, array_of, operand, static, traced_size, translates, value_of
from .shapes import along, moved, reshaped, transposed
from .steps import cast, node, operation, outputs, shared, size_of, type_of
from .values import OPERATION, Value, refusal


def _items(x: Value, index: Any) -> list[Any]:
    """Each item as a number, a slice, None, `...` or a value."""
    items = []
    for item in index if isinstance(index, tuple) else (index,):
        if isinstance(item, TracedArray) and item.value.known is not None:
            item = static(item, "an index")
        if isinstance(item, TracedArray | np.ndarray | list | tuple | range):
            item = list(item) if isinstance(item, range) else item
            item = value_of(np.zeros(0, INT32) if isinstance(item, list) and not item else item)
            if item.dtype.kind not in "biu":
                raise refusal(f"indices must be integers or booleans, not {item.dtype}.")
        elif isinstance(item, bool | np.bool_) or not (
            item is None or item is ... or isinstance(item, slice | int | np.integer)
        ):
            raise refusal(f"{item!r} is no index.")
        else:
            item = static(item, "the ends of a slice")
        items.append(item)
    if sum(map(_axes_used, items)) > x.ndim:
        raise refusal(f"the index has more axes than {x.form.describe()}.")
    return items


def _axes_used(item: Any) -> int:
    if isinstance(item, Value) and item.dtype.kind == "b":
        return item.ndim
    return int(item is not None and item is not ...)


def _spelled(items: list[Any]) -> str:
    def word(item: Any) -> str:
        if not isinstance(item, slice):
            return "..." if item is ... else str(item)
        ends = [item.start, item.stop, *([] if item.step is None else [item.step])]
        return ":".join("" if end is None else str(end) for end in ends)

    return ", ".join(map(word, items)) or "..."


def _is_whole(items: list[Any]) -> bool:
    return all(item is ... or item == slice(None) for item in items)


def sliced(x: Value, items: list[Any]) -> Value:
    return x if _is_whole(items) else shared("slice", x, index=_spelled(items))


def _assigned(x: Value, items: list[Any], values: Any) -> Value:
    is_like = isinstance(values, Value) and values.shape == x.shape and 1 not in x.shape
    if _is_whole(items) and is_like:
        return values  # type: ignore[no-any-return]
    return node("assign", {"x": x, "values": values}, index=_spelled(items))


@dataclass
class _Picking:
    """An index with arrays in it: `basic` comes first, and leaves `axes` for the `arrays`.

    Their own axes then stand at `place` in the result.
    """

    basic: list[Any]
    axes: list[int]
    arrays: list[Value]
    place: int

    @classmethod
    def of(cls, x: Value, items: list[Any]) -> "_Picking":
        picks = [i for i, item in enumerate(items) if isinstance(item, Value | int)]
        are_adjacent = picks[-1] - picks[0] == len(picks) - 1
        basic: list[Any] = []
        axes: list[int] = []
        arrays: list[Any] = []
        for item in items:
            if item is ...:
                basic += [slice(None)] * (x.ndim - sum(map(_axes_used, items)))
            elif isinstance(item, Value):
                first = sum(not isinstance(earlier, int) for earlier in basic)
                axes += range(first, first + _axes_used(item))
                basic += [slice(None)] * _axes_used(item)
                arrays.append(item)
            else:
                basic.append(item)
        return cls(basic, axes, arrays, axes[0] if are_adjacent and axes else 0)

    def order(self, ndim: int) -> list[int]:
        return [*self.axes, *(axis for axis in range(ndim) if axis not in self.axes)]

    def mask(self, front: Value) -> Value | None:
        """The one array, if that is a mask."""
        start = 0
        for item in self.arrays:
            picked = front.shape[start : start + _axes_used(item)]
            if item.dtype.kind == "b" and item.shape != picked:
                raise refusal(f"the mask is {item.form.describe()}, and its axes are {picked}.")
            start += len(picked)
        (first, *others) = self.arrays
        return first if not others and first.dtype.kind == "b" else None

    def rows(self, front: Value) -> tuple[Value, Value]:
        """The array with its indexed axes merged, and the rows of that which are picked."""
        rest = [size_of(front, axis) for axis in range(len(self.axes), front.ndim)]
        merged = front if len(self.axes) == 1 else reshaped(front, [-1, *rest])
        if (mask := self.mask(front)) is not None:
            return merged, _true_places(mask)
        indices: list[Any] = []
        for item in self.arrays:
            indices += nonzero(item) if item.dtype.kind == "b" else [item]
        if len(indices) == 1:
            return merged, value_of(indices[0])
        flat: Any = None
        inside: Any = None
        for axis, index in enumerate(indices):
            at, size = array_of(index), traced_size(front, axis)
            fits = (at >= -size) & (at < size)
            flat = at % size if flat is None else flat * size + at % size
            inside = fits if inside is None else inside & fits
        # An index that leaves its own axis must not land in another row.
        return merged, value_of(np.where(inside, flat, 2**31 - 1))


def _true_places(mask: Value) -> Value:
    return outputs("compact", {"x": mask, "mask": mask}, {})["indices"]


def _gathered(x: Value, rows: Value) -> Value:
    picked = node("gather", {"x": x, "indices": rows})
    picked.varies = rows.varies
    return picked


@translates(operator.getitem)
def read(array: TracedArray, index: Any) -> Any:
    x = array.value
    if isinstance(index, str):
        return array.view(shared("field", x, name=index))
    items = _items(x, index)
    if not any(isinstance(item, Value) for item in items):
        part = sliced(x, items)
        if not part.ndim:
            return part
        view = array.view(part)
        view.origin = array, _spelled(items)
        return view
    picking = _Picking.of(x, items)
    base = sliced(x, picking.basic)
    front = transposed(base, picking.order(base.ndim))
    if (mask := picking.mask(front)) is not None:
        picked = shared("compact", front, {"mask": mask})
    else:
        picked = _gathered(*picking.rows(front))
    own = picked.ndim - (front.ndim - len(picking.axes))
    return moved(picked, range(own), range(picking.place, picking.place + own))


@translates(operator.setitem)
def write(array: TracedArray, index: Any, new: Any, op: str = "set") -> None:
    # `u[1:] += 1` writes to a view, and then assigns that view to where it came from.
    source, place = new.origin or (None, "") if isinstance(new, TracedArray) else (None, "")
    is_back = source is array and new is array.memory.writer
    if is_back and array.writes_seen == array.memory.writes - 1:
        array.writes_seen += 1
        if _spelled(_items(array.value, index)) != place:
            array.writes_seen -= 1
    x, values = array.value, operand(new)
    items = _items(x, index)
    if isinstance(values, Value) or type_of(x) != x.dtype:
        values = cast(values, type_of(x))
    else:
        values = np.array(values).astype(x.dtype).item() if x.dtype.kind in "biu" else values
    if any(isinstance(item, Value) for item in items):
        picking = _Picking.of(x, items)
        base = sliced(x, picking.basic)
        order = picking.order(base.ndim)
        front = _put(transposed(base, order), picking, values, op)
        result = _assigned(x, picking.basic, transposed(front, np.argsort(order).tolist()))
    else:
        result = _assigned(x, items, values)
    array.write(cast(result, type_of(x)))


def _put(front: Value, picking: _Picking, values: Any, op: str) -> Value:
    rest = front.ndim - len(picking.axes)
    if op == "set" and (mask := picking.mask(front)) is not None:
        is_alike = not isinstance(values, Value) or values.ndim <= rest - picking.place
        whole = values if is_alike else None if picking.place else _unmasked(values, mask, rest, {})
        if whole is not None:
            test = sliced(mask, [..., *[None] * rest])
            return operation("where", test, whole, front)
    merged, rows = picking.rows(front)
    if picking.place and isinstance(values, Value) and values.ndim:
        values = sliced(values, [*[None] * (rows.ndim + rest - values.ndim), ...])
        values = moved(values, range(picking.place, picking.place + rows.ndim), range(rows.ndim))
    result = node("scatter", {"x": merged, "indices": rows, "values": values}, op=op)
    result.varies = merged.varies
    return result if merged is front else reshaped(result, size_of(front))


def _unmasked(x: Any, mask: Value, rest: int, done: dict[Value, Any]) -> Any:
    """`f(a[mask], b[mask])` as `f(a, b)`, if it is elementwise: then no length is read back."""
    if not isinstance(x, Value) or (x.ndim <= rest and not x.varies):
        return x
    if x not in done:
        step, done[x] = x.step, None
        if step.type == "compact" and not x.port and x.ndim == rest + 1:
            done[x] = step.inputs["x"] if _is_same(step.inputs["mask"], mask) else None
        elif step.type in (OPERATION, "cast"):
            parts = [_unmasked(part, mask, rest, done) for part in step.inputs.values()]
            if all(part is not None for part in parts):
                is_cast = step.type == "cast"
                done[x] = (
                    cast(parts[0], step.params["dtype"])
                    if is_cast
                    else operation(step.params["op"], *parts)
                )
    return done[x]


def _is_same(a: Any, b: Any) -> bool:
    """Whether two masks are one, or are written alike, as `x < 0` is twice."""
    if a is b or not (isinstance(a, Value) and isinstance(b, Value)):
        return bool(a == b)
    if not a.step.type == b.step.type == OPERATION or a.step.params != b.step.params:
        return False
    return all(map(_is_same, a.step.inputs.values(), b.step.inputs.values()))


@translates(np.ufunc.at)
def at(ufunc: np.ufunc, array: Any, index: Any, values: Any) -> None:
    ops = {"add": "add", "subtract": "add", "minimum": "min", "maximum": "max"}
    if ufunc.__name__ not in ops:
        raise refusal(f"np.{ufunc.__name__}.at is not offered in a traced function.")
    if not isinstance(array, TracedArray):
        raise refusal("a NumPy array cannot hold traced values. Make it with `like=x`.")
    if not any(isinstance(item, Value) for item in _items(array.value, index)):
        array[index] = ufunc(array[index], values)
    else:
        write(array, index, -values if ufunc is np.subtract else values, ops[ufunc.__name__])


@translates(np.flatnonzero)
def flatnonzero(a: Any) -> Value:
    return _true_places(value_of(a))


@translates(np.nonzero)
def nonzero(a: Any) -> tuple[Any, ...]:
    x = value_of(a)
    sizes = [traced_size(x, axis) for axis in range(x.ndim)]
    return unravel_index(TracedArray(_true_places(x)), sizes)


@translates(np.argwhere)
def argwhere(a: Any) -> Any:
    return np.stack(nonzero(a), -1)


@translates(np.unravel_index)
def unravel_index(indices: Any, shape: Any) -> tuple[Any, ...]:
    places = []
    for size in list(shape)[:0:-1]:
        places.append(indices % size)
        indices = indices // size
    return indices, *places[::-1]


@translates(np.take)
def take(a: Any, indices: Any, axis: int | None = None, mode: str = "raise") -> Any:
    x: Any = np.ravel(array_of(a)) if axis is None else array_of(a)
    axis = static(axis or 0, "the axis") % x.ndim
    if mode != "raise":
        size = traced_size(x, axis)
        indices = indices % size if mode == "wrap" else np.clip(indices, 0, size - 1)
    return along(x, axis, indices).copy()


def positions(x: Value, axis: int) -> Any:
    """0, 1, 2… along one axis of `x`, in a shape that broadcasts against it."""
    line = node("arange", {}, stop=size_of(x, axis))
    return TracedArray(sliced(line, [slice(None), *[None] * (x.ndim - 1 - axis % x.ndim)]))


@translates(np.take_along_axis)
def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Any:
    x: Any = np.ravel(array_of(arr)) if axis is None else array_of(arr)
    axis = static(axis or 0, "the axis") % x.ndim
    return x[tuple(indices if a == axis else positions(x.value, a) for a in range(x.ndim))]


@translates(np.copyto)
def copyto(dst: Any, src: Any, where: Any = True) -> None:
    dst[...] = src if where is True else np.where(where, src, dst)
