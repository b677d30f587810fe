"""Which values keep float64 on the way in: those that a `double` port reads."""

from collections.abc import Mapping
from dataclasses import replace

from ..dtypes import FLOAT32, FLOAT64, admit
from ..ir.buffer import Buffer, constant
from .document import Wire
from .resolve import Bound, Resolved


def keep_doubles(resolved: Resolved, bodies: Mapping[str, Resolved]) -> None:
    """Mark the `input` nodes that are `exact`, and make literals again without narrowing them.

    `bodies` are those of subgraphs and loops, in which this is done already.
    """
    wires: set[Wire | None] = set()
    for id, node in reversed(list(resolved.nodes.items())):
        ports = {port.name for port in node.ports.inputs if port.double}
        if id in bodies:
            ports |= {name for name, inner in bodies[id].nodes.items() if inner.exact}
        if node.type.name == "input":
            dtype = node.params["dtype"]
            if dtype == "float64" or (dtype is None and Wire(id, "out") in wires):
                node, ports = replace(node, exact=True), {"default"}
        if ports:
            wires.update(node.wires.get(("inputs", port)) for port in ports)
            resolved.nodes[id] = _with_doubles(node, ports)


def _with_doubles(node: Bound, ports: set[str]) -> Bound:
    literals = dict(node.literals)
    for port in ports & literals.keys():
        literal, written = literals[port], node.node.inputs[port]
        if isinstance(literal, Buffer) and literal.dtype == FLOAT32 and literal is not written:
            literals[port] = constant(admit(written, FLOAT64))
    warnings = {
        socket: text
        for socket, text in node.warnings.items()
        if socket in node.wires or socket[1] not in ports
    }
    return replace(node, literals=literals, warnings=warnings)
