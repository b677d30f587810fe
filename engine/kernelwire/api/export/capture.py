"""Walking a graph once for each kind of pass, to keep all that a replay elsewhere will need."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ... import files
from ...dtypes import INT32, Array
from ...errors import GraphError, KernelwireError, NodeError
from ...gpu.device import Device, device
from ...graph import Bound, Document, Node, Resolved
from ...kernel.buffer import Buffer, Form, Storage, promised
from ...kernel.limits import Limits
from ...kernel.ops import Op
from ...kernel.trace import current
from ...runtime.bodies import resolve_deeply
from ...runtime.executor import Held, Segment, resident
from ...runtime.forms.repeat import SETTLING
from ...runtime.ledger import Ledger
from ...runtime.recording import Aborted, Options, Recording, settled
from ...runtime.session import Session
from ...runtime.sources import Given, Marked, Sources, uploaded
from ...runtime.top import walk_graph
from ...runtime.walk import Walk
from ..needed import check_names, needed
from .alarms import Alarm, alarms


@dataclass(frozen=True)
class Fixed:
    """A value that the host looked at while planning. The plan holds only while it is the same."""

    node: str
    buffer: Buffer
    value: bytes


@dataclass(frozen=True)
class Pass:
    """`inputs` and `step` stand for values that come from outside the stages."""

    inputs: dict[str, Buffer]
    step: Buffer
    stages: list[Segment | Fixed]
    outputs: dict[str, Buffer]
    alarms: list[Alarm]


@dataclass(frozen=True)
class Input:
    """`node` takes arrays of this `form`, and `value` is the one at export."""

    node: Bound
    form: Form
    value: Array


@dataclass(frozen=True)
class Captured:
    """The last pass repeats. `feeds` names the output that each fed input takes."""

    limits: Limits
    inputs: dict[str, Input]
    passes: list[Pass]
    feeds: dict[str, str]


def capture(document: Document, values: Mapping[str, Any]) -> Captured:
    resolve_deeply(document).resolved.check()
    check_names(document, values)
    if not document.of_type("output"):
        raise GraphError("the graph has no output node, so an export would give nothing.")
    resolved = resolve_deeply(needed(document, document.of_type("output"))).resolved
    gpu, inputs, given = device(), {}, {}
    for name in resolved.document.of_type("input", "image"):
        if found := _input(resolved.nodes[name], document, values.get(name), gpu):
            inputs[name], given[name] = found
    # A slider is a setting, which a node may build into its launches. Anything else is data.
    data = {name for name in given if name in values or resolved.nodes[name].params["path"]}
    passes: list[Pass] = []
    for step in range(SETTLING + 1):
        done, results = _walked(resolved, given, data | resolved.feeds.keys(), step, gpu)
        passes.append(done)
        fed = {name: Given(results[output]) for name, output in resolved.feeds.items()}
        changed = [name for name in fed if _kind(given.get(name)) != _kind(fed[name])]
        if not changed:
            return Captured(gpu.limits, inputs, passes, resolved.feeds)
        given |= fed
    raise NodeError("it changes its shape in every pass, so it cannot be exported.", changed[0])


def _kind(given: Given | None) -> object:
    return given and (given.buffer.form, given.buffer.tag, given.buffer.storage.nbytes)


def _input(node: Bound, document: Document, value: Any, gpu: Device) -> tuple[Input, Given] | None:
    """None for an input that the graph computes, from a wired default."""
    if value is None and node.params["path"]:
        value = files.located(document.folder, node.params["path"])
    if value is None and node.wires:
        return None
    if value is None:
        nodes = {node.id: node.node, f"{node.id}'": Node(type="output", inputs={"x": node.id})}
        (value,) = Session(replace(document, nodes=nodes)).run(download=False).values()
    given = Sources(gpu).given(node.id, node, value)
    buffer, array = given.buffer, given.buffer.numpy()
    if node.type.name == "image":
        # run.py scales integer samples itself, so that one export takes pictures of any depth.
        marked = isinstance(buffer.tag, Marked)
        samples = buffer.tag.tag if isinstance(buffer.tag, Marked) else buffer.tag
        array = array.astype(samples) if isinstance(samples, np.dtype) else array
        buffer = uploaded(files.Loaded(files.as_levels(array), buffer.channels), gpu).buffer
        buffer = buffer.tagged(Marked(None) if marked else None)
    return Input(node, buffer.form, array), replace(given, buffer=buffer)


def _walked(
    resolved: Resolved, given: Mapping[str, Given], data: Collection[str], step: int, gpu: Device
) -> tuple[Pass, dict[str, Buffer]]:
    stand_ins = {
        name: replace(value.buffer, storage=Storage(value.buffer.storage.nbytes))
        for name, value in given.items()
    }
    number, stages = promised(Form((), INT32)), _Stages()
    held = {stand_ins[name].storage: resident(given[name].buffer.storage, gpu) for name in given}
    held[number.storage] = gpu.upload(np.array([step], INT32), number.storage.padded)
    varying = {number.storage, *(stand_ins[name].storage for name in data if name in given)}
    recording = _Recording(
        gpu, Options(), stand_ins, number, ledger=stages, stages=stages.found, varying=varying
    )
    seen = {name: Given(stand_ins[name], value.rate) for name, value in given.items()}
    try:
        walk_graph(_Walk(recording, held, Sources(gpu)), resolved, seen, {}, None)
    except Aborted as aborted:
        raise aborted.error from None
    for error in recording.ledger.errors.values():
        raise error
    found = []
    for check in recording.checks:
        try:
            found += alarms(check, [settled(buffer, held).numpy() for buffer in check.buffers])
        except KernelwireError as error:
            error.node = error.node or check.node
            raise
    outputs = {name: buffer for name, buffer in recording.outputs.items() if "." not in name}
    results = {name: settled(buffer, held) for name, buffer in outputs.items()}
    return Pass(stand_ins, number, stages.found, outputs, found), results


class _Walk(Walk):
    def visit(self, node: Bound, also: Collection[str]) -> dict[str, Buffer]:
        """Expectations test the graph, and are no part of what it computes."""
        if node.type.name == "expect":
            self.scopes[-1].release(node)
            return {}
        return super().visit(node, also)


@dataclass
class _Stages(Ledger):
    found: list[Segment | Fixed] = field(default_factory=list)

    def planned(self, segment: Segment, baked: bool) -> None:
        self.found.append(segment)


@dataclass(eq=False)
class _Recording(Recording):
    """`varying` holds what depends on data, and `makers` the node that wrote each storage."""

    stages: list[Segment | Fixed] = field(default_factory=list)
    varying: set[Storage] = field(default_factory=set)
    makers: dict[Storage, str] = field(default_factory=dict)

    def flush(self, ops: Sequence[Op], keep: Collection[Storage], held: Held) -> None:
        for op in ops:
            self.makers |= dict.fromkeys(op.outputs, op.node)
            if not self.varying.isdisjoint(op.inputs):
                self.varying.update(op.outputs)
        super().flush(ops, keep, held)

    def read(self, buffer: Buffer, held: Held) -> Array:
        frame, storage = current().frame, buffer.storage
        # A loop looks at `until` in the first passes, while its carried types settle.
        if frame.type != "repeat" and (
            storage in self.varying or self.makers.get(storage) == frame.id
        ):
            raise NodeError(
                "the size of its output or its work depends on the data, and an export has fixed "
                "sizes. Export the graph up to this node."
            )
        values = super().read(buffer, held)
        if storage in held:
            self.stages.append(Fixed(frame.id, buffer, values.tobytes()))
        return values
