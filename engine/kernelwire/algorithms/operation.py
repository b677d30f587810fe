"""`Combiner`: how a reduction or a scan combines two values."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ..dtypes import BOOL, FLOAT32, FLOAT64, GLSL_TYPES, Array, DType, Number
from ..kernel.kernel import Kernel


@dataclass(frozen=True)
class Combiner:
    """An associative operation. A reduction also needs it to be commutative.

    Min and max keep NaN unless they `skip_nan`, and with `indexed` they find where it first is.
    A "custom" one has a `body`, the GLSL that defines `user_combine(a, b)` and may read `uniforms`,
    and the `neutral` value that changes nothing.
    """

    name: Literal["sum", "prod", "min", "max", "custom"]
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

    def given_to(self, kernel: Kernel, state: DType, lanes: int) -> Kernel:
        """The kernel with the variables that primitive/operation.glsl needs."""
        return kernel.using(operation=self, kind=GLSL_TYPES[state], lanes=lanes)


SUM = Combiner("sum")
MIN = Combiner("min")
MAX = Combiner("max")
