from typing import Annotated

from kernelwire.errors import NodeError, suggest
from kernelwire.kernel import Array, Buffer, evaluate, node, rowwise, strided, strides

from .words import as_words, word_count


def reference(x: Array, name: str) -> Array:
    column: Array = x[name]
    return column


@node(reference=reference, padding=rowwise)
def field(x: Annotated[Buffer, "table"], name: str = "") -> Buffer:
    """Take one field of a table.

    Args:
        x: The table.
        name: The field.
    """
    fields = x.dtype.names
    if fields is None:
        raise NodeError(f"x is {x.describe()}, not a table. `slice` takes a column of an array.")
    if name not in fields:
        raise NodeError(f"the table has no field {name!r}. {suggest(name, fields)}")
    dtype, words = x.dtype[name], as_words(x)
    shape = (*x.shape, word_count(dtype))
    start = sum(word_count(x.dtype[earlier]) for earlier in fields[: fields.index(name)])
    taken = strided(words, shape, strides(words.shape), start, channels=True)
    return evaluate(taken, main=True).view(x.shape + dtype.shape, dtype.base)
