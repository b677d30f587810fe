"""The arguments that let a node's recording serve other numbers and other counts.

A node is first tried with these. If it fails, it gets the plain numbers and the exact rows, so
neither what works nor what an error says depends on them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from operator import eq
from typing import Any, NamedTuple

from ..dtypes import FLOAT64, Array, DType, admit
from ..errors import NodeError
from ..graph import Bound
from ..graph.document import Socket, with_entry
from ..graph.numbers import numbers_of
from ..ir.buffer import Buffer, Trimmed, constant
from ..ir.parameters import adjustable
from ..ir.variables import Variable, derived, fixed
from ..kernel.padding import Padding
from .call import inputs_of
from .recording import Varying

# Padding may make an output more than twice its size only while it stays under so many values.
SMALL_OUTPUT = 2**18


def with_variables(node: Bound, varying: Varying) -> tuple[Bound, dict[str, Variable]]:
    """The node with variables for the numbers that may change, and those variables by name."""
    literals, params, variables = dict(node.literals), node.params, {}
    for name, ((place, *path), value) in numbers_of(node).items():
        literal = literals[str(path[0])] if place == "inputs" else None
        entries = (params[str(path[0])] or {}) if len(path) > 1 else {}
        is_operand = isinstance(literal, int | float) or path[-1] in entries
        if name not in varying.numbers and not (varying.operands and is_operand):
            continue
        variable = variables[name] = Variable(value)
        if isinstance(literal, Buffer):
            dtype = FLOAT64 if literal.dtype == FLOAT64 else None
            literals[str(path[0])] = constant(derived(_admitted, variable, dtype))
        elif literal is not None:
            literals[str(path[0])] = adjustable(variable)
        else:
            params = with_entry({**params, str(path[0]): entries}, path, adjustable(variable))
    return (replace(node, literals=literals, params=params) if variables else node), variables


def _admitted(value: Any, dtype: DType | None) -> Array:
    """A value that calls for a warning gets it from a new trace."""

    def refuse(warning: str) -> None:
        raise NodeError(warning)

    return admit(value, dtype, refuse)


class Padded(NamedTuple):
    """A buffer at its capacity, and how many of its rows are in use."""

    whole: Buffer
    rows: Variable


@dataclass
class PaddedCall:
    """A node's wires with padding in the inputs named `ports`, and what it does with that."""

    wired: dict[Socket, Buffer]
    ports: frozenset[str]
    rows: Variable
    capacity: int
    outputs: Padding

    def check(self, outputs: Mapping[str, Buffer | Trimmed]) -> None:
        """Refuse padding that a broadcast has made costly."""
        wasteful = self.outputs == "kept" and self.capacity > 2 * self.rows.value
        for output in outputs.values():
            if isinstance(output, Trimmed) or (wasteful and output.size > SMALL_OUTPUT):
                raise NodeError("it cannot take padding.")


@dataclass
class Lengths:
    """Remembers the padded buffer behind each one whose length is a variable."""

    padded: dict[Buffer, Padded] = field(default_factory=dict)

    def cut(self, whole: Buffer, rows: int | Variable) -> Buffer:
        """The first `rows` of a buffer."""
        if isinstance(rows, Variable) and rows.value:
            exact = replace(whole, shape=(rows.value, *whole.shape[1:]))
            self.padded[exact] = Padded(whole, rows)
            return exact
        return replace(whole, shape=(fixed(rows), *whole.shape[1:]))

    def pin(self, wired: Mapping[Socket, Buffer]) -> None:
        """A node has seen these buffers' exact shapes."""
        for buffer in wired.values():
            if buffer in self.padded:
                fixed(self.padded[buffer].rows)

    def offer(self, node: Bound, wired: Mapping[Socket, Buffer]) -> PaddedCall | None:
        """The node's wires with their padding, if they have some and the node takes it."""
        found = {at: self.padded[buffer] for at, buffer in wired.items() if buffer in self.padded}
        rule = node.type.padding
        if not found or rule is None or node.node.bypass or not node.dispatch.is_default:
            return None
        rows = next(iter(found.values())).rows
        if any(at[0] != "inputs" or own.rows.value != rows.value for at, own in found.items()):
            return None
        capacity = min(own.whole.shape[0] for own in found.values())
        wider = {at: replace(wired[at], shape=(capacity, *wired[at].shape[1:])) for at in found}
        wider, ports = {**wired, **wider}, frozenset(str(at[1]) for at in found)
        if (outputs := rule(node.params, inputs_of(node, wider), ports)) is None:
            return None
        for other in {own.rows for own in found.values()} - {rows}:
            fixed(derived(eq, rows, other))
        return PaddedCall(wider, ports, rows, capacity, outputs)
