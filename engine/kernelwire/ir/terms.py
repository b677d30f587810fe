"""Terms: elementwise work that is described but not yet launched.

A term is a function of one flat position in its shape. `Load` reads a buffer there, `Apply`
combines terms, and `At` evaluates a term at another position, which is all that broadcasting,
slicing and reading neighbours need. Because any kernel input can be a term, fusion is no more than
the planner handing the generator a buffer's term in place of the buffer.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from ..dtypes import Array, DType, Number, Shape
from .buffer import Buffer, Shaped, Storage
from .variables import Variable

Edge = Literal["reflect", "nearest", "mirror", "wrap", "constant"]

_LOOPING = re.compile(r"kw_(integer_pow|whole_pow|complex_pow|mod|floor_divide)\(")


@dataclass(frozen=True, eq=False)
class Term(Shaped):
    """An elementwise value. Arithmetic operators make further terms."""

    shape: Shape
    dtype: DType
    channels: bool

    @property
    def parts(self) -> tuple["Term", ...]:
        return ()

    def _apply(self, op: str, *operands: "Operand") -> "Term":
        from .elementwise import apply

        return apply(op, *operands)

    def __add__(self, other: "Operand") -> "Term":
        return self._apply("add", self, other)

    def __radd__(self, other: "Operand") -> "Term":
        return self._apply("add", other, self)

    def __sub__(self, other: "Operand") -> "Term":
        return self._apply("subtract", self, other)

    def __rsub__(self, other: "Operand") -> "Term":
        return self._apply("subtract", other, self)

    def __mul__(self, other: "Operand") -> "Term":
        return self._apply("multiply", self, other)

    def __rmul__(self, other: "Operand") -> "Term":
        return self._apply("multiply", other, self)

    def __truediv__(self, other: "Operand") -> "Term":
        return self._apply("divide", self, other)

    def __rtruediv__(self, other: "Operand") -> "Term":
        return self._apply("divide", other, self)

    def __neg__(self) -> "Term":
        return self._apply("negate", self)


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
    """A GLSL expression, as a format string over operands of the same shape."""

    code: str
    operands: tuple[Term, ...]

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


@dataclass(frozen=True)
class StorageUse:
    """How a term reads a storage: as what type, how often an element, and where.

    `direct` means only at the term's own position; `dtype` is None if it is read as several.
    """

    dtype: DType | None
    times: float = 1
    direct: bool = True

    def plus(self, other: "StorageUse") -> "StorageUse":
        same = self.dtype is not None and other.dtype is not None and self.dtype == other.dtype
        direct = self.direct and other.direct
        times = max(self.times, other.times) if direct else self.times + other.times
        return StorageUse(self.dtype if same else None, times, direct)

    def within(self, outer: "StorageUse") -> "StorageUse":
        """This use, by a term that is itself used as `outer` says."""
        return StorageUse(self.dtype, self.times * outer.times, self.direct and outer.direct)


Uses: TypeAlias = dict[Storage, StorageUse]
ONCE = StorageUse(None)


def merged(uses: Uses, more: Uses, outer: StorageUse = ONCE) -> Uses:
    """Both sets of uses, the second being those of a term that is used as `outer` says."""
    total = dict(uses)
    for storage, inner in more.items():
        use = inner.within(outer)
        total[storage] = total[storage].plus(use) if storage in total else use
    return total


def uses_and_cost(term: Term) -> tuple[Uses, int]:
    """What a term loads, and how many operations it takes."""
    uses: Uses = {}
    seen: set[tuple[Term, Term | None]] = set()
    stack: list[tuple[Term, Term | None, StorageUse]] = [(term, None, ONCE)]
    while stack:
        part, moved_by, use = stack.pop()
        if (part, moved_by) in seen:
            continue
        seen.add((part, moved_by))
        if isinstance(part, Load):
            own = StorageUse(part.dtype, use.times, use.direct)
            uses[part.storage] = uses[part.storage].plus(own) if part.storage in uses else own
        elif isinstance(part, At):
            moved = StorageUse(None, part.size / max(part.term.size, 1), False).within(use)
            stack += [(part.index, moved_by, use), (part.term, part, moved)]
        else:
            stack += [(operand, moved_by, use) for operand in part.parts]
    return uses, sum(isinstance(part, Apply | Index | Inside) for part, _ in seen)


def parts_of(terms: Iterable[Term]) -> set[Term]:
    """These terms, and all that they are made of."""
    stack = list(terms)
    seen = set(stack)
    while stack:
        parts = set(stack.pop().parts) - seen
        stack += parts
        seen |= parts
    return seen


def loop_iterations(terms: Iterable[Term]) -> int:
    """A bound on the loop iterations that an element costs in one library function."""
    return 100 * any(isinstance(t, Apply) and _LOOPING.search(t.code) for t in parts_of(terms))
