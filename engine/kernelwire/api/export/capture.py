"""Recording a graph once for each kind of pass, with all that a replay elsewhere will need.

The recordings are those of any run, from `trace.record`. An output that feeds an input may change
that input's shape or type in the first passes, so passes are recorded until one leaves them as it
found them. What needs Python between launches is refused, since `run.py` has only the commands.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ... import files
from ...dtypes import Array
from ...errors import GraphError, NodeError
from ...gpu.device import device
from ...graph import Bound, Document, Node
from ...graph.document import ARRAY_INPUTS
from ...intake.pictures import samples as picture_samples
from ...ir.alarms import alarms_of
from ...ir.buffer import Form, Storage, labels
from ...ir.limits import Limits
from ...live import Moment
from ...runtime.outcome import judged
from ...runtime.session import Session
from ...trace import Given, Options, Readback, Recording, Segment, Sources, Varying, record
from ...trace.bodies import resolve_deeply, resolve_valid
from ...trace.control.repeat import SETTLING
from ...trace.sources import uploaded
from ..upstream import check_names, upstream_of


@dataclass(frozen=True)
class ExportedInput:
    """An input of the exported graph.

    `node` takes arrays of this `form`, and `value` is the one at export.
    """

    node: Bound
    form: Form
    value: Array


@dataclass(frozen=True)
class Captured:
    """A graph's recordings, one for each of its first passes.

    The last of the `passes` repeats. `feeds` names the output that each fed input takes.
    """

    limits: Limits
    inputs: dict[str, ExportedInput]
    passes: list[Recording]
    feeds: dict[str, str]


def capture(document: Document, values: Mapping[str, Any]) -> Captured:
    resolve_valid(document)
    check_names(document, values)
    if not document.of_type("output"):
        raise GraphError("the graph has no output node, so an export would give nothing.")
    graph = resolve_deeply(upstream_of(document, document.of_type("output"))).resolved
    sources, inputs, given = Sources(device()), {}, {}
    for name in graph.document.of_type(*ARRAY_INPUTS):
        if found := _input(graph.nodes[name], document, values.get(name), sources):
            inputs[name], given[name] = found
    # A slider is a setting, which a node may build into its launches. Anything else is data.
    data = {name for name in given if name in values or graph.nodes[name].params["path"]}
    passes = []
    for step in range(SETTLING + 1):
        options, varying = Options(export=True), Varying(frozenset(given))
        recording, state = record(
            graph, given, options, sources=sources, moment=Moment(step), varying=varying
        )
        outcome = judged(recording, state, sources.device)
        if errors := outcome.measured.errors:
            raise next(iter(errors.values()))
        _check_exportable(recording, data | graph.feeds.keys())
        passes.append(recording)
        fed = {name: Given(outcome.outputs[output]) for name, output in graph.feeds.items()}
        changed = [name for name in fed if _layout(given.get(name)) != _layout(fed[name])]
        if not changed:
            return Captured(sources.device.limits, inputs, passes, graph.feeds)
        given |= fed
    raise NodeError("it changes its shape in every pass, so it cannot be exported.", changed[0])


def _layout(given: Given | None) -> object:
    return given and (given.buffer.form, labels(given.buffer), given.buffer.storage.nbytes)


def _input(
    node: Bound, document: Document, value: Any, sources: Sources
) -> tuple[ExportedInput, Given] | None:
    """None for an input that the graph computes, from a wired default."""
    if value is None and node.params["path"]:
        value = files.located(document.folder, node.params["path"])
    if value is None and node.wires:
        return None
    if value is None:
        nodes = {node.id: node.node, f"{node.id}'": Node(type="output", inputs={"x": node.id})}
        (value,) = Session(replace(document, nodes=nodes)).run(download=False).values()
    given = sources.given(node.id, node, value)
    buffer, array = given.buffer, given.buffer.numpy()
    if node.type.name == "image":
        # run.py scales integer samples itself, so that one export takes pictures of any depth.
        stored, channels_known = buffer.tag, buffer.channels_known
        array = array.astype(stored) if isinstance(stored, np.dtype) else array
        array = picture_samples(array, lambda _: None)
        buffer = uploaded(
            files.Loaded(files.as_levels(array), buffer.channels), sources.device
        ).buffer
        buffer = replace(buffer, tag=None, channels_known=channels_known)
    return ExportedInput(node, buffer.form, array), replace(given, buffer=buffer)


def _check_exportable(recording: Recording, data: Collection[str]) -> None:
    """Refuse a read-back of what depends on the inputs named in `data`, and checks in Python."""
    sources = [buffer for name, buffer in recording.inputs.items() if name in data]
    varying = {buffer.storage for buffer in [*sources, recording.step] if buffer is not None}
    makers: dict[Storage, tuple[str, ...]] = {}
    for stage in recording.stages or ():
        if isinstance(stage, Segment):
            for op in (step.op for step in stage.plan.steps):
                makers |= dict.fromkeys(op.outputs, (op.node, *getattr(op, "fused", ())))
                if not varying.isdisjoint(op.inputs):
                    varying.update(op.outputs)
        # A loop looks at `until` in the first passes, while its carried types settle.
        elif isinstance(stage, Readback) and recording.notes.types[stage.node] != "repeat":
            storage = stage.buffer.storage
            if storage in varying or stage.node in makers.get(storage, ()):
                raise NodeError(
                    "the size of its output or its work depends on the data, and an export has "
                    "fixed sizes. Export the graph up to this node.",
                    stage.node,
                )
    for check in recording.checks:
        if alarms_of(check.judge) is None:
            raise NodeError(
                "it checks its result with a Python function, which an export cannot carry. Give "
                "it an `Alarm`, or export the graph up to this node.",
                check.node,
            )
