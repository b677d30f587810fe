import numpy as np

from kernelwire.errors import NodeError, suggest
from kernelwire.kernel import (
    UINT32,
    Array,
    Buffer,
    Inputs,
    broadcast,
    describe,
    evaluate,
    node,
    term,
)

from ..array.join import joined
from .words import word_count


def reference(fields: list[str], **columns: Array) -> Array:
    arrays = {name: np.asarray(columns[name]) for name in [*fields, *sorted(columns)]}
    rows = next((len(array) for array in arrays.values() if array.ndim), 1)
    table = np.empty(rows, [(name, a.dtype, a.shape[1:]) for name, a in arrays.items()])
    for name, array in arrays.items():
        table[name] = array
    return table


@node(reference=reference)
def record(columns: Inputs, fields: tuple[str, ...] = ()) -> Buffer:
    """Make a table, with one field for each input and named after it.

    The inputs have one length. An N×3 input gives a field of three numbers, and a single number
    is repeated in every row.

    Args:
        fields: The names that come first, in their order. The rest follow alphabetically.
    """
    if not columns:
        raise NodeError("a table needs a field. Wire an input, named as the field should be.")
    for name in fields:
        if name not in columns:
            raise NodeError(f"fields names no input {name!r}. {suggest(name, columns)}")
    values = {name: term(columns[name]) for name in [*fields, *sorted(columns)]}
    lengths = {name: value.shape[0] for name, value in values.items() if value.shape}
    if len(set(lengths.values())) > 1:
        spelled = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise NodeError(f"the fields must have as many rows as each other, but {spelled}.")
    for name, value in values.items():
        if 0 in value.shape[1:]:
            raise NodeError(f"{name} is {describe(value.shape)}, so its rows hold nothing.")

    rows = next(iter(lengths.values()), 1)
    dtype = np.dtype([(name, value.dtype, value.shape[1:]) for name, value in values.items()])
    words = [
        evaluate(broadcast(value, (rows, *value.shape[1:]))).view(
            (rows, word_count(dtype[name])), UINT32, channels=True
        )
        for name, value in values.items()
    ]
    return joined([term(part) for part in words], axis=1).view((rows,), dtype)
