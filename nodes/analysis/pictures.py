"""What the nodes that find regions ask of a picture."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import Buffer, term

_Length: TypeAlias = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Spacing: TypeAlias = _Length | list[_Length]


def check_plain(name: str, x: Buffer) -> None:
    """Refuse all but one real number for each element, on 1 to 3 axes."""
    if term(x).dtype.kind == "c":
        raise NodeError(f"{name} holds complex numbers. Compare their `abs` with something first.")
    if x.cell != 1:
        raise NodeError(f"{name} has {x.cell} channels. Make it gray with `color` first.")
    if not 1 <= len(x.space) <= 3:
        raise NodeError(f"{name} is {x.describe()}, and regions are found on 1 to 3 axes.")


def check_labels(name: str, labels: Buffer) -> None:
    check_plain(name, labels)
    if labels.dtype.kind == "f":
        raise NodeError(f"{name} must be whole numbers, not {labels.dtype.name}. Use `label`.")


def spacings(spacing: Spacing, x: Buffer) -> list[float]:
    """The size of an element along each axis of x."""
    axes = len(x.space)
    if not isinstance(spacing, Sequence):
        return [spacing] * axes
    if len(spacing) != axes:
        raise NodeError(
            f"spacing has {len(spacing)} values, and the picture has {axes} axes. Give one number, "
            "or one for each."
        )
    return list(spacing)
