from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    Array,
    Buffer,
    Term,
    apply,
    checked_axis,
    coordinate,
    node,
    shifted,
    term,
)


def reference(x: Array, axis: int, edge_order: int) -> Array:
    values = x if x.dtype.kind in "fc" else x.astype(FLOAT32)
    return np.asarray(np.gradient(values, axis=axis, edge_order=1 if edge_order == 1 else 2))


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    return {checked_axis(params["axis"], inputs["x"].ndim): params["edge_order"]}


@node(reference=reference, examples=[{}, {"axis": -1, "edge_order": 2}], reach=_reach)
def gradient(x: Buffer, axis: int = 0, edge_order: Annotated[int, Field(ge=1, le=2)] = 1) -> Term:
    """The slope along an axis, by central differences, as `np.gradient`.

    Args:
        x: The values. Integers give float32.
        axis: The direction: 0 is down a picture and 1 is across.
        edge_order: The order of the one-sided differences at the ends.
    """
    axis = checked_axis(axis, x.ndim)
    if x.shape[axis] <= edge_order:
        raise NodeError(f"axis {axis} of {x.describe()} needs at least {edge_order + 1} elements.")
    values = term(x, None if x.dtype.kind in "fc" else FLOAT32)

    def at(offset: int) -> Term:
        return shifted(values, [*[0] * axis, offset], "nearest")

    place, rise = coordinate(x.shape, axis), at(1) - at(-1)
    first = rise if edge_order == 1 else -1.5 * values + 2 * at(1) - 0.5 * at(2)
    last = rise if edge_order == 1 else 0.5 * at(-2) - 2 * at(-1) + 1.5 * values
    inner = apply("where", apply("equal", place, x.shape[axis] - 1), last, rise * 0.5)
    return apply("where", apply("equal", place, 0), first, inner)
