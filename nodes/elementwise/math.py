"""`math`: one operation on each element."""

from typing import TYPE_CHECKING, Any, Literal

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Array,
    Operand,
    Term,
    apply_checked,
    apply_numpy,
    node,
    operations,
    rowwise,
)

ARITY = operations()

if TYPE_CHECKING:
    Op = str
else:
    Op = Literal[tuple(ARITY)]


def reference(a: Any, b: Any = None, c: Any = None, op: str = "add") -> Array:
    return apply_numpy(op, *[a, b, c][: ARITY[op]])


@node(
    reference=reference,
    examples=[{"op": "sin"}, {"op": "round"}, {"op": "isnan"}],
    padding=rowwise,
    reach=0,
)
def math(a: Operand, b: Operand | None = None, c: Operand | None = None, op: Op = "add") -> Term:
    """One arithmetic, logical or transcendental operation on each element, with broadcasting.

    Integers wrap around, and dividing one by zero gives 0. An integer to a negative power gives
    the whole part of the result, and pow(-inf, 0.5) is inf, as in C. and, or, xor and not work on
    the bits of integers, and on the truth of anything else. Operations that NumPy lacks follow
    GLSL: fract(x), inverse_sqrt(x), step(edge, x), fma(a, b, c), mix(a, b, t) and
    smoothstep(low, high, x). complex(a, b) is a + ib. NumPy's own spellings, such as arctan2 and
    maximum, mean the same as atan2 and max.

    Args:
        a: The first operand.
        b: The second, for operations that take two or three.
        c: The third.
        op: The operation, as NumPy means it.
    """
    operands = []
    for port, operand in list({"a": a, "b": b, "c": c}.items())[: ARITY[op]]:
        if operand is None:
            raise NodeError(f"{op} needs the input {port!r}.")
        operands.append(operand)
    return apply_checked(op, *operands)
