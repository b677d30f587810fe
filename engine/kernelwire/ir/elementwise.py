"""Building terms with NumPy's rules for types and shapes."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, prod

import numpy as np

from ..dtypes import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    UINT64,
    Array,
    DType,
    Number,
    Shape,
    describe,
    from_json,
    promote,
    stored,
)
from ..errors import NodeError
from ..glsl.operations import OPERATIONS, conversion, operation_name
from .buffer import Adjustable, Buffer
from .parameters import written
from .terms import Apply, At, Axis, Constant, Edge, Index, Inside, Load, Operand, Patched, Term
from .variables import Variable, as_traced, derived, fixed


def term(operand: Operand, dtype: DType | None = None) -> Term:
    """A buffer, a number or a term as a term, converted to `dtype` if that is given."""
    if is_bare(operand):
        return _number(written(operand), dtype)
    if isinstance(operand, Buffer):
        operand = _loaded(operand)
    assert isinstance(operand, Term)
    if dtype is None or dtype == operand.dtype:
        return operand
    code = conversion(operand.dtype, dtype)
    return Apply(operand.shape, dtype, operand.channels, code, (operand,))


def is_bare(operand: object) -> bool:
    """Whether it is a number that adapts to other operands, as a Python scalar does in NumPy."""
    if isinstance(operand, Adjustable):
        return not operand.shape
    return not isinstance(operand, Term | Buffer)


def _loaded(buffer: Buffer) -> Term:
    promote(buffer.dtype)
    storage, form = buffer.storage, (buffer.shape, buffer.dtype, buffer.channels)
    if storage.data is None or buffer.size != 1:
        return Load(*form, storage)
    if (variable := storage.variable) is None:
        return Constant(*form, buffer.numpy().reshape(()))
    if storage.data.shape or storage.data.dtype != stored(buffer.dtype):
        variable = derived(_first, variable, stored(buffer.dtype))
    return Patched(*form, variable)


def _first(data: Array, dtype: DType) -> Array:
    return data.reshape(-1).view(np.uint8)[: dtype.itemsize].view(dtype).reshape(())


def _number(number: Number | Variable, dtype: DType | None) -> Term:
    plain = as_traced(number)
    if dtype is not None and dtype.kind in "iu" and not _fits(plain, dtype):
        raise NodeError(f"{plain} does not fit in {dtype.name}. Cast the other operand first.")
    value = from_json(plain, dtype)
    if not isinstance(number, Variable):
        return Constant((), value.dtype, False, value)
    return Patched((), value.dtype, False, derived(_as_stored, number, value.dtype))


def _as_stored(number: Number, dtype: DType) -> Array:
    """As `from_json` converts it, in a tenth of the time. An integer that overflows raises."""
    if dtype.kind in "fc" and 3.4e38 < abs(number) < inf:
        with np.errstate(over="ignore"):
            return np.array(number, dtype)
    return np.array(bool(number) if dtype == BOOL else number, stored(dtype))


def known(value: Term) -> Array | None:
    """The one value of a term, if the host knows it."""
    if isinstance(value, Patched):
        return np.asarray(fixed(value.variable), value.dtype)
    return value.value if isinstance(value, Constant) else None


def _fits(number: Number, dtype: DType) -> bool:
    return bool(np.iinfo(dtype).min <= number <= np.iinfo(dtype).max)


def apply(op: str, *operands: Operand) -> Term:
    """An operation of the `math` node."""
    op = operation_name(op, len(operands))
    operation = OPERATIONS[op]
    tests = [term(operands[0], BOOL)] if op == "where" else []
    given = operands[len(tests) :]
    # Types follow from the kind of a variable alone, but for whether an exponent is whole.
    values = [as_traced(written(value)) if is_bare(value) else value for value in given]
    dtype = promote(*(v.dtype if isinstance(v, Term | Buffer) else v for v in values))
    kinds = [v.dtype.kind if isinstance(v, Term | Buffer) else "" for v in values]
    if operation.gives == "bool" and dtype == FLOAT64 and sorted(kinds) == ["i", "u"]:
        # They would meet in float64, where NumPy compares them exactly.
        negative = apply("less", values[kinds.index("i")], 0)
        below = bool(operation.twin(*(int(kind == "u") for kind in kinds)))
        return apply("where", negative, below, apply(op, *(term(v, UINT64) for v in values)))
    bare = [value for value in values if isinstance(value, int)]
    if operation.gives == "bool" and dtype.kind in "iu" and not all(_fits(v, dtype) for v in bare):
        # NumPy compares with any Python integer.
        dtype = INT64 if dtype.itemsize == 4 and all(_fits(v, INT64) for v in bare) else FLOAT64
    if op == "pow" and dtype.kind in "biu" and isinstance(values[1], int) and values[1] < 0:
        raise NodeError("an integer cannot be raised to a negative power. Cast it to float32.")
    if op == "pow" and dtype == FLOAT64 and kinds[0] == "f":
        exponent = fixed(written(given[1])) if is_bare(given[1]) else given[1]
        if _is_whole(exponent):
            count = exponent if isinstance(exponent, Term | Buffer) else int(exponent)
            return formula("kw_whole_pow({0}, {1})", FLOAT64, values[0], count)
    if op in ("and", "or", "xor", "not") and dtype.kind in "fc":
        # A signed integer and a uint64 would meet in float64, which has no bits to work on.
        dtype = UINT64 if sorted(kinds) == ["i", "u"] else BOOL
    dtype = operation.computes_in(op, dtype)
    converted = [*tests, *(term(value, dtype) for value in given)]
    return formula(operation.glsl(dtype), operation.result(dtype), *converted)


def _is_whole(exponent: Operand) -> bool:
    """Whether an exponent is known to be whole before anything runs."""
    if isinstance(exponent, Term | Buffer):
        return exponent.dtype.kind in "biu"
    return abs(exponent) < 2**63 and exponent == int(exponent)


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


def formula(code: str, dtype: DType, *operands: Operand) -> Term:
    """Any GLSL expression over operands that broadcast, such as `"bitCount({0})"`."""
    terms = [term(operand) for operand in operands]
    shape = common_shape(*(part.shape for part in terms))
    channels = any(part.channels for part in terms)
    return Apply(shape, dtype, channels, code, tuple(broadcast(part, shape) for part in terms))


def common_shape(*shapes: Shape) -> Shape:
    """The shape that all of these broadcast to."""
    try:
        return tuple(np.broadcast_shapes(*shapes))
    except ValueError as error:
        spelled = " and ".join(describe(shape) for shape in shapes if shape)
        if "mismatch" not in str(error):
            raise NodeError(f"a result of {spelled} is more than a buffer holds.") from None
        raise NodeError(
            f"the shapes {spelled} do not fit: from the last axis back, sizes must be equal or 1."
        ) from None


def strides(shape: Shape) -> list[int]:
    """Elements from one coordinate to the next on each axis, in C order."""
    return [prod(shape[axis + 1 :]) for axis in range(len(shape))]


def broadcast(operand: Operand, shape: Shape) -> Term:
    source = term(operand)
    if source.shape == shape:
        return source
    if isinstance(source, Constant | Patched):
        return replace(source, shape=shape)
    own = (1,) * (len(shape) - source.ndim) + source.shape
    steps = [step * (size != 1) for size, step in zip(own, strides(own), strict=True)]
    return strided(source, shape, steps, channels=source.channels)


def position(shape: Shape, steps: Sequence[int] | None = None, offset: int = 0) -> Term:
    """The int32 `offset + Σ coordinate × step`; without `steps`, the flat index."""
    steps = strides(shape) if steps is None else steps
    return Index(shape, INT32, False, tuple(Axis(step) for step in steps), offset)


def coordinate(shape: Shape, axis: int) -> Term:
    """Each element's int32 coordinate along one axis."""
    return position(shape, [int(other == axis % len(shape)) for other in range(len(shape))])


def strided(
    operand: Operand, shape: Shape, steps: Sequence[int], offset: int = 0, channels: bool = False
) -> Term:
    """Elements picked as `as_strided` picks them, with steps and offset counted in elements."""
    source = term(operand)
    moves = [(step, own) for size, step, own in zip(shape, steps, strides(shape), strict=True)
             if size != 1]  # fmt: skip
    if offset == 0 and prod(shape) == source.size and all(step == own for step, own in moves):
        return reshaped(source, shape, channels)
    return At(shape, source.dtype, channels, source, position(shape, steps, offset))


def reshaped(operand: Operand, shape: Shape, channels: bool = False) -> Term:
    """The same elements in another shape."""
    source = term(operand)
    if isinstance(source, Load | Constant | Patched):
        return replace(source, shape=shape, channels=channels)
    return Apply(shape, source.dtype, channels, "{0}", (source,))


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
