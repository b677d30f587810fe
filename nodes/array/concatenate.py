"""`concatenate` and `stack`."""

from collections.abc import Mapping
from math import prod
from typing import TypeVar

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Array,
    Buffer,
    DType,
    Inputs,
    Term,
    describe,
    node,
    promote,
    reshaped,
    term,
)

from ..buffer.shapes import counted, whole_axes
from ..table.words import as_words
from .join import joined

T = TypeVar("T")

AXES = [{"axis": 0}, {"axis": -1}]


def _in_order(parts: Mapping[str, T]) -> dict[str, T]:
    """By name, with the numbers in names counted: b before c, and part2 before part10."""

    def rank(name: str) -> tuple[str, int]:
        stem = name.rstrip("0123456789")
        return stem, int(name[len(stem) :] or -1)

    return {name: parts[name] for name in sorted(parts, key=rank)}


def _alike(parts: Inputs) -> tuple[dict[str, Term], DType]:
    """The parts in order as terms of one type, tables as their words, and the result's type."""
    if not parts:
        raise NodeError("there is nothing to join. Wire the inputs a, b and so on.")
    parts = _in_order(parts)
    kinds = [part.dtype if isinstance(part, Buffer | Term) else part for part in parts.values()]
    tables = {n: p for n, p in parts.items() if isinstance(p, Buffer) and p.dtype.names}
    if not tables:
        dtype = promote(*kinds)
        return {name: term(part, dtype) for name, part in parts.items()}, dtype
    dtype = next(iter(tables.values())).dtype
    if len(tables) < len(parts) or any(table.dtype != dtype for table in tables.values()):
        raise NodeError("a table joins only tables with the same fields, of the same types.")
    return {name: term(as_words(table)) for name, table in tables.items()}, dtype


def _axes(terms: dict[str, Term], dtype: DType) -> int:
    return next(iter(terms.values())).ndim - bool(dtype.names)


def _flat(part: Term, dtype: DType) -> Term:
    words = part.shape[-1:] if dtype.names else ()
    return reshaped(part, (part.size // prod(words), *words), bool(words))


def _misfit(terms: dict[str, Term], dtype: DType, need: str) -> NodeError:
    end = -1 if dtype.names else None
    shapes = ", ".join(f"{name} is {describe(part.shape[:end])}" for name, part in terms.items())
    return NodeError(f"the inputs must have {need}, but {shapes}.")


def _arrays(parts: dict[str, Array]) -> list[Array]:
    arrays = [np.asarray(part) for part in _in_order(parts).values()]
    if arrays[0].dtype.names:
        return arrays
    return [array.astype(promote(*(array.dtype for array in arrays))) for array in arrays]


@node(
    reference=lambda axis, **parts: np.concatenate(_arrays(parts), axis),
    examples=AXES,
    reach=whole_axes,
)
def concatenate(parts: Inputs, axis: int | None = 0) -> Buffer:
    """Join the inputs a, b, … end to end, in the order of their names, as `np.concatenate`.

    Args:
        axis: The axis along which they meet. Their other axes must agree. With null, they are
            flattened first.
    """
    terms, dtype = _alike(parts)
    if axis is None:
        axis, terms = 0, {name: _flat(part, dtype) for name, part in terms.items()}
    if not _axes(terms, dtype):
        raise NodeError("single numbers have no axis to meet along. `stack` joins them.")
    (axis,) = counted([axis], _axes(terms, dtype))
    if len({(t.ndim, *t.shape[:axis], *t.shape[axis + 1 :]) for t in terms.values()}) > 1:
        raise _misfit(terms, dtype, f"one shape apart from axis {axis}")
    out = joined(list(terms.values()), axis)
    return out.view(out.shape[:-1], dtype) if dtype.names else out


@node(reference=lambda axis, **parts: np.stack(_arrays(parts), axis), examples=AXES, reach=0)
def stack(parts: Inputs, axis: int = 0) -> Buffer:
    """Join the inputs a, b, … along a new axis, in the order of their names, as `np.stack`.

    Up to four H×W inputs stacked on the last axis become the channels of a picture.

    Args:
        axis: Where the new axis goes; -1 is last.
    """
    terms, dtype = _alike(parts)
    (axis,) = counted([axis], _axes(terms, dtype) + 1)
    shape, *others = {part.shape for part in terms.values()}
    if others:
        raise _misfit(terms, dtype, "one shape")
    channels = any(part.channels for part in terms.values())
    if axis == len(shape):
        channels = len(shape) == 2 and len(terms) <= 4 and not channels
    layer = (*shape[:axis], 1, *shape[axis:])
    out = joined([reshaped(part, layer, channels) for part in terms.values()], axis)
    return out.view(out.shape[:-1], dtype) if dtype.names else out
