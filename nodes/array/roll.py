import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    INT32,
    Array,
    Buffer,
    Term,
    apply,
    constant,
    coordinate,
    listed,
    node,
    position,
    reshaped,
    strides,
    take,
    term,
    to_array,
)

from ..buffer.shapes import counted, whole_axes
from ..table.words import as_numbers, restored


def reference(x: Array, shift: int | list[int] = 1, axis: int | list[int] | None = None) -> Array:
    return np.roll(x, shift, axis)


@node(reference=reference, examples=[{}, {"shift": -70, "axis": 0}], reach=whole_axes)
def roll(
    x: Buffer, shift: int | list[int] | Buffer = 1, axis: int | list[int] | None = None
) -> Term | Buffer:
    """Move the elements along, and bring those that leave one end in at the other, as `np.roll`.

    Args:
        x: An array or a table.
        shift: How many places: one whole number, or one for each axis that is named.
        axis: The axis or axes. By default the flattened array is rolled.
    """
    values = term(as_numbers(x))
    shape = (x.size, *values.shape[x.ndim :]) if axis is None else values.shape
    axes = [0] if axis is None else counted(listed(axis), x.ndim)
    shifts = shift if isinstance(shift, Buffer) else constant(to_array(shift))
    if shifts.dtype.kind not in "biu":
        raise NodeError(f"shift must be whole numbers, not {shifts.dtype.name}. Use `transform`.")
    if len(axes) == 1:
        axes *= shifts.size
    if shifts.size not in (1, len(axes)):
        raise NodeError(f"shift has {shifts.size} values for {len(axes)} axes.")
    if not x.size:
        return x
    source = position(shape, [0 if a in axes else step for a, step in enumerate(strides(shape))])
    for rolled in dict.fromkeys(axes):
        at, length = coordinate(shape, rolled), shape[rolled]
        for number in (number for number, named in enumerate(axes) if named == rolled):
            at -= term(apply("mod", take(shifts, number), length), INT32)
            at = apply("where", apply("less", at, 0), at + length, at)
        source += at * strides(shape)[rolled]
    return restored(reshaped(take(values, source), values.shape, values.channels), x.dtype)
