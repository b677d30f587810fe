"""Rows beyond a count, which let one recording serve many counts.

The length of a `Trimmed` output differs from run to run, and shapes are plain integers. So the work
that follows is recorded for a capacity, the count rounded up to a power of two, on buffers whose
last rows are padding. A node takes such inputs only if its type has a `padding` rule that agrees.
Any other node gets the exact rows, and is traced again when their number changes.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from ..dtypes import INT32, Array
from ..ir.buffer import Buffer
from ..ir.elementwise import coordinate
from ..ir.terms import Operand, Patched, Term, apply, broadcast, strided, strides, term
from ..ir.variables import Variable, derived, fixed
from .trace import current, read_variable

# A capacity holds at least so many values, since fewer would be no quicker.
LEAST_VALUES = 2**14

# From a node's parameters, its inputs and the names of those that have padding: whether the rows of
# its outputs have the same padding ("kept") or none ("dropped"). None refuses the padding.
Padding: TypeAlias = Literal["kept", "dropped"] | None
PaddingRule: TypeAlias = Callable[
    [Mapping[str, Any], Mapping[str, Operand], Collection[str]], Padding
]


def rowwise(
    params: Mapping[str, Any], inputs: Mapping[str, Operand], padded: Collection[str]
) -> Padding:
    """The rule of a node whose inputs broadcast, and which works on each row by itself."""
    shapes = {name: getattr(value, "shape", ()) for name, value in inputs.items()}
    axes = max(map(len, shapes.values()))
    lined_up = all(
        len(shape) == axes if name in padded else len(shape) < axes or shape[:1] == (1,)
        for name, shape in shapes.items()
    )
    return "kept" if lined_up else None


def row_count(count: Buffer, most: int) -> int | Variable:
    """Read a number of rows back."""
    rows: int | Variable = derived(_clamped, read_variable(count), most)
    return rows


def _clamped(count: Array, most: int) -> int:
    return min(max(int(count.item()), 0), most)


def capacity(count: Buffer, most: int, row_size: int = 1) -> int:
    """The rows to allocate for a `Trimmed` output of up to `most` rows. It reads the count back."""
    rows = row_count(count, most)
    if current().pads:
        rows = derived(_rounded_up, rows, LEAST_VALUES // max(row_size, 1), most)
    return int(fixed(rows))


def _rounded_up(rows: int, least: int, most: int) -> int:
    # An empty array is a case of its own, since it has no first row and no extremes.
    return rows and min(max(1 << (rows - 1).bit_length(), least), most)


def rows_in_use(x: Operand) -> Term | None:
    """If this input of the running node has padding, the int32 number of rows before that."""
    frame = current().frame
    if frame.rows is None or not any(x is frame.inputs[name] for name in frame.padded):
        return None
    return Patched((), INT32, False, derived(np.array, frame.rows, INT32))


def filled(x: Operand) -> Operand:
    """An input of the running node with any padding, which holds garbage, as its first row."""
    if (rows := rows_in_use(x)) is None:
        return x
    whole = term(x)
    first = strided(whole, (1, *whole.shape[1:]), strides(whole.shape), channels=whole.channels)
    return masked(whole, rows, broadcast(first, whole.shape))


def masked(x: Term, rows: Term | None, filler: Operand) -> Term:
    """`x` with `filler` from the row `rows` on."""
    if rows is None:
        return x
    return apply("where", apply("less", coordinate(x.shape, 0), rows), x, filler)
