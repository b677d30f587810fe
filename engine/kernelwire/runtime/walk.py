"""The walk: each node's function in order, recording into one trace.

Nothing runs until a node needs a value on the host, or the walk ends. Then what has been recorded
becomes a segment, which keeps only the values that later nodes will read.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import takewhile

from ..dtypes import Array
from ..errors import DispatchError, KernelwireError, NodeError
from ..gpu.device import Device
from ..graph import Bound, Resolved, Wire
from ..graph.document import Socket
from ..kernel.buffer import Buffer, Storage, Trimmed
from ..kernel.ops import Check, Launch, Op
from ..kernel.trace import Frame, Trace, read
from .call import ReadsBack, call, inputs_of
from .executor import Held
from .recording import Recording
from .sources import Given, Sources
from .tunings import known, tuning_key


@dataclass
class Scope:
    """One graph being walked: the top level, or the body of a subgraph or loop."""

    resolved: Resolved
    prefix: str
    given: Mapping[str, Given]
    step: Buffer
    values: dict[Wire, Buffer] = field(default_factory=dict)
    outputs: dict[str, Buffer] = field(default_factory=dict)
    # How many wires have yet to read each output.
    readers: Counter[Wire] = field(default_factory=Counter)
    released: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.readers.update(w for node in self.resolved.nodes.values() for w in node.wires.values())

    def wanted(self, node: Bound) -> set[str]:
        return {port.name for port in node.ports.outputs if self.readers[Wire(node.id, port.name)]}

    def provide(self, node: Bound, outputs: Mapping[str, Buffer]) -> None:
        wires = {Wire(node.id, port): buffer for port, buffer in outputs.items()}
        self.values.update({wire: buffer for wire, buffer in wires.items() if self.readers[wire]})

    def release(self, node: Bound) -> None:
        if node.id in self.released:
            return
        self.released.add(node.id)
        for wire in node.wires.values():
            self.readers[wire] -= 1
            if not self.readers[wire]:
                self.values.pop(wire, None)


@dataclass
class Body:
    """The ops and checks of a loop's body, apart from those around it."""

    carried: set[Storage]
    ops: list[Op] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


class Walk:
    def __init__(self, recording: Recording, held: Held, sources: Sources) -> None:
        self.recording, self.sources = recording, sources
        self.trace = Trace(
            recording.device.limits,
            self._fetch,
            self._compiled,
            recording.options.check,
            recording.split,
            checks=recording.checks,
            warnings=recording.ledger.warnings,
            files=recording.files,
        )
        self.scopes: list[Scope] = []
        self.bodies: list[Body] = []
        self._held, self._ops = held, self.trace.ops
        # Buffers that running node functions may still use, which no scope knows of.
        self._holding: list[Collection[Buffer]] = []
        self._made: set[Storage] = set()
        self._running: str | None = None
        self._tunings = known()

    def close(self) -> None:
        """The trace refers back to the walk, a cycle that would keep the run's GPU memory."""
        del self.trace

    @contextmanager
    def entered(self, scope: Scope) -> Iterator[None]:
        self.scopes.append(scope)
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)
            self.scopes.pop()

    @contextmanager
    def holding(self, buffers: Collection[Buffer]) -> Iterator[None]:
        """Keep these buffers through any segment that ends meanwhile."""
        self._holding.append(buffers)
        try:
            yield
        finally:
            self._holding.pop()

    @contextmanager
    def recording_into(self, body: Body) -> Iterator[None]:
        around = self.trace.ops, self.trace.checks
        self.trace.ops, self.trace.checks = body.ops, body.checks
        self.bodies.append(body)
        try:
            yield
        finally:
            self.bodies.pop()
            self.trace.ops, self.trace.checks = around

    def nested(
        self,
        resolved: Resolved,
        given: Mapping[str, Buffer],
        step: Buffer,
        ends: Collection[str] = (),
    ) -> dict[str, Buffer]:
        """Walk a graph inside the running node. It gives its outputs, and the values of `ends`."""
        inputs = {name: Given(buffer) for name, buffer in given.items()}
        scope = Scope(resolved, f"{self.trace.frame.id}.", inputs, step)
        with self.entered(scope):
            for node in resolved.nodes.values():
                outputs = self.visit(node, {"out"} if node.id in ends else set())
                scope.outputs |= {node.id: outputs["out"]} if node.id in ends else {}
        return scope.outputs

    def visit(self, node: Bound, also: Collection[str]) -> dict[str, Buffer]:
        """Trace one node of the innermost scope, for its readers and for the ports in `also`."""
        scope, ledger = self.scopes[-1], self.recording.ledger
        id, ports = scope.prefix + node.id, tuple(port.name for port in node.ports.outputs)
        read_ports = frozenset(scope.wanted(node))
        wanted, folder = read_ports | frozenset(also), scope.resolved.document.folder
        frame = Frame(
            id, node.type.name, node.dispatch, outputs=ports, wanted=wanted, folder=folder
        )
        ledger.types[id] = node.type.name
        if Device.announce:
            Device.announce(id)
        wired = {socket: scope.values[wire] for socket, wire in node.wires.items()}
        try:
            with self.trace.entered(frame):
                self._running = id
                returned = self._called(node, wired)
                self._running = None
                self._made.clear()
                for port in sorted(read_ports - returned.keys()):
                    raise NodeError(f"its output {port!r} has no value with these settings.")
                if self.trace.checked:
                    self._watch(returned)
                scope.release(node)
                outputs = self._trimmed(returned, wanted)
        except KernelwireError as error:
            error.node = error.node or id
            raise
        ledger.forms[id] = {port: buffer.form for port, buffer in outputs.items()}
        scope.provide(node, outputs)
        return outputs

    def _called(self, node: Bound, wired: Mapping[Socket, Buffer]) -> dict[str, Buffer | Trimmed]:
        """Call the node with its tuned setting, if it has one and takes it at this size."""
        trace, ledger = self.trace, self.recording.ledger
        trace.frame.inputs = inputs_of(node, wired)
        if not node.dispatch.is_default or not (self._tunings or self.recording.options.profile):
            return call(node, wired, trace)
        key = ledger.tunings[trace.frame.id] = tuning_key(node, trace.frame.inputs, trace.limits)
        if key not in self._tunings:
            return call(node, wired, trace)
        checks, warnings = len(trace.checks), len(trace.warnings)
        try:
            trace.frame.dispatch = self._tunings[key]
            outputs = call(node, wired, trace)
        except DispatchError:
            trace.frame.dispatch = node.dispatch
            del trace.checks[checks:], trace.warnings[warnings:]
            return call(node, wired, trace)
        # To the user and the planner it is still the engine's choice.
        for op in takewhile(lambda op: op.node == trace.frame.id, reversed(trace.ops)):
            if isinstance(op, Launch):
                op.pinned, op.geometry = False, replace(op.geometry, mode="auto")
        ledger.tuned.add(trace.frame.id)
        return outputs

    def _watch(self, outputs: Mapping[str, Buffer | Trimmed]) -> None:
        from ..kernel.finite import watch

        watch(self.trace.frame.inputs, {p: b for p, b in outputs.items() if isinstance(b, Buffer)})

    def _trimmed(
        self, returned: Mapping[str, Buffer | Trimmed], wanted: Collection[str]
    ) -> dict[str, Buffer]:
        outputs = {port: value for port, value in returned.items() if isinstance(value, Buffer)}
        pending = {p: v for p, v in returned.items() if isinstance(v, Trimmed) and p in wanted}
        needed = [buffer for port, buffer in outputs.items() if port in wanted]
        needed += [buffer for value in pending.values() for buffer in (value.buffer, value.count)]
        counts: dict[Buffer, int] = {}
        with self.holding(needed):
            for port, value in pending.items():
                whole = value.buffer
                if value.count not in counts:
                    counts[value.count] = int(read(value.count).item())
                rows = min(max(counts[value.count], 0), whole.shape[0])
                outputs[port] = whole.view((rows, *whole.shape[1:]), channels=whole.channels)
        return {port: outputs[port] for port in returned if port in outputs}

    def _compiled(self, source: str | bytes) -> object:
        from ..gpu.reflection import reflect

        return reflect(self.recording.device, source)

    def _fetch(self, buffer: Buffer) -> Array:
        storage = buffer.storage
        for body in self.bodies:
            if storage in body.carried or any(storage in op.outputs for op in body.ops):
                raise ReadsBack
        if storage.memory is None and storage not in self._held:
            with self.holding([buffer]):
                self.flush()
        return self.recording.read(buffer, self._held)

    def flush(self) -> None:
        """Run what has been recorded outside any loop that is still being traced."""
        self._made.update(s for op in self._ops if op.node == self._running for s in op.outputs)
        buffers = [buffer for held in self._holding for buffer in held]
        for scope in self.scopes:
            buffers += [*scope.values.values(), *scope.outputs.values(), scope.step]
            buffers += [given.buffer for given in scope.given.values()]
        buffers += [b for ports in self.recording.retained.values() for b in ports.values()]
        for checks in [self.recording.checks, *(body.checks for body in self.bodies)]:
            buffers += [buffer for check in checks for buffer in check.buffers]
        keep = self._made | {buffer.storage for buffer in buffers}
        keep.update(storage for body in self.bodies for op in body.ops for storage in op.inputs)
        ops = list(self._ops)
        self._ops.clear()
        self.recording.flush(ops, keep, self._held)

    def forget(self, id: str) -> None:
        """Drop what a failed top-level node has recorded."""

        def its(node: str) -> bool:
            return node == id or node.startswith(f"{id}.")

        self._ops[:] = [op for op in self._ops if not its(op.node)]
        self.recording.checks[:] = [c for c in self.recording.checks if not its(c.node)]
        self._running = None


_CURRENT: ContextVar[Walk] = ContextVar("walk")


def current_walk() -> Walk:
    try:
        return _CURRENT.get()
    except LookupError:
        raise NodeError("this node works only in a graph.") from None
