"""The values of a graph while it is traced."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..graph import Bound, Resolved, Wire
from ..ir.buffer import Buffer, Storage
from ..ir.ops import Check, Op
from .sources import Given


@dataclass
class Scope:
    """One graph being traced: the top level, or the body of a subgraph or loop.

    A value is kept until its last reader has been traced. With no `step`, the number of the pass is
    that of the whole graph.
    """

    resolved: Resolved
    prefix: str
    given: Mapping[str, Given]
    step: Buffer | None = None
    values: dict[Wire, Buffer] = field(default_factory=dict)
    outputs: dict[str, Buffer] = field(default_factory=dict)
    # How many wires have yet to read each output.
    readers: Counter[Wire] = field(default_factory=Counter)
    released: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.readers.update(w for node in self.resolved.nodes.values() for w in node.wires.values())

    @property
    def buffers(self) -> list[Buffer]:
        """All that later nodes may read."""
        own = [*self.values.values(), *self.outputs.values()]
        own += [] if self.step is None else [self.step]
        return own + [given.buffer for given in self.given.values()]

    def wanted(self, node: Bound) -> set[str]:
        return {port.name for port in node.ports.outputs if self.readers[Wire(node.id, port.name)]}

    def provide(self, node: Bound, outputs: Mapping[str, Buffer]) -> None:
        wires = {Wire(node.id, port): buffer for port, buffer in outputs.items()}
        self.values.update({wire: buffer for wire, buffer in wires.items() if self.readers[wire]})

    def release(self, node: Bound) -> None:
        """The node has read its inputs."""
        if node.id in self.released:
            return
        self.released.add(node.id)
        for wire in node.wires.values():
            self.readers[wire] -= 1
            if not self.readers[wire]:
                self.values.pop(wire, None)


@dataclass
class LoopBody:
    """The ops and checks of a loop's body, apart from those around it."""

    carried: set[Storage]
    ops: list[Op] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
