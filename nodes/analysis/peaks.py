from collections.abc import Mapping
from typing import Any

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    INT32,
    Array,
    Buffer,
    Operand,
    Term,
    Trimmed,
    apply,
    broadcast,
    compact,
    constant,
    evaluate,
    node,
    reduce,
    single,
    strides,
    wanted,
)

from ..filter import morphology
from ..filter.axes import Size, by_axis
from .pictures import check_plain


def reference(x: Array, size: Size = 3, threshold: float | None = None) -> dict[str, Array]:
    greatest = morphology.reference(x, op="dilate", size=size, mode="nearest")
    out = (x == greatest) & (x > (np.nanmin(x) if threshold is None else threshold))
    return {"out": out, "points": np.argwhere(out).astype(INT32)}


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    if params["threshold"] is None:
        raise NodeError("with no threshold it needs the least value of all. Set one.")
    return {a: size // 2 for a, size in by_axis("size", params["size"], inputs["x"], None).items()}


@node(
    outputs=("out", "points"),
    reference=reference,
    examples=[{}, {"size": 7, "threshold": 0.5}],
    reach=_reach,
)
def peaks(
    x: Buffer, size: Size = 3, threshold: float | Buffer | None = None
) -> tuple[Term, Trimmed | Term | None]:
    """Find the elements that are the greatest of their window. Those that tie are all peaks.

    Args:
        x: Numbers on 1 to 3 axes. A window that holds a NaN has no peak.
        size: The window's length: one number, or one for each axis.
        threshold: A peak must be above this. By default it is the least value, which leaves a
            level background out.

    Returns:
        out: True at the peaks. `label` makes markers of it for `watershed`.
        points: A row of coordinates for each, in axis order: row, column.
    """
    check_plain("x", x)
    if not x.size:
        return broadcast(False, x.shape), broadcast(0, (0, len(x.space)))
    floor: Operand = reduce(x, "min", skip_nan=True) if threshold is None else threshold
    floor = single("threshold", floor) if isinstance(floor, Buffer) and floor.shape else floor
    greatest = morphology.morphology(x, op="dilate", size=size, mode="nearest")
    out = apply("and", apply("equal", x, greatest), apply("greater", x, floor))
    if not wanted("points"):
        return out, None
    _, places, count = compact(out, out, values=False)
    assert places is not None
    steps, sizes = (constant(np.array(row, INT32)) for row in (strides(x.space), x.space))
    column = places.buffer.view((places.buffer.size, 1))
    return out, Trimmed(evaluate(apply("mod", apply("floor_divide", column, steps), sizes)), count)
