from typing import Any, Literal, TypeAlias

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    INT32,
    Array,
    Buffer,
    Form,
    Operand,
    Term,
    apply,
    broadcast,
    common_shape,
    constant,
    describe,
    node,
    position,
    reshaped,
    row_positions,
    take_rows,
    term,
    to_array,
    zeros,
)

from ..table.words import as_numbers, as_words, restored
from .accumulate import accumulated, atomically
from .rows import checked_rows

Op: TypeAlias = Literal["set", "add", "min", "max"]


def reference(x: Array, indices: Array, values: Any, op: Op) -> Array:
    out = x.copy()
    if op == "set":
        out[indices] = values
    else:
        combine = {"add": np.add, "min": np.minimum, "max": np.maximum}[op]
        combine.at(out, indices, np.asarray(values).astype(x.dtype))
    return out


def _conformed(values: Operand, x: Buffer, rows: Buffer) -> Term:
    """The values in the type of `x`, one row for each index; a table's as words."""
    if isinstance(values, int | float):
        values = constant(to_array(values, None if x.dtype.names else x.dtype))
    if (x.dtype.names or values.dtype.names) and values.dtype != x.dtype:
        raise NodeError("the rows of a table go only into a table with the same fields and types.")
    shape = rows.shape + x.shape[1:]
    if common_shape(values.shape, shape) != shape:
        raise NodeError(f"values is {values.describe()}, and the indices pick {describe(shape)}.")
    if isinstance(values, Buffer) and x.dtype.names:
        return broadcast(as_words(values), shape + as_words(x).shape[-1:])
    return broadcast(term(values, x.dtype), shape)


@node(reference=reference, examples=[{"op": "set"}, {"op": "add"}, {"op": "max"}])
def scatter(x: Buffer, indices: Operand, values: Operand, op: Op = "set") -> Term | Buffer:
    """A copy of `x` with values put into some rows, as `x[indices] = values` or `np.add.at`.

    Args:
        x: An array, or for set also a table.
        indices: The rows. Negative ones count from the end, and one out of range is an error.
        values: A row for each index, or what broadcasts to that. They take the type of `x`.
        op: How a value meets what is there. With set, the last value for a row wins. Sums of
            float32 and complex64 are added in no fixed order, so their last bits may vary.
    """
    if op != "set" and (x.dtype.names or (x.dtype.kind == "c" and op != "add")):
        raise NodeError(f"{op} is not defined for {x.describe()}.")
    rows = checked_rows(indices, x)
    given = _conformed(values, x, rows)
    if op != "set":
        return accumulated(op, x, row_positions(rows, x.shape[1:]), given)

    # Racing writes would leave any one value, or parts of several. So first find the last index
    # for each row, counted from 1, and then let the row fetch that value.
    none = zeros(Form(x.shape[:1], INT32))
    last = term(atomically("max", none, term(rows), position(rows.shape) + 1, main=False))
    source = as_numbers(x)
    fetched = take_rows(reshaped(given, (rows.size, *source.shape[1:])), last - 1)
    written = reshaped(last, last.shape + (1,) * (source.ndim - 1))
    return restored(apply("where", written, fetched, source) if rows.size else source, x.dtype)
