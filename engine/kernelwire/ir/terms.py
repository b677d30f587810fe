"""Terms: elementwise work that is described but not yet launched.

A term is a function of one flat position in its shape. `Load` reads a buffer there, `Apply`
combines terms, and `At` evaluates a term at another position, which is all that broadcasting,
slicing and reading neighbours need. Because any kernel input can be a term, fusion is no more than
the planner handing the generator a buffer's term in place of the buffer.

The functions below build terms by NumPy's rules for types and shapes. They stand beside the classes
because a term's operators call them; `elementwise.py` has the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf, prod
from typing import Literal, TypeAlias

import numpy as np

from ..dtypes import (
    BOOL,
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
from ..glsl.operations import OPERATIONS, operation_name
from .buffer import Adjustable, Buffer, Shaped, Storage
from .parameters import written
from .variables import Variable, as_traced, derived, fixed

Edge = Literal["reflect", "nearest", "mirror", "wrap", "constant"]


@dataclass(frozen=True, eq=False)
class Term(Shaped):
    """An elementwise value. Arithmetic operators make further terms."""

    shape: Shape
    dtype: DType
    channels: bool

    @property
    def parts(self) -> tuple["Term", ...]:
        return ()

    def __add__(self, other: "Operand") -> "Term":
        return apply("add", self, other)

    def __radd__(self, other: "Operand") -> "Term":
        return apply("add", other, self)

    def __sub__(self, other: "Operand") -> "Term":
        return apply("subtract", self, other)

    def __rsub__(self, other: "Operand") -> "Term":
        return apply("subtract", other, self)

    def __mul__(self, other: "Operand") -> "Term":
        return apply("multiply", self, other)

    def __rmul__(self, other: "Operand") -> "Term":
        return apply("multiply", other, self)

    def __truediv__(self, other: "Operand") -> "Term":
        return apply("divide", self, other)

    def __rtruediv__(self, other: "Operand") -> "Term":
        return apply("divide", other, self)

    def __neg__(self) -> "Term":
        return apply("negate", self)


Operand: TypeAlias = Term | Buffer | Number


@dataclass(frozen=True, eq=False)
class Constant(Term):
    """One value everywhere. It reaches the shader as a uniform, so changing it compiles nothing."""

    value: Array = field(default_factory=lambda: np.zeros(()))


@dataclass(frozen=True, eq=False)
class Patched(Term):
    """One value everywhere, which a replay may change. The variable holds it as it is stored."""

    variable: Variable


@dataclass(frozen=True, eq=False)
class Load(Term):
    """The element of this type at the position, in `storage`."""

    storage: Storage


@dataclass(frozen=True, eq=False)
class Apply(Term):
    """An operation on operands of the same shape. `codegen/terms.py` chooses its GLSL.

    `op` is one of the `math` node's; or "cast", "reshape" or "whole_pow"; or "glsl" for a
    `formula`, whose format string is `code`.
    """

    op: str
    operands: tuple[Term, ...]
    code: str = ""

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.operands


@dataclass(frozen=True)
class Axis:
    """What one axis of a shape adds to an `Index`: `stride` times its coordinate.

    With an `edge`, the coordinate is first moved by `shift` and brought back into `length` as
    scipy.ndimage does; "constant" keeps to the nearest element, and `Inside` tells where it did.
    """

    stride: int
    shift: int = 0
    edge: Edge | None = None
    length: int = 0


@dataclass(frozen=True, eq=False)
class Index(Term):
    """An int32 that is linear in the coordinates of the position."""

    axes: tuple[Axis, ...]
    offset: int = 0


@dataclass(frozen=True, eq=False)
class Inside(Term):
    """Whether the shifted coordinates lie within their lengths."""

    axes: tuple[Axis, ...]


@dataclass(frozen=True, eq=False)
class At(Term):
    """`term` at the flat position `index`, which must be in range."""

    term: Term
    index: Term

    @property
    def parts(self) -> tuple[Term, ...]:
        return self.term, self.index


def term(operand: Operand, dtype: DType | None = None) -> Term:
    """A buffer, a number or a term as a term, converted to `dtype` if that is given."""
    if is_bare(operand):
        return _number(written(operand), dtype)
    if isinstance(operand, Buffer):
        operand = _loaded(operand)
    assert isinstance(operand, Term)
    if dtype is None or dtype == operand.dtype:
        return operand
    return Apply(operand.shape, dtype, operand.channels, "cast", (operand,))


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
        return Constant(*form, buffer.form.seen_in(storage.data).reshape(()))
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
    compares = operation.gives == "bool" and not op.startswith("logical")
    if compares and dtype == FLOAT64 and sorted(kinds) == ["i", "u"]:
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
            return _applied("whole_pow", FLOAT64, [values[0], count])
    if op in ("and", "or", "xor", "not") and dtype.kind in "fc":
        # A signed integer and a uint64 would meet in float64, which has no bits to work on.
        dtype = UINT64 if sorted(kinds) == ["i", "u"] else BOOL
    dtype = operation.computes_in(op, dtype)
    converted = [*tests, *(term(value, dtype) for value in given)]
    if op == "pow" and dtype.kind == "f" and _is_two(given[1]):
        # The same bits as kw_pow, without its hundred lines behind a branch.
        return _applied("multiply", dtype, [converted[0], converted[0]])
    return _applied(op, operation.result(dtype), converted)


def _is_two(exponent: Operand) -> bool:
    """Whether it is a bare 2. If so, another number means another trace."""
    return is_bare(exponent) and as_traced(written(exponent)) == 2 == fixed(written(exponent))


def _is_whole(exponent: Operand) -> bool:
    """Whether an exponent is known to be whole before anything runs."""
    if isinstance(exponent, Term | Buffer):
        return exponent.dtype.kind in "biu"
    return abs(exponent) < 2**63 and exponent == int(exponent)


def formula(code: str, dtype: DType, *operands: Operand) -> Term:
    """Any GLSL expression over operands that broadcast, such as `"bitCount({0})"`."""
    return _applied("glsl", dtype, operands, code)


def _applied(op: str, dtype: DType, operands: Sequence[Operand], code: str = "") -> Term:
    terms = [term(operand) for operand in operands]
    shape = common_shape(*(part.shape for part in terms))
    channels = any(part.channels for part in terms)
    return Apply(shape, dtype, channels, op, tuple(broadcast(part, shape) for part in terms), code)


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
    steps = [0 if size == 1 else step for size, step in zip(own, strides(own), strict=True)]
    return strided(source, shape, steps, channels=source.channels)


def position(shape: Shape, steps: Sequence[int] | None = None, offset: int = 0) -> Term:
    """The int32 `offset + Σ coordinate × step`; without `steps`, the flat index."""
    steps = strides(shape) if steps is None else steps
    return Index(shape, INT32, False, tuple(Axis(step) for step in steps), offset)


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
    return Apply(shape, source.dtype, channels, "reshape", (source,))
