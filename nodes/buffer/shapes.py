"""The types of parameters that hold a shape or axes."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from pydantic import BeforeValidator, Field

from kernelwire.algorithms.lines import checked_axis
from kernelwire.arguments import listed

Integers: TypeAlias = Annotated[tuple[int, ...], BeforeValidator(listed)]
Sizes: TypeAlias = Annotated[tuple[Annotated[int, Field(ge=0)], ...], BeforeValidator(listed)]


def counted(axes: Sequence[int], ndim: int) -> list[int]:
    """Axes counted from the first, where negative ones count from the last."""
    return [checked_axis(axis, ndim) for axis in axes]
