"""`expression` and `stencil`: a formula in Python's syntax over named inputs."""

from collections.abc import Mapping
from math import pi
from pathlib import Path
from typing import Any

from kernelwire.dtypes import Number
from kernelwire.errors import NodeError
from kernelwire.glsl.expression import Name, fold, free_names, parse
from kernelwire.kernel import (
    Buffer, Code, Edge, Form, Inputs, Operand, Port, Ports, Term, common_shape, node, position,
    shifted, term,
)  # fmt: skip
from kernelwire.kernel.elementwise import folded

KNOWN = ("index", "n", "width", "height", "depth", "pi")


def _ports(params: Mapping[str, Any], folder: Path) -> Ports:
    names = free_names(parse(params["expression"]))
    return Ports(tuple(Port(name, optional=name in KNOWN, bare=True) for name in names))


def _evaluated(text: str, inputs: Inputs, mode: Edge | None, cval: Operand) -> Term:
    arrays = [value for value in inputs.values() if not isinstance(value, Number)]
    shape = common_shape(*(array.shape for array in arrays))
    form = Form(shape, term(0).dtype, any(array.channels for array in arrays))
    known = dict(zip(KNOWN, (position(shape), form.size, *form.grid, pi), strict=True))

    def name(part: Name) -> Any:
        value = inputs.get(part.name, known.get(part.name))
        if part.offsets is None:
            return value
        if mode is None:
            raise NodeError(f"only a `stencil` reads neighbours, as {part.name}[…] does.")
        return shifted(value, part.offsets, mode, cval)

    return term(fold(parse(text), name, folded))


@node(ports=_ports)
def expression(inputs: Inputs, expression: Code = "a + b") -> Term:
    """A formula over each element, with one input for each free name."""
    return _evaluated(expression, inputs, None, 0)


@node(ports=_ports)
def stencil(
    inputs: Inputs, expression: Code = "u[-1, 0]", mode: Edge = "reflect", cval: float | Buffer = 0
) -> Term:
    """A formula that also reads neighbours: u[-1, 0] is u one row up."""
    return _evaluated(expression, inputs, mode, cval)
