"""`math`: one operation on each element."""

from typing import Any, Literal

from kernelwire.errors import NodeError
from kernelwire.glsl.operations import OPERATIONS
from kernelwire.kernel import Operand, Term, apply, node

Op = Literal[tuple(OPERATIONS)]  # type: ignore[valid-type]


def reference(a: Any, b: Any = None, c: Any = None, op: str = "add") -> Any:
    return OPERATIONS[op].twin(*(a, b, c)[: OPERATIONS[op].arity])


@node(reference=reference, examples=[{"op": "add"}])
def math(a: Operand, b: Operand | None = None, c: Operand | None = None, op: Op = "add") -> Term:
    """One arithmetic, logical or transcendental operation on each element, with broadcasting.

    Args:
        a: The first operand.
        b: The second, for operations that take two or three.
        c: The third.
        op: The operation, as NumPy means it; those that NumPy lacks follow GLSL.
    """
    operands = []
    for port, operand in list({"a": a, "b": b, "c": c}.items())[: OPERATIONS[op].arity]:
        if operand is None:
            raise NodeError(f"{op} needs the input {port!r}.")
        operands.append(operand)
    return apply(op, *operands)
