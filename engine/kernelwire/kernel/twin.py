"""The operations in NumPy, under Kernelwire's rules for types, for the nodes' twins."""

from typing import Any

import numpy as np

from ..dtypes import BOOL, FLOAT64, UINT64, Array, Number, promote
from ..glsl.operations import OPERATIONS, operation_name


def apply_numpy(op: str, *operands: Any) -> Array:
    """What `apply` gives, computed from NumPy arrays and numbers. It is for a node's twin."""
    op = operation_name(op, len(operands))
    operation = OPERATIONS[op]
    tests = operands[:1] if op == "where" else []
    values = operands[len(tests) :]
    dtype = promote(*(v.dtype if isinstance(v, np.ndarray | np.generic) else v for v in values))
    if op in ("and", "or", "xor", "not") and dtype.kind in "fc":
        integers = all(np.asarray(value).dtype.kind in "iu" for value in values)
        dtype = UINT64 if integers else BOOL
    if op == "pow" and dtype == FLOAT64 and _is_whole_power(*values):
        with np.errstate(all="ignore"):
            return np.asarray(np.power(*values))
    dtype = operation.computes_in(op, dtype)
    # Arithmetic is rounded as NumPy rounds it, and functions are held against float64.
    wide = np.result_type(dtype, FLOAT64) if operation.single and dtype.kind in "fc" else dtype
    with np.errstate(all="ignore"):
        arrays = [np.asarray(value).astype(dtype).astype(wide) for value in values]
        return np.asarray(operation.twin(*tests, *arrays)).astype(operation.result(dtype))


def _is_whole_power(base: Any, exponent: Any) -> bool:
    if not isinstance(base, np.ndarray | np.generic) or base.dtype != FLOAT64:
        return False
    if isinstance(exponent, np.ndarray | np.generic):
        return exponent.dtype.kind in "biu"
    return abs(exponent) < 2**63 and float(exponent).is_integer()


def folded(op: str, operands: list[Any]) -> Array | Number:
    """Like `apply_numpy`, but bare numbers give a bare number."""
    out = apply_numpy(op, *operands)
    if out.dtype.kind == "c" or any(isinstance(operand, np.ndarray) for operand in operands):
        return out
    twin = OPERATIONS[operation_name(op, len(operands))].twin
    number: Number = float(twin(*map(float, operands))) if out.dtype.kind == "f" else out.item()
    return number
