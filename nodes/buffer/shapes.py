"""The types of parameters that hold a shape or axes."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from pydantic import BeforeValidator, Field

from kernelwire.errors import NodeError


def _listed(value: object) -> object:
    return [value] if isinstance(value, int | float) else value


# One number stands for a list of one, as it does in NumPy.
Integers: TypeAlias = Annotated[tuple[int, ...], BeforeValidator(_listed)]
Sizes: TypeAlias = Annotated[tuple[Annotated[int, Field(ge=0)], ...], BeforeValidator(_listed)]


def counted(axes: Sequence[int], ndim: int) -> list[int]:
    """Axes counted from the first, where negative ones count from the last."""
    for axis in axes:
        if not -ndim <= axis < ndim:
            raise NodeError(f"there is no axis {axis} in an array of {ndim} axes.")
    return [axis % ndim for axis in axes]
