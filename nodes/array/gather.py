from collections.abc import Collection
from typing import Literal

from kernelwire.kernel import Array, Buffer, Operand, Term, node, take_rows

from ..table.words import as_numbers, restored
from .rows import checked_rows


def reference(x: Array, indices: Array) -> Array:
    rows: Array = x[indices]
    return rows


def _padding(params: object, inputs: object, padded: Collection[str]) -> Literal["kept", "dropped"]:
    return "kept" if "indices" in padded else "dropped"


@node(reference=reference, padding=_padding)
def gather(x: Buffer, indices: Operand) -> Term | Buffer:
    """Pick rows by their numbers, as `x[indices]`.

    Args:
        x: An array or a table.
        indices: Integers in any shape. Negative ones count from the end, and one out of range
            is an error.
    """
    return restored(take_rows(as_numbers(x), checked_rows(indices, x)), x.dtype)
