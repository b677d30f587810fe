"""The warning for float64 values that a function loses because it computes in float32.

For each such function a test says where float32 is out of range and float64 is not, so `log(0)`
and `exp(1000)` pass in silence: they are infinite in either. Other types cost no launch.
"""

from collections.abc import Callable
from functools import partial, reduce
from math import inf, log

import numpy as np

from ..dtypes import FLOAT64, GLSL_TYPES
from ..glsl.operations import operation_name
from ..ir.alarms import Alarm
from ..ir.buffer import Buffer
from ..ir.terms import Operand, Term, apply, term
from .coverage import cover, has_setting
from .evaluate import WIDE_SIZE
from .kernel import Fused, Kernel, New, Status
from .padding import filled

OVERFLOW = Kernel("overflow.comp")
SINGLE = np.finfo(np.float32)
LOG_2 = log(2)


def _between(low: float, x: Term, high: float) -> Term:
    return apply("and", apply("greater_equal", x, low), apply("less", x, high))


def _either(*tests: Term) -> Term:
    return reduce(partial(apply, "or"), tests)


def _too_large(*operands: Term) -> Term:
    return _either(*(_between(2.0**128, apply("abs", x), inf) for x in operands))


def _out_of_range(x: Term) -> Term:
    """For a positive number whose magnitude matters, however small."""
    return _either(_between(2.0**128, x, inf), _between(2.0**-1022, x, 2.0**-126))


def _large_power(exponent_of_two: Term) -> Term:
    return _between(128, exponent_of_two, 1024)


def _power(x: Term, y: Term) -> Term:
    base = apply("abs", x)
    return _either(_out_of_range(base), _large_power(y * apply("log2", base)))


_LOST: dict[str, Callable[..., Term]] = {
    "pow": _power,
    "exp2": _large_power,
    **dict.fromkeys(["exp", "expm1"], lambda x: _large_power(x * (1 / LOG_2))),
    "cbrt": lambda x: _out_of_range(apply("abs", x)),
    "log1p": lambda x: _between(2.0**128, x, inf),
    **dict.fromkeys(["sinh", "cosh"], lambda x: _large_power(apply("abs", x) * (1 / LOG_2) - 1)),
    **dict.fromkeys(["log", "log2", "log10", "inverse_sqrt"], _out_of_range),
    **dict.fromkeys(["sin", "cos", "tan", "atan2", "hypot", "smoothstep", "complex"], _too_large),
}


def apply_checked(op: str, *operands: Operand) -> Term:
    """As `apply`, and the node warns if float64 values overflow a function's float32."""
    operands = tuple(map(without_padding, operands))
    result = apply(op, *operands)
    op = operation_name(op, len(operands))
    types = {operand.dtype for operand in operands if isinstance(operand, Term | Buffer)}
    narrowed = FLOAT64 in types and result.dtype != FLOAT64
    if op not in _LOST or not narrowed or not result.size or any(t.kind == "c" for t in types):
        return result
    (checked,) = OVERFLOW.using(type=GLSL_TYPES[result.dtype])(
        cover(result.size, 256, 4 if result.size >= WIDE_SIZE else 1),
        values=Fused(result),
        marked=Fused(_LOST[op](*(term(operand, FLOAT64) for operand in operands))),
        result=New(result, fused=True),
        found=Status(1, _alarm(op)),
    )
    # A setting governs a launch that does the work, and the values stored here then go unread.
    return result if has_setting() else term(checked)


def without_padding(operand: Operand) -> Operand:
    """An input without the garbage of its padding, where that could raise the warning."""
    return filled(operand) if getattr(operand, "dtype", None) == FLOAT64 else operand


def _alarm(op: str) -> Alarm:
    return Alarm(
        f"{op} computes in float32, and some of these float64 values overflow its range of "
        f"{SINGLE.tiny:.0e} to {SINGLE.max:.0e}. Scale them first, or cast them to float32.",
        error=None,
    )
