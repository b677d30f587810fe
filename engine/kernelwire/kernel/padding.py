"""Rows beyond a count, which let one recording serve many counts.

The length of a `Trimmed` output differs from run to run, and shapes are plain integers. So the work
that follows is recorded for a capacity, the count rounded up to a power of two, on buffers whose
last rows are padding. A node takes such inputs only if its type has a `padding` rule that agrees.
Any other node gets the exact rows, and is traced again when their number changes.

Waiting for a count takes longer than a small reduction does. So where rows are only to be reduced,
their capacity is *loose*: all that they could be. If the nodes then take the count from the GPU,
no replay reads it back.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ..dtypes import INT32, Array
from ..ir.buffer import Buffer
from ..ir.elementwise import coordinate
from ..ir.terms import Operand, Patched, Term, apply, broadcast, strided, strides, term
from ..ir.variables import Variable, as_traced, derived, fixed
from .trace import current, read_variable

# A capacity holds at least so many values, since fewer would be no quicker.
LEAST_VALUES = 2**14
# A capacity may be so many times a replay's count, unless a node works on the padding.
SLACK = 4
# The most values in a loose capacity. An H100 sums them in a quarter of the time of a read-back.
LOOSE_VALUES = 2**23

# From a node's parameters, its inputs and the names of those that have padding: whether the rows of
# its outputs have the same padding ("kept") or none ("dropped"). None refuses the padding.
Padding: TypeAlias = Literal["kept", "dropped"] | None
PaddingRule: TypeAlias = Callable[
    [Mapping[str, Any], Mapping[str, Operand], Collection[str]], Padding
]


class Count(NamedTuple):
    """A number of rows as the GPU has it, which may be beyond the `most` that there are."""

    buffer: Buffer
    most: int

    def read(self) -> int:
        return _clamped(self.buffer.numpy(), self.most)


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
    if not current().pads:
        return int(fixed(rows))
    if is_loose(rows, most * row_size):
        return most
    least = LEAST_VALUES // max(row_size, 1)
    room = _rounded_up(as_traced(rows), least, most)
    # Counts that lie on both sides of a power of two would each undo the other's replay.
    fixed(derived(_suits, rows, room, least, most))
    return room


def _suits(rows: int, room: int, least: int, most: int) -> bool:
    return _rounded_up(rows, least, most) == room or LEAST_VALUES < rows <= room <= SLACK * rows


def is_loose(rows: int | Variable, values: int) -> bool:
    """Whether the running node's `Trimmed` outputs, of up to so many values, get all that room."""
    trace = current()
    # On the processor, nothing is gained by not waiting.
    pays = trace.pads and values <= LOOSE_VALUES and not trace.limits.software
    return pays and isinstance(rows, Variable) and rows.value > 0 and trace.only_reduced()


def tight_capacity(rows: int | Variable, most: int, row_size: int = 1) -> int:
    """The least capacity for these rows. The recording then holds only for counts with the same."""
    return int(fixed(derived(_rounded_up, rows, LEAST_VALUES // max(row_size, 1), most)))


def _rounded_up(rows: int, least: int, most: int) -> int:
    # An empty array is a case of its own, since it has no first row and no extremes.
    return rows and min(max(1 << (rows - 1).bit_length(), least), most)


def rows_in_use(x: Operand) -> Term | None:
    """If this input of the running node has padding, the int32 number of rows before that."""
    frame = current().frame
    if not _has_padding(x):
        return None
    if frame.count is not None:
        fixed(derived(bool, frame.rows))
    return Patched((), INT32, False, derived(np.array, frame.rows, INT32))


def rows_for_terms(x: Operand) -> Term | None:
    """As `rows_in_use`, for work that can take the number from the GPU, and that allows for 0."""
    count = current().frame.count
    return count if count is not None and _has_padding(x) else rows_in_use(x)


def _has_padding(x: Operand) -> bool:
    frame = current().frame
    return any(x is frame.inputs[name] for name in frame.padded)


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
