"""The tracer: it calls each node's function in order, and gathers the ops that they describe.

Nothing runs until a node needs a value on the host, or the trace ends. Then the ops so far become
a segment, which keeps only the values that later nodes will read. Subgraphs and loops are traced by
their nodes (`control/`), which find the tracer with `current_tracer` and call it back.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import TypeAlias

import numpy as np

from ..dtypes import INT32, Array
from ..errors import DispatchError, KernelwireError, NodeError, naming
from ..gpu.device import Device
from ..gpu.progress import announce
from ..gpu.reflection import reflect
from ..graph import Bound, Resolved
from ..graph.document import Socket
from ..ir.buffer import Buffer, Form, Storage, Trimmed, promised
from ..ir.dispatch import Dispatch
from ..ir.ops import Carry, Launch, Loop
from ..ir.variables import Variable, collecting, fixed
from ..kernel.node import NodeType
from ..kernel.padding import Count, capacity, is_loose, row_count
from ..kernel.trace import Frame, Round, Trace
from ..live import FIRST, Moment
from ..result import top_level
from ..result.notes import Notes
from .arguments import with_variables
from .call import ReadsBack, call, inputs_of
from .host import HostSteps
from .lengths import Lengths, PaddedCall, only_reduced
from .recording import Options, Varying
from .scope import LoopBody, Scope
from .segments import Segmenter
from .sources import Given, Sources
from .tunings import tuning_key

Returned: TypeAlias = dict[str, Buffer | Trimmed]

_CURRENT: ContextVar["Tracer"] = ContextVar("tracer")


def current_tracer() -> "Tracer":
    try:
        return _CURRENT.get()
    except LookupError:
        raise NodeError("this node works only in a graph.") from None


class Tracer:
    """The state of one trace of a graph.

    With nothing `varying`, its recording will not be replayed. `moment` tells the pass.
    """

    def __init__(
        self,
        sources: Sources,
        options: Options,
        varying: Varying | None = None,
        moment: Moment = FIRST,
        tunings: Mapping[str, Dispatch] | None = None,
    ) -> None:
        self.sources, self.options, self.notes = sources, options, Notes()
        self.segments = Segmenter(
            sources.device, options, self.notes, bool(varying and varying.bake)
        )
        self.scopes: list[Scope] = []
        self.loops: list[LoopBody] = []
        # The outputs that outlive the run, by node and port.
        self.retained: dict[str, dict[str, Buffer]] = {}
        self.numbers: dict[str, Variable] = {}
        self.lengths, self.hosts = Lengths(), HostSteps()
        # What stands for the whole graph's pass number and for its `Moment`, and how often a node
        # has asked for either.
        self.step: Buffer | None = None
        self.moment: Variable | None = None
        self.step_uses = 0
        self._now, self._tunings = moment, tunings or {}
        self._varying = None if options.check or options.export else varying
        # Buffers that running node functions may still use, which no scope knows of.
        self._holding: list[Collection[Buffer]] = []
        self._made: set[Storage] = set()
        self._running: str | None = None

    @property
    def device(self) -> Device:
        return self.sources.device

    @contextmanager
    def active(self) -> Iterator[None]:
        """Trace meanwhile. Afterwards `trace` is gone, since its cycle would keep GPU memory."""
        self.trace = Trace(
            self.device.limits,
            fetch=self._fetch,
            compiled=partial(reflect, self.device),
            moment=self._moment,
            exported_step=lambda: self._graph_step() if self.options.export else None,
            loop=self._iterate,
            only_reduced=self._only_reduced,
            checked=self.options.check,
            probe=self.options.probe,
            split=self.options.split,
            warnings=self.notes.warnings,
        )
        self._ops, self.checks, self.files = self.trace.ops, self.trace.checks, self.trace.files
        token = _CURRENT.set(self)
        try:
            with collecting(self.segments.derived):
                yield
        finally:
            _CURRENT.reset(token)
            del self.trace

    @contextmanager
    def entered(self, scope: Scope) -> Iterator[None]:
        self.scopes.append(scope)
        pads, self.trace.pads = self.trace.pads, self._varying is not None and not scope.prefix
        try:
            yield
        finally:
            self.trace.pads = pads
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
    def recording_into(self, body: LoopBody) -> Iterator[None]:
        around = self.trace.ops, self.trace.checks
        self.trace.ops, self.trace.checks = body.ops, body.checks
        self.loops.append(body)
        try:
            yield
        finally:
            self.loops.pop()
            self.trace.ops, self.trace.checks = around

    def _iterate(self, step: Round, state: Sequence[Buffer], most: int) -> tuple[Buffer, ...]:
        inside = [promised(buffer) for buffer in state]
        with self.recording_into(body := LoopBody({buffer.storage for buffer in inside})):
            *following, done = step(*inside)
        if [buffer.form for buffer in following] != [buffer.form for buffer in state]:
            raise NodeError("a step of `iterate` must keep the shapes and types of its state.")
        lasts = tuple(map(promised, state))
        stages = zip(state, inside, following, strict=True)
        loop = Loop(
            self.trace.frame.id,
            tuple(body.ops),
            carries=tuple(Carry(*(buffer.storage for buffer in three)) for three in stages),
            results={a.storage: b.storage for a, b in zip(lasts, following, strict=True)},
            count=most,
            passes=promised(Form((), INT32)).storage,
            until=done.storage,
        )
        self.trace.ops.append(loop)
        return lasts

    def pass_number(self) -> Buffer:
        """That of the innermost loop, or else of the whole graph."""
        inner = self.scopes[-1].step
        return self._graph_step() if inner is None else inner

    def _moment(self, source: str) -> Variable | Moment:
        if self.options.export:
            return FIRST
        top, live = top_level(self.trace.frame.id), self.notes.live
        live[top] = live.get(top, frozenset()) | {source}
        self.moment = self.moment or Variable(self._now)
        self.step_uses += 1
        return self.moment

    def _graph_step(self) -> Buffer:
        if self.step is None:
            number = promised(Form((), INT32))
            block = self.device.upload(np.array(self._now.step, INT32), number.storage.padded)
            self.step, self.segments.state.held[number.storage] = number, block
            self.segments.given.add(number.storage)
        self.step_uses += 1
        return self.step

    def nested(
        self,
        resolved: Resolved,
        given: Mapping[str, Buffer],
        step: Buffer | None,
        ends: Collection[str] = (),
    ) -> dict[str, Buffer]:
        """Trace a graph inside the running node. It gives its outputs, and the values of `ends`."""
        inputs = {name: Given(buffer) for name, buffer in given.items()}
        scope = Scope(resolved, f"{self.trace.frame.id}.", inputs, step)
        with self.entered(scope):
            for node in resolved.nodes.values():
                outputs = self.visit(node, {"out"} if node.id in ends else set())
                scope.outputs |= {node.id: outputs["out"]} if node.id in ends else {}
        return scope.outputs

    def visit(self, node: Bound, also: Collection[str]) -> dict[str, Buffer]:
        """Trace one node of the innermost scope, for its readers and for the ports in `also`."""
        scope = self.scopes[-1]
        if self.options.export and node.type.name == "expect":
            scope.release(node)
            return {}
        id, ports = scope.prefix + node.id, tuple(port.name for port in node.ports.outputs)
        read_ports = frozenset(scope.wanted(node))
        wanted, folder = read_ports | frozenset(also), scope.resolved.document.folder
        frame = Frame(
            id, node.type.name, node.dispatch, outputs=ports, wanted=wanted, folder=folder
        )
        self.notes.types[id] = node.type.name
        announce(id)
        wired = {socket: scope.values[wire] for socket, wire in node.wires.items()}
        with naming(id), self.trace.entered(frame):
            self._running = id
            returned = self._call(node, wired)
            self._running = None
            self._made.clear()
            if missing := read_ports - returned.keys():
                raise NodeError(f"its output {min(missing)!r} has no value with these settings.")
            if self.options.check:
                from .finite import watch

                watch(frame.inputs, {p: b for p, b in returned.items() if isinstance(b, Buffer)})
            scope.release(node)
            outputs = self._trimmed(returned, wanted)
        self.notes.forms[id] = {port: buffer.form for port, buffer in outputs.items()}
        for port, buffer in outputs.items():
            if padded := self.lengths.padded.get(buffer):
                self.notes.rows[id, port] = padded.rows
        scope.provide(node, outputs)
        return outputs

    def _call(self, node: Bound, wired: Mapping[Socket, Buffer]) -> Returned:
        """Call the node with variables and padding if it takes them, and else as it is."""
        if self._varying and len(self.scopes) == 1:
            adaptably = partial(self._adaptably, node, wired)
            returned = self._attempt(adaptably, KernelwireError)
            if returned is None and node.type.padding and self.lengths.tighten(wired):
                returned = self._attempt(adaptably, KernelwireError)
            if returned is not None:
                return returned
        # An output only names its input, whose length is looked up after each run.
        if node.type.name != "output" or node.node.bypass:
            self.lengths.pin(wired)
        return self._tuned(node, wired)

    def _adaptably(self, node: Bound, wired: Mapping[Socket, Buffer]) -> Returned | None:
        assert self._varying
        frame, padded = self.trace.frame, self.lengths.offer(node, wired)
        adjusted, variables = with_variables(node, self._varying)
        if padded is None and not variables:
            return None
        if padded is None:
            self.lengths.pin(wired)
            returned = self._tuned(adjusted, wired)
        else:
            frame.rows, frame.count, frame.padded = padded.rows, padded.count_term, padded.ports
            try:
                returned = self._unpadded(padded, self._tuned(adjusted, padded.wired))
            finally:
                frame.rows, frame.count, frame.padded = None, None, frozenset()
        self.numbers |= variables
        return returned

    def _unpadded(self, padded: PaddedCall, returned: Returned) -> Returned:
        padded.check(returned)
        if padded.outputs == "dropped":
            return returned
        buffers = {port: b for port, b in returned.items() if isinstance(b, Buffer)}
        return {p: self.lengths.cut(b, padded.rows, padded.count) for p, b in buffers.items()}

    def _only_reduced(self) -> bool:
        frame = self.trace.frame
        first = [port for port in frame.outputs if port in frame.wanted][:1]
        is_shown = self.options.previews or self.options.look
        return not is_shown and only_reduced(self.scopes[0].resolved, frame.id, first)

    def _attempt(
        self, work: Callable[[], Returned | None], expected: type[KernelwireError]
    ) -> Returned | None:
        """None if the work fails in this way. Its ops stay, and are dropped as unread."""
        checks, warnings = len(self.trace.checks), len(self.trace.warnings)
        try:
            return work()
        except expected:
            del self.trace.checks[checks:], self.trace.warnings[warnings:]
            return None

    def _tuned(self, node: Bound, wired: Mapping[Socket, Buffer]) -> Returned:
        """Call the node with its tuned setting, if it has one and takes it at this size."""
        trace, frame = self.trace, self.trace.frame
        function = partial(self._on_host, node.type) if node.type.host else node.type.function
        frame.inputs, plainly = inputs_of(node, wired), partial(call, node, function, wired, trace)
        if not node.dispatch.is_default or not (self._tunings or self.options.profile):
            return plainly()
        written = self.scopes[-1].resolved.nodes[node.id]
        key = tuning_key(written, inputs_of(written, wired), trace.limits)
        self.notes.tunings[frame.id] = key
        frame.dispatch = self._tunings.get(key, node.dispatch)
        try:
            returned = self._attempt(plainly, DispatchError) if key in self._tunings else None
        finally:
            frame.dispatch = node.dispatch
        if returned is None:
            return plainly()
        # To the user and the planner it is still the engine's choice.
        for op in takewhile(lambda op: op.node == frame.id, reversed(trace.ops)):
            if isinstance(op, Launch):
                op.pinned, op.geometry = False, replace(op.geometry, mode="auto")
        self.notes.tuned.add(frame.id)
        return returned

    def _on_host(self, kind: NodeType, /, **arguments: object) -> dict[str, Buffer]:
        if self.options.export:
            raise NodeError("it is a step of Python, which an export cannot hold.")
        if self.loops:
            raise ReadsBack
        self.step_uses += 1
        return self.hosts.record(kind, **arguments)

    def _trimmed(self, returned: Returned, wanted: Collection[str]) -> dict[str, Buffer]:
        outputs = {port: value for port, value in returned.items() if isinstance(value, Buffer)}
        pending = {p: v for p, v in returned.items() if isinstance(v, Trimmed) and p in wanted}
        needed = [buffer for port, buffer in outputs.items() if port in wanted]
        needed += [buffer for value in pending.values() for buffer in (value.buffer, value.count)]
        with self.holding(needed):
            for port, value in pending.items():
                most, *rest = value.buffer.shape
                room, rows = capacity(value.count, most), row_count(value.count, most)
                whole = value.buffer.view((room, *rest), channels=value.buffer.channels)
                count = Count(value.count, most) if is_loose(rows, most) else None
                rows = rows if self.trace.pads else fixed(rows)
                outputs[port] = self.lengths.cut(whole, rows, count)
        return {port: outputs[port] for port in returned if port in outputs}

    def _fetch(self, buffer: Buffer) -> Array | Variable:
        storage = buffer.storage
        for body in self.loops:
            if storage in body.carried or any(storage in op.outputs for op in body.ops):
                raise ReadsBack
        if storage.memory is None and storage not in self.segments.state.held:
            with self.holding([buffer]):
                self.flush()
        return self.segments.read(buffer, self.trace.frame.id)

    def flush(self) -> None:
        """Run what has been recorded outside any loop that is still being traced."""
        self._made.update(s for op in self._ops if op.node == self._running for s in op.outputs)
        buffers = [buffer for held in self._holding for buffer in held]
        buffers += [buffer for scope in self.scopes for buffer in scope.buffers]
        buffers += [buffer for ports in self.retained.values() for buffer in ports.values()]
        buffers += [count.buffer for count in self.lengths.loose.values()]
        for checks in [self.checks, *(body.checks for body in self.loops)]:
            buffers += [buffer for check in checks for buffer in check.buffers]
        keep = self._made | {buffer.storage for buffer in buffers}
        keep.update(storage for body in self.loops for op in body.ops for storage in op.inputs)
        ops = list(self._ops)
        self._ops.clear()
        self.segments.flush(ops, keep)

    def forget(self, id: str) -> None:
        """Drop what a failed top-level node has recorded."""

        def its(node: str) -> bool:
            return node == id or node.startswith(f"{id}.")

        self._ops[:] = [op for op in self._ops if not its(op.node)]
        self.checks[:] = [check for check in self.checks if not its(check.node)]
        self._running = None
