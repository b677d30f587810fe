"""The types of parameters that hold a shape or axes."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeAlias

from pydantic import BeforeValidator, Field

from kernelwire.kernel import Shaped, checked_axis, listed

Integers: TypeAlias = Annotated[tuple[int, ...], BeforeValidator(listed)]
Sizes: TypeAlias = Annotated[tuple[Annotated[int, Field(ge=0)], ...], BeforeValidator(listed)]


def counted(axes: Sequence[int], ndim: int) -> list[int]:
    """Axes counted from the first, where negative ones count from the last."""
    return [checked_axis(axis, ndim) for axis in axes]


def whole_axes(
    params: Mapping[str, Any], inputs: Mapping[str, Shaped], tiled: object
) -> dict[int, None]:
    """The reach of a node that works along its parameter `axis`, or with none along all."""
    ndim = next(iter(inputs.values())).ndim
    axes = range(ndim) if params["axis"] is None else listed(params["axis"])
    return dict.fromkeys(counted(axes, ndim))
