"""The parameters that filters share: which axes, and how much on each."""

from collections.abc import Mapping, Sequence
from typing import Annotated, TypeAlias, TypeVar

from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Buffer,
    Range,
    Shaped,
    Term,
    checked_axis,
    listed,
    term,
)

T = TypeVar("T", int, float)

Axes: TypeAlias = list[int] | int | None
_Length: TypeAlias = Annotated[int, Field(ge=1, le=2**30)]
Size: TypeAlias = Annotated[_Length | list[_Length], Range(1, 31)]
Origin: TypeAlias = Annotated[int | list[int], Range(-15, 15)]


def filtered_axes(x: Shaped, axes: Axes) -> list[int]:
    """The axes to filter, counted from 0. By default they are all but a picture's channels."""
    if axes is None:
        return list(range(len(x.space)))
    found = []
    for axis in (checked_axis(one, x.ndim) for one in listed(axes)):
        if axis == len(x.space):
            raise NodeError(f"axis {axis} holds the picture's channels, which filters leave alone.")
        if axis in found:
            raise NodeError(f"axes names axis {axis} twice.")
        found.append(axis)
    return found


def by_axis(name: str, value: T | Sequence[T], x: Shaped, axes: Axes) -> dict[int, T]:
    """A parameter for each filtered axis, from one number for all or one for each."""
    return _for_each(name, value, filtered_axes(x, axes))


def _for_each(name: str, value: T | Sequence[T], chosen: Sequence[int]) -> dict[int, T]:
    if not isinstance(value, Sequence):
        return dict.fromkeys(chosen, value)
    if len(value) != len(chosen):
        raise NodeError(
            f"{name} has {len(value)} values, and {len(chosen)} axes of x are filtered. "
            "Give one number, or one for each."
        )
    return dict(zip(chosen, value, strict=True))


def taps_before(sizes: Mapping[int, int], origin: Origin) -> dict[int, int]:
    """For each axis, how many of the window's taps lie before the output, by SciPy's `origin`."""
    before = {}
    for axis, shift in _for_each("origin", origin, list(sizes)).items():
        size = sizes[axis]
        before[axis] = size // 2 + shift
        if not 0 <= before[axis] < size:
            raise NodeError(
                f"origin is {shift} on axis {axis}, where a window of {size} allows "
                f"{-(size // 2)} to {(size - 1) // 2}."
            )
    return before


def ordered(x: Buffer) -> Term:
    """The operand of a filter that compares values, and keeps their type."""
    if x.dtype.kind == "c":
        raise NodeError("complex numbers have no order. Take `abs` or `real` first.")
    return term(x)
