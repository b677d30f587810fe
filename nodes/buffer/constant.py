"""`constant` and `fill`."""

from typing import Any

from kernelwire.dtypes import DTypeName, admit, named
from kernelwire.kernel import Buffer, Term, broadcast, constant, node, term


@node("constant")
def constant_(value: Any = 0.0, dtype: DTypeName | None = None) -> Buffer:
    """A number or a nested list, written in the graph."""
    return constant(admit(value, named(dtype) if dtype else None))


@node()
def fill(
    shape: list[int] | int, value: bool | int | float | Buffer = 0.0, dtype: DTypeName | None = None
) -> Term:
    """One value everywhere."""
    sizes = (shape,) if isinstance(shape, int) else tuple(shape)
    return broadcast(term(value, named(dtype) if dtype else None), sizes)
