"""`record`: the trace of a whole graph, in which a failed node stops only what depends on it.

Nodes are traced in order. One that raises is noted, and those that read it are skipped. A segment
that fails on the GPU holds the work of many nodes, so then the whole trace starts again without the
node that is to blame. With a cache, each node is looked up before its function is called.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from ..collector import uncollected
from ..dtypes import Array
from ..errors import DeviceLostError, KernelwireError
from ..gpu.device import device
from ..gpu.executor import resident
from ..graph import Bound, Resolved, Wire
from ..ir.buffer import Buffer, Storage
from ..ir.dispatch import Dispatch
from ..ir.ops import Launch
from ..kernel.trace import Frame, Stamp
from ..live import FIRST, Moment
from ..result import NodeReport, top_level
from .recording import Options, Recording, RunState, Segment, Varying
from .scope import Scope
from .segments import SegmentFailed
from .sources import Given, Sources
from .tracer import Tracer
from .tunings import saved_tunings

Files = Sequence[tuple[Path, Stamp]]


class Hit(NamedTuple):
    """A node's outputs from an earlier run, with its reports and warnings and the files it read."""

    buffers: Mapping[str, Buffer]
    reports: Sequence[NodeReport]
    warnings: Sequence[tuple[str, str]]
    files: Files
    live: frozenset[str] = frozenset()


class ResultCache(Protocol):
    """Where a trace looks for results before it traces a node. Nodes come in order."""

    def find(self, node: Bound, ports: Collection[str]) -> Hit | None: ...

    def keeps(self, node: Bound, files: Files, uses_step: bool) -> bool:
        """Called after each node is traced: whether to retain its outputs for the cache."""


@uncollected()
def record(
    graph: Resolved,
    inputs: Mapping[str, Given],
    options: Options,
    *,
    sources: Sources,
    moment: Moment = FIRST,
    varying: Varying | None = None,
    cache: ResultCache | None = None,
    tunings: Mapping[str, Dispatch] | None = None,
) -> tuple[Recording, RunState]:
    """Trace a graph and run it once. The recording's notes have the nodes that failed.

    `tunings` stand in for the settings that this user has saved.
    """
    failed: dict[str, KernelwireError] = {}
    tunings = saved_tunings() if tunings is None else tunings
    while True:
        tracer = Tracer(sources, options, varying, moment, tunings)
        tracer.notes.errors |= {**graph.problems, **failed}
        stand_ins = (
            {name: _stand_in(tracer, inputs[name]) for name in varying.inputs} if varying else {}
        )
        seen = {
            n: replace(given, buffer=stand_ins.get(n, given.buffer)) for n, given in inputs.items()
        }
        scope = Scope(graph, "", seen)
        try:
            with tracer.active(), tracer.entered(scope):
                _trace_nodes(tracer, scope, cache)
        except SegmentFailed as failure:
            # A segment holds the work of many nodes, so the others are traced again without it.
            culprit = top_level(failure.error.node or "")
            lost = isinstance(failure.error, DeviceLostError)
            if lost or culprit in failed or culprit not in graph.nodes:
                raise failure.error from None
            failed[culprit] = failure.error
        else:
            return _recording(tracer, scope, stand_ins), tracer.segments.state


def _stand_in(tracer: Tracer, given: Given) -> Buffer:
    """A buffer whose storage each run fills with its own input."""
    storage = Storage(given.buffer.storage.nbytes)
    tracer.segments.state.held[storage] = resident(given.buffer.storage, tracer.device)
    tracer.segments.given.add(storage)
    return replace(given.buffer, storage=storage)


def _trace_nodes(tracer: Tracer, scope: Scope, cache: ResultCache | None) -> None:
    notes = tracer.notes
    for id, node in scope.resolved.nodes.items():
        if id in notes.errors:
            pass
        elif any(wire not in scope.values for wire in node.wires.values()):
            notes.skipped.add(id)
        else:
            try:
                _trace_node(tracer, scope, node, None if node.type.name == "output" else cache)
            except DeviceLostError:
                raise
            except KernelwireError as error:
                notes.errors[id] = error
                tracer.forget(id)
        scope.release(node)
    tracer.flush()
    notes.types |= {id: node.type for id, node in scope.resolved.document.nodes.items()}


def _trace_node(tracer: Tracer, scope: Scope, node: Bound, cache: ResultCache | None) -> None:
    options, names = tracer.options, [port.name for port in node.ports.outputs]
    shown = {port for port in names if str(Wire(node.id, port)) in options.look}
    shown.update(names[:1] if options.previews else ())
    needed = scope.wanted(node) | shown
    if cache and (hit := cache.find(node, needed)):
        scope.provide(node, hit.buffers)
        tracer.retained[node.id] = dict(hit.buffers)
        tracer.notes.reuse(hit.reports, hit.warnings)
        tracer.files += hit.files
        tracer.notes.live |= {node.id: hit.live} if hit.live else {}
        return
    files, step_uses = len(tracer.files), tracer.step_uses
    outputs = tracer.visit(node, shown)
    kept = cache and cache.keeps(node, tracer.files[files:], tracer.step_uses > step_uses)
    if kept or shown:
        ports = needed if kept else shown
        tracer.retained[node.id] = {port: outputs[port] for port in outputs if port in ports}


def _recording(tracer: Tracer, scope: Scope, inputs: Mapping[str, Buffer]) -> Recording:
    results = [*scope.outputs.values(), *(b for p in tracer.retained.values() for b in p.values())]
    rows = {b: tracer.lengths.padded[b].rows for b in results if b in tracer.lengths.padded}
    seen = [*results, *(buffer for check in tracer.checks for buffer in check.buffers)]
    loose = tracer.lengths.loose
    wanted = [*(buffer.storage.variable for buffer in seen), *rows.values()]
    wanted += [variable for variable in tracer.notes.rows.values() if variable not in loose]
    return Recording(
        graph=scope.resolved,
        options=tracer.options,
        inputs=inputs,
        step=tracer.step,
        moment=tracer.moment,
        host_calls=tracer.hosts.calls,
        numbers=tracer.numbers,
        stages=tracer.segments.stages([*wanted, *tracer.hosts.answers]),
        checks=tuple(tracer.checks),
        outputs=dict(sorted(scope.outputs.items())),
        retained=tracer.retained,
        rows=rows,
        loose=loose,
        files=tuple(tracer.files),
        notes=tracer.notes,
    )


def launches_of(graph: Resolved, inputs: Mapping[str, Buffer]) -> list[Launch]:
    """The launches that a valid graph describes, which are not run. It raises a node's error."""
    scope = Scope(graph, "", {name: Given(buffer) for name, buffer in inputs.items()})
    with _tracer() as tracer, tracer.entered(scope):
        for node in graph.nodes.values():
            tracer.visit(node, [port.name for port in node.ports.outputs])
        return [op for op in tracer.trace.ops if isinstance(op, Launch)]


@contextmanager
def tracing() -> Iterator[None]:
    """Meanwhile, launch kernels and `read` their results as a node would, outside any graph."""
    with _tracer() as tracer, tracer.trace.entered(Frame("")):
        yield


def replayable(work: Callable[[Buffer], Buffer], first: Buffer) -> Callable[[Buffer], Array]:
    """Trace launches outside any graph once. The function that this gives runs them on a buffer of
    the same form, and downloads the result. `work` must read nothing back.
    """
    with _tracer() as tracer, tracer.trace.entered(Frame("")):
        source, held = _stand_in(tracer, Given(first)), tracer.segments.state.held
        # The next buffer need not be packed as this one is.
        held[source.storage] = tracer.device.packer.words(held[source.storage])
        result = work(source)
        with tracer.holding([result]):
            tracer.flush()
    stages, gpu = tracer.segments.stages([]) or (), tracer.device
    (segment,) = (stage for stage in stages if isinstance(stage, Segment))

    def replay(buffer: Buffer) -> Array:
        with gpu:
            state = RunState({source.storage: resident(buffer.storage, gpu)})
            state.run(segment.executable)
            return state.settled(result).numpy()

    return replay


@contextmanager
def _tracer() -> Iterator[Tracer]:
    with device() as gpu:
        tracer = Tracer(Sources(gpu), Options())
        try:
            with tracer.active():
                yield tracer
        except SegmentFailed as failure:
            raise failure.error from None
