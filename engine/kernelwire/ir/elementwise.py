"""Terms that are made of simpler ones: gathers, neighbours, and a node's scalar operands."""

from collections.abc import Sequence

import numpy as np

from ..dtypes import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT64,
    DType,
    Number,
    Shape,
)
from ..errors import NodeError
from ..glsl.operations import OPERATIONS, operation_name
from .buffer import Buffer
from .terms import (
    At,
    Axis,
    Edge,
    Index,
    Inside,
    Operand,
    Term,
    apply,
    formula,
    position,
    reshaped,
    strides,
    term,
)


def folded(op: str, operands: Sequence[Operand]) -> Operand:
    """Like `apply`, but bare numbers give a bare number, as `2 * pi` does in Python."""
    if any(isinstance(operand, Term | Buffer) for operand in operands):
        return apply(op, *operands)
    kind = apply(op, *operands).dtype.kind
    wide = {"f": FLOAT64, "b": BOOL, "u": UINT64}.get(kind, INT64)
    twin = OPERATIONS[operation_name(op, len(operands))].twin
    with np.errstate(all="ignore"):
        arrays = [np.array(operand, None if kind == "b" else wide) for operand in operands]
        if kind == "b" and op in ("and", "or", "xor", "not"):
            arrays = [array.astype(BOOL) for array in arrays]
        number: Number = np.asarray(twin(*arrays), wide).item()
    return number


def coordinate(shape: Shape, axis: int) -> Term:
    """Each element's int32 coordinate along one axis."""
    return position(shape, [int(other == axis % len(shape)) for other in range(len(shape))])


def take(operand: Operand, index: Operand) -> Term:
    """The elements at these flat positions. Positions out of range keep to the nearest end."""
    source = term(operand)
    safe = formula("clamp({0}, 0, {1})", INT32, term(index, INT32), max(source.size - 1, 0))
    return At(safe.shape, source.dtype, False, source, safe)


def shifted(
    operand: Operand,
    shifts: Sequence[int],
    edge: Edge,
    outside: Operand = 0,
    shape: Shape | None = None,
) -> Term:
    """Each element's neighbour on the leading axes: (-1, 0) is one row up.

    Beyond the ends, `edge` decides, and "constant" gives `outside`. A larger `shape` pads.
    """
    source = term(operand)
    shape = source.shape if shape is None else shape
    moves = [*shifts, *[0] * (source.ndim - len(shifts))]
    axes = tuple(
        Axis(step, shift, edge if shift or size != length else None, length)
        for step, shift, size, length in zip(
            strides(source.shape), moves, shape, source.shape, strict=True
        )
    )
    if not any(axis.edge for axis in axes):
        return source
    moved = At(shape, source.dtype, source.channels, source, Index(shape, INT32, False, axes))
    if edge != "constant":
        return moved
    return apply("where", Inside(shape, BOOL, False, axes), moved, outside)


def single(name: str, operand: Operand, dtype: DType | None = None) -> Term:
    """A parameter that may be wired, and must then hold one number, as a scalar."""
    value = term(operand, dtype)
    if value.size != 1:
        raise NodeError(f"{name} must be one number, not {value.describe()}.")
    return reshaped(value, ())


def as_float32(operand: Operand) -> Term:
    """The operand of a filter, which computes in float32."""
    if term(operand).dtype.kind == "c":
        raise NodeError("this node takes real numbers. Take `abs` or `real` first.")
    return term(operand, FLOAT32)
