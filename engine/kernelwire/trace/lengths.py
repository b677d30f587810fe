"""Lengths that differ between replays, and the padded buffers that nodes get in their place.

A node is first tried with padding (`kernel/padding.py`). If it fails, it gets the exact rows, so
neither what works nor what an error says depends on that.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import prod
from operator import eq
from typing import NamedTuple

from ..dtypes import INT32
from ..errors import KernelwireError, NodeError
from ..graph import Bound, Resolved, Wire
from ..graph.document import Socket
from ..ir.buffer import Buffer, Form, Trimmed, promised
from ..ir.terms import Term, apply, reshaped, term
from ..ir.variables import Variable, derived, fixed
from ..kernel.padding import LOOSE_VALUES, Count, Padding, tight_capacity
from .call import inputs_of

# Padding may make an output more than twice its size only while it stays under so many values.
SMALL_OUTPUT = 2**18


class Padded(NamedTuple):
    """A buffer at its capacity, and its rows in use. A `loose` one has their count on the GPU."""

    whole: Buffer
    rows: Variable
    loose: Count | None = None


@dataclass
class PaddedCall:
    """A node's wires with padding in the inputs named `ports`, and what it does with that."""

    wired: dict[Socket, Buffer]
    ports: frozenset[str]
    rows: Variable
    count: Count | None
    capacity: int
    outputs: Padding

    @property
    def count_term(self) -> Term | None:
        if self.count is None:
            return None
        return reshaped(term(apply("clip", self.count.buffer, 0, self.count.most), INT32), ())

    def check(self, outputs: Mapping[str, Buffer | Trimmed]) -> None:
        """Refuse padding that a broadcast has made costly."""
        wasteful = self.outputs == "kept" and (self.count or self.capacity > 2 * self.rows.value)
        most = LOOSE_VALUES if self.count else SMALL_OUTPUT
        for output in outputs.values():
            if isinstance(output, Trimmed) or (wasteful and output.size > most):
                raise NodeError("it cannot take padding.")


@dataclass
class Lengths:
    """Remembers the padded buffer behind each one whose length is a variable."""

    padded: dict[Buffer, Padded] = field(default_factory=dict)

    @property
    def loose(self) -> dict[Variable, Count]:
        return {own.rows: own.loose for own in self.padded.values() if own.loose}

    def cut(self, whole: Buffer, rows: int | Variable, count: Count | None = None) -> Buffer:
        """The first `rows` of a buffer."""
        if isinstance(rows, Variable) and rows.value:
            exact = replace(whole, shape=(rows.value, *whole.shape[1:]))
            self.padded[exact] = Padded(whole, rows, count)
            return exact
        return replace(whole, shape=(fixed(rows), *whole.shape[1:]))

    def pin(self, wired: Mapping[Socket, Buffer]) -> None:
        """A node has seen these buffers' exact shapes."""
        for buffer in wired.values():
            if buffer in self.padded:
                fixed(self.padded[buffer].rows)

    def tighten(self, wired: Mapping[Socket, Buffer]) -> bool:
        """Give these buffers no more than the usual capacity. False if none had more."""
        loose = {b: own for b in wired.values() if (own := self.padded.get(b)) and own.loose}
        for buffer, (whole, rows, _) in loose.items():
            most, *rest = whole.shape
            room = tight_capacity(rows, most, prod(rest))
            self.padded[buffer] = Padded(replace(whole, shape=(room, *rest)), rows)
        return bool(loose)

    def offer(self, node: Bound, wired: Mapping[Socket, Buffer]) -> PaddedCall | None:
        """The node's wires with their padding, if they have some and the node takes it."""
        found = {at: self.padded[buffer] for at, buffer in wired.items() if buffer in self.padded}
        rule = node.type.padding
        if not found or rule is None or node.node.bypass or not node.dispatch.is_default:
            return None
        _, rows, count = next(iter(found.values()))
        if any(at[0] != "inputs" or own.rows.value != rows.value for at, own in found.items()):
            return None
        capacity = min(own.whole.shape[0] for own in found.values())
        wider = {at: replace(wired[at], shape=(capacity, *wired[at].shape[1:])) for at in found}
        wider, ports = {**wired, **wider}, frozenset(str(at[1]) for at in found)
        if (outputs := rule(node.params, inputs_of(node, wider), ports)) is None:
            return None
        for other in {own.rows for own in found.values()} - {rows}:
            fixed(derived(eq, rows, other))
        if not all(own.loose for own in found.values()):
            # The cost of the work, and the order of a sum, must not depend on earlier runs.
            tight_capacity(rows, capacity)
            count = None
        return PaddedCall(wider, ports, rows, count, capacity, outputs)


def only_reduced(graph: Resolved, id: str, ports: Collection[str]) -> bool:
    """A forecast that the rows of these outputs meet only nodes that take padding, and end there.

    Shapes are not known yet, so each node is asked about a line and scalars. A wrong answer costs
    only time.
    """
    line, scalar = (promised(Form(shape, INT32)) for shape in [(2,), ()])
    padded, is_read = {Wire(id, port) for port in ports}, False
    for node in graph.nodes.values():
        found = [at for at, wire in node.wires.items() if wire in padded]
        if not found:
            continue
        rule, is_read = node.type.padding, True
        if rule is None or not node.dispatch.is_default or any(at[0] != "inputs" for at in found):
            return False
        inputs = inputs_of(node, {at: line if at in found else scalar for at in node.wires})
        try:
            outputs = rule(node.params, inputs, [str(at[1]) for at in found])
        except (KernelwireError, LookupError):
            return False
        if outputs is None:
            return False
        padded.update(Wire(node.id, port.name) for port in node.ports.outputs if outputs == "kept")
    return is_read
