"""`expression` and `stencil`: a formula in Python's syntax over named inputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kernelwire.kernel import (
    Array,
    Buffer,
    Code,
    Edge,
    Expression,
    Inputs,
    Operand,
    Ports,
    Term,
    node,
    rowwise,
)


def _ports(params: Mapping[str, Any], folder: Path) -> Ports:
    return Ports(Expression(params["expression"]).ports)


def reference(expression: str, mode: Edge = "reflect", cval: float = 0, **inputs: Any) -> Array:
    return Expression(expression).reference(inputs, mode, cval)


def _reach(params: Mapping[str, Any], inputs: Mapping[str, Any], tiled: object) -> dict[int, int]:
    return Expression(params["expression"]).reach(inputs)


def _padding(params: Mapping[str, Any], inputs: Mapping[str, Operand], padded: Any) -> Any:
    sizes = {"n", "width", "height", "depth"} - inputs.keys()
    if any(port.name in sizes for port in Expression(params["expression"]).ports):
        return None
    return rowwise(params, inputs, padded)


@node(
    ports=_ports,
    reach=_reach,
    reference=reference,
    examples=[{"expression": "where(a > 0, sqrt(a), a % 3)"}],
    padding=_padding,
)
def expression(inputs: Inputs, expression: Code = "a + b") -> Term:
    """A formula over each element, with one input for each free name.

    Args:
        expression: Python's syntax over the operations of `math`, such as
            `where(a > t, sqrt(a), b % 3)`. `and`, `or`, `not`, `if` and chained comparisons work
            on each element. `index`, `n`, `width`, `height`, `depth`, `pi`, `nan` and `inf` are
            known unless wired.
    """
    return Expression(expression).evaluate(inputs)


@node(
    ports=_ports,
    reach=_reach,
    reference=reference,
    examples=[{"expression": "u[1] - u[-2]", "mode": "wrap"}],
)
def stencil(
    inputs: Inputs,
    expression: Code = "(u[-1, 0] + u[1, 0] + u[0, -1] + u[0, 1]) / 4",
    mode: Edge = "reflect",
    cval: int | float | Buffer = 0,
) -> Term:
    """A formula that also reads each element's neighbours.

    Args:
        expression: As for `expression`, and `u[-1, 0]` is `u` one row up. Neighbours lie along
            1 to 3 leading axes, once the inputs are broadcast to one shape.
        mode: What lies beyond the edges, as in `scipy.ndimage`.
        cval: The value there, for the mode constant.
    """
    return Expression(expression).evaluate(inputs, mode, cval)
