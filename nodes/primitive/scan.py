"""`scan`: running sums, products and extremes."""

from typing import Any, Literal

import numpy as np

from kernelwire.kernel import Buffer, DType, Operand, node, scan

from ..buffer.shapes import whole_axes


def _identity(op: str, dtype: DType) -> Any:
    if op in ("sum", "prod"):
        return int(op == "prod")
    if dtype.kind in "iu":
        return np.iinfo(dtype).max if op == "min" else np.iinfo(dtype).min
    end = np.inf if op == "min" else -np.inf
    return complex(end, end) if dtype.kind == "c" else end


def reference(x: Any, op: str = "sum", exclusive: bool = False, axis: int | None = None) -> Any:
    x = np.ravel(x) if axis is None else np.atleast_1d(x)
    dtype = np.dtype(np.int32) if x.dtype == bool else x.dtype
    wide = np.dtype({"f": np.float64, "c": np.complex128}.get(dtype.kind, dtype))
    function: Any = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}[op]
    out = function.accumulate(x, axis or 0, wide).astype(dtype)
    if exclusive:
        out = np.roll(out, 1, axis or 0)
        np.moveaxis(out, axis or 0, 0)[:1] = _identity(op, dtype)
    return out


@node(
    reach=whole_axes,
    reference=reference,
    examples=[{"op": "sum"}, {"op": "max", "exclusive": True, "axis": 0}],
)
def scan_(
    x: Operand,
    op: Literal["sum", "prod", "min", "max"] = "sum",
    exclusive: bool = False,
    axis: int | None = None,
) -> Buffer:
    """Each value combined with all before it, as `np.cumsum` and its kin do.

    The result keeps the type of x, so integers wrap; bool gives int32.

    Args:
        x: The values.
        op: How to combine them. Min and max keep NaN.
        exclusive: Leave each value out of its own result. The first is then 0 for sum, 1 for
            prod, and the type's largest value for min and smallest for max.
        axis: The axis to run along. By default, the flattened array.
    """
    return scan(x, op, axis, exclusive=exclusive, main=True)
