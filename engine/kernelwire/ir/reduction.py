"""How a launch says that it ends a reduction, so that the plan can do that in a better way.

A reduction is traced as the launches that serve any case. The last of them carries a `Reduction`:
what is combined, along which lines, and into which buffers. A rewrite may put in its place whatever
fills those buffers, and the earlier launches are then pruned.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, Literal, Protocol, Self, TypeVar

import numpy as np

from ..dtypes import BOOL, FLOAT32, FLOAT64, GLSL_QUADS, GLSL_TYPES, Array, DType, Number, Shape
from .buffer import Buffer
from .dispatch import ceil_div
from .limits import Limits
from .ops import Launch, Op, ShaderBuilder
from .shader import Shader
from .terms import Term


class _Template(Protocol):
    def using(self, **variables: Any) -> Self: ...


_Kernel = TypeVar("_Kernel", bound=_Template)


@dataclass(frozen=True)
class Lines:
    """An array as `outer` × `length` × `inner`, to be worked along the middle axis."""

    outer: int
    length: int
    inner: int

    @staticmethod
    def along(shape: Shape, axis: int) -> "Lines":
        return Lines(prod(shape[:axis]), shape[axis], prod(shape[axis + 1 :]))

    @property
    def count(self) -> int:
        return self.outer * self.inner

    def quad(self, dtype: DType, tile: int) -> str:
        """The GLSL type that loads four elements of any tile at once, if there is one."""
        starts = (self.outer == 1 or self.length % 4 == 0) and (
            tile % 4 == 0 or tile >= self.length
        )
        return GLSL_QUADS.get(dtype, "") if self.inner == 1 and starts else ""

    def tiles(self, tile: int) -> int:
        """Tiles in each line."""
        return max(ceil_div(self.length, tile), 1)

    def uniforms(self, tile: int) -> dict[str, int]:
        return {
            "line_length": self.length,
            "inner": self.inner,
            "tile_length": min(tile, self.length),
            "tiles": self.tiles(tile),
            "results": self.count * self.tiles(tile),
        }


@dataclass(frozen=True)
class Combiner:
    """An associative operation. A reduction also needs it to be commutative.

    Min and max keep NaN unless they `skip_nan`, and with `indexed` they find where it first is.
    "spread" is the sum of the squared differences from the mean, in float64.
    A "custom" one has a `body`, the GLSL that defines `user_combine(a, b)` and may read `uniforms`,
    and the `neutral` value that changes nothing.
    """

    name: Literal["sum", "prod", "min", "max", "spread", "custom"]
    skip_nan: bool = False
    indexed: bool = False
    body: str = ""
    saturates: bool = False
    neutral: Number = field(default=0, repr=False, compare=False)
    uniforms: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def state(self, dtype: DType) -> DType:
        """The type that carries a result of this type. Rounding in float32 would pile up."""
        return FLOAT64 if dtype == FLOAT32 and self.name in ("sum", "prod") else dtype

    def giving(self, dtype: DType) -> "Combiner":
        """The operation for a result of this type.

        A product that is carried in a wider type stops at that type's largest value, so that a
        zero elsewhere still makes it zero.
        """
        return replace(self, saturates=self.name == "prod" and self.state(dtype) != dtype)

    def identity(self, dtype: DType) -> Array:
        value: Number = {"sum": 0, "prod": 1}.get(self.name, self.neutral)
        if self.name in ("min", "max"):
            if dtype.kind in "fc":
                ends: tuple[Number, Number] = (np.nan,) * 2 if self.skip_nan else (-np.inf, np.inf)
            else:
                ends = (0, 1) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
            value = ends[self.name == "min"]
            if dtype.kind == "c":
                return np.array(complex(value, value), dtype)
        return np.array(value, dtype)

    def given_to(self, kernel: _Kernel, state: DType, lanes: int) -> _Kernel:
        """The kernel with the variables that primitive/operation.glsl needs."""
        return kernel.using(operation=self, kind=GLSL_TYPES[state], lanes=lanes)


SUM = Combiner("sum")
MIN = Combiner("min")
MAX = Combiner("max")


@dataclass(frozen=True, eq=False)
class Reduction:
    """A node's `value`, combined along `lines`.

    `results` holds one element for each line, and then, if the operation is indexed, their indices.
    With `main`, its first launch is the one that the node's dispatch setting would govern.
    """

    node: str
    value: Term
    lines: Lines
    operation: Combiner
    results: tuple[Buffer, ...]
    main: bool = False


@dataclass(frozen=True, eq=False)
class LastRound:
    """The kernel of a launch that ends these reductions.

    `join` gives the launches that do several reductions along the same lines in one read.
    """

    kernel: ShaderBuilder
    reductions: tuple[Reduction, ...]
    join: Callable[[Sequence[Reduction], Limits], list[Op]]

    @property
    def name(self) -> str:
        return self.kernel.name

    def build(self, launch: Launch, limits: Limits) -> Shader:
        return self.kernel.build(launch, limits)


def reductions_of(op: Op) -> tuple[Reduction, ...]:
    """The reductions that an op ends, unless a dispatch setting holds them to their launches."""
    if isinstance(op, Launch) and isinstance(op.kernel, LastRound) and not op.pinned:
        return op.kernel.reductions
    return ()
