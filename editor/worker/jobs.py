"""The jobs that the window gives the worker, and the session and buffers kept between them."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelwire.errors import KernelwireError, NodeError

from ..engine import Array, Document, Form, Limits, LruCache, Overwrites, Wire, top_level
from ..live.snapshot import Preview, Snapshot
from .gpu import Buffer, Session, announce, device, files, is_queue, needed, tuning
from .kernels import Statistics, measure
from .previews import preview
from .probes import MARK, probed
from .queries import Query
from .strided import Strided

# Milliseconds. Of a longer launch, compiling is the lesser part, and not worth a second run.
LONGEST_RETIMED = 1000
NICENESS = 10


@dataclass(frozen=True)
class RunRequest:
    """What to run. `opened` tells documents apart, and `path` is the entered body.

    `viewed` is an output in that body which the viewer needs. With `retime`, nodes whose last times
    included compiling run again.
    """

    document: Document
    opened: int = 0
    path: tuple[str, ...] = ()
    viewed: Wire | None = None
    steps: int = 0
    reset: bool = False
    check: bool = False
    retime: bool = False


@dataclass(frozen=True)
class ValueId:
    """A value: a node as reports name it, its output, and a field if that is a table.

    A query about it is also put to the value that it is compared `against`.
    """

    id: str
    port: str
    field: str | None = None
    against: "ValueId | None" = None


@dataclass(frozen=True, eq=False)
class Answer:
    """The result of a query: its `data`, and the statistics of the whole value.

    A queue, a scalar or an empty array has nothing but a `preview`.
    """

    source: ValueId
    query: Query
    form: Form
    data: Array | None = None
    stats: Statistics | None = None
    preview: Preview | None = None
    against: "Answer | None" = None


@dataclass
class _OpenDocument:
    """What lasts while one document is open. `shown` has the buffer behind each preview sent."""

    opened: int = -1
    session: Session = field(default_factory=lambda: Session(Document(), cache=True))
    buffers: dict[str, dict[str, Buffer]] = field(default_factory=dict)
    shown: dict[str, object] = field(default_factory=dict)
    cold: set[str] = field(default_factory=set)
    statistics: LruCache[object, Statistics] = field(default_factory=lambda: LruCache(2))


_open = _OpenDocument()


def start() -> Limits:
    # With no GPU, kernels take every core, and the window must come first. The driver's threads
    # inherit this when they start.
    if sys.platform != "win32":
        os.nice(NICENESS)
    return device().limits


def run(request: RunRequest) -> Snapshot:
    """Run what has changed. The snapshot has only the previews that are new."""
    global _open
    if request.opened != _open.opened:
        _open = _OpenDocument(request.opened)
    document, probes, look = _prepared(request)
    session = _open.session
    session.graph = document
    if request.reset:
        session.reset()
    if request.retime:
        _open.session.forget(_open.cold)
    compiled = device().programs.compiled
    result = session.inspect(steps=request.steps, check=request.check, look=look)
    ran = {top_level(launch.node) for launch in result.launches}
    _open.cold -= _open.cold if request.retime else ran
    if device().programs.compiled != compiled and not request.retime:
        times = [(one.node, (one.gpu_ms or 0) * one.runs) for one in result.launches]
        _open.cold |= ran - {top_level(id) for id, ms in times if ms > LONGEST_RETIMED}
    buffers = {id: dict(ports) for id, ports in result.buffers.items()}
    for name, wire in probes.items():
        if (buffer := buffers.get(request.path[0], {}).pop(name, None)) is not None and wire.port:
            buffers.setdefault(".".join([*request.path, wire.node]), {})[wire.port] = buffer
    nodes = {
        id: replace(report, outputs={p: f for p, f in report.outputs.items() if MARK not in p})
        if probes
        else report
        for id, report in result.nodes.items()
        if MARK not in id
    }
    # A node that has failed keeps its last good value, for the viewer.
    tops = request.document.nodes
    older = {id: ports for id, ports in _open.buffers.items() if top_level(id) in tops}
    _open.buffers = {id: older[id] for id in older if id in nodes or "." in id} | buffers
    firsts = {
        id: ports[first]
        for id, ports in buffers.items()
        if id in nodes and (first := next(iter(nodes[id].outputs), "")) in ports
    }
    errors = {error.node or "": error for error in result.errors}
    return Snapshot(
        nodes,
        _new_previews(firsts | dict(result)),
        errors,
        limits=device().limits,
        warnings=tuple(result.warnings),
        files=tuple(result.files),
        step=result.step,
        is_cold=bool(_open.cold),
    )


def _prepared(request: RunRequest) -> tuple[Document, dict[str, Wire], list[str]]:
    """The document to run, its probes, and the wires to keep."""
    viewed = [request.viewed] if request.viewed else []
    if not request.path:
        return request.document, {}, [str(wire) for wire in viewed]
    with suppress(KernelwireError):  # The run reports a body that cannot be read.
        document, probes = probed(request.document, request.path, viewed)
        return document, probes, [str(Wire(request.path[0], name)) for name in probes]
    return request.document, {}, []


def _identity(buffer: Buffer) -> object:
    return buffer.storage.serial, buffer.form


def _new_previews(values: dict[str, Buffer]) -> dict[str, Preview]:
    # A crash from here on is no node's fault.
    announce("")
    made: dict[object, Preview] = {}
    previews, shown = {}, {id: _identity(buffer) for id, buffer in values.items()}
    for id, identity in shown.items():
        if _open.shown.get(id) != identity:
            try:
                made[identity] = made.get(identity) or preview(values[id])
            except KernelwireError:
                made[identity] = Preview("text", values[id].form, "no preview")
            previews[id] = made[identity]
    _open.shown = shown
    return previews


def forget_results() -> None:
    """Have the next run do every node again."""
    _open.session.forget()


def _value(source: ValueId) -> Buffer:
    if (buffer := _open.buffers.get(source.id, {}).get(source.port)) is None:
        raise NodeError("it has no value.", source.id)
    return buffer


def ask(source: ValueId, query: Query) -> Answer:
    buffer = _value(source)
    if is_queue(buffer) or not buffer.size or not (buffer.shape or buffer.dtype.names):
        return Answer(source, query, buffer.form, preview=preview(buffer, digits=None))
    view, key = Strided.of(buffer, source.field), (_identity(buffer), source.field)
    stats = _open.statistics.get(key) or _open.statistics.put(key, measure(view.lanes()))
    against = ask(source.against, query) if source.against else None
    try:
        return Answer(source, query, buffer.form, query.answer(view, stats), stats, against=against)
    except (LookupError, ValueError):
        raise NodeError(f"{buffer.describe()} cannot be seen in this way.", source.id) from None


def run_and_query(
    request: RunRequest, asked: tuple[ValueId, Query] | None
) -> tuple[Snapshot, Answer | None]:
    """Run, and repeat the viewer's last query, so that both results show in one frame."""
    snapshot = run(request)
    with suppress(KernelwireError):  # The viewer asks by itself, and is told what is wrong.
        return snapshot, ask(*asked) if asked else None
    return snapshot, None


def fusion(document: Document) -> tuple[tuple[frozenset[str], ...], int, float]:
    """The nodes that would share a launch, and the launches and GPU time of a fused run."""
    # A chain that has no output yet would be dropped as unread.
    read = {wire.node for node in document.nodes.values() for _, wire in node.wires()}
    ends = [
        f"{id}.{port}" for id in document.nodes.keys() - read for port in _open.buffers.get(id, ())
    ]
    session, compiled = Session(document), device().programs.compiled
    launches = session.inspect(previews=False, fuse=True, look=ends).launches
    if device().programs.compiled != compiled:
        launches = session.inspect(previews=False, fuse=True, look=ends).launches
    groups = [frozenset((launch.node, *launch.fused)) for launch in launches if launch.fused]
    time = sum((launch.gpu_ms or 0) * launch.runs for launch in launches)
    return tuple(dict.fromkeys(groups)), len(launches), time


def tune(document: Document, id: str) -> list[tuning.Tuning]:
    # Only what the node reads has to work.
    found = tuning.tune(needed(document, [top_level(id)]), node=id)
    # Results are cached by the setting as it is written, and `auto` now means another.
    _open.session.forget({top_level(id)})
    return found


def write_outputs(document: Document, folder: Path, steps: int) -> list[Path]:
    """Run the graph as the command line does, and give the files that it wrote."""
    return Session(document).run(steps=steps, download=False, output_dir=folder).written


def write_value(source: ValueId, path: Path) -> list[str]:
    """Write one value as it is now, and give the warnings."""
    buffer, warnings = _value(source), list[str]()
    Overwrites().check(path)
    files.write(path, buffer.numpy(), channels=buffer.channels, warn=warnings.append)
    return warnings
