"""The editor's side of the worker process: its sessions, and the buffers that they last gave."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelwire import files
from kernelwire.api import tuning
from kernelwire.api.needed import needed
from kernelwire.dtypes import Array
from kernelwire.errors import KernelwireError, NodeError
from kernelwire.gpu.device import device
from kernelwire.gpu.progress import announce
from kernelwire.graph import Document, Wire
from kernelwire.kernel import Buffer, Form, Limits
from kernelwire.kernel.queue import is_queue
from kernelwire.overwrites import Overwrites
from kernelwire.result import top_level
from kernelwire.runtime.session import Session

from .looking.kernels import Survey, survey
from .looking.previews import preview
from .looking.questions import Question
from .looking.strided import Strided
from .probes import MARK, probed
from .snapshot import Preview, Snapshot

# Milliseconds. Of a longer launch, compiling is the lesser part, and not worth a second run.
LONGEST_RETIMED = 1000
NICENESS = 10


@dataclass(frozen=True)
class Request:
    """A run. `opened` tells documents apart, and `path` is the entered body.

    `looked` is an output of a node in that body which the viewer needs. With `retime`, the
    nodes that last ran cold run again.
    """

    document: Document
    opened: int = 0
    path: tuple[str, ...] = ()
    looked: Wire | None = None
    steps: int = 0
    reset: bool = False
    check: bool = False
    retime: bool = False


@dataclass(frozen=True)
class Source:
    """A value: a node as reports name it, its output, and a field if that is a table."""

    id: str
    port: str
    field: str | None = None


@dataclass(frozen=True, eq=False)
class Answer:
    """`data` answers the question, and `whole` surveys all of the value.

    A queue, a scalar or an empty array has nothing but a `preview`.
    """

    source: Source
    question: Question
    form: Form
    data: Array | None = None
    whole: Survey | None = None
    preview: Preview | None = None


@dataclass
class _Kept:
    """What lasts while one document is open. `shown` has the buffer behind each preview sent."""

    opened: int = -1
    session: Session = field(default_factory=lambda: Session(Document(), cache=True))
    buffers: dict[str, dict[str, Buffer]] = field(default_factory=dict)
    shown: dict[str, object] = field(default_factory=dict)
    cold: set[str] = field(default_factory=set)
    surveyed: tuple[object, Survey] | None = None


_kept = _Kept()


def start() -> Limits:
    # With no GPU, kernels take every core, and the window must come first. The driver's threads
    # inherit this when they start.
    if sys.platform != "win32":
        os.nice(NICENESS)
    return device().limits


def run(request: Request) -> Snapshot:
    """Run what has changed. The snapshot has only the previews that are new."""
    global _kept
    if request.opened != _kept.opened:
        _kept = _Kept(request.opened)
    document, probes, look = _prepared(request)
    session = _kept.session
    session.graph = document
    if request.reset:
        session.reset()
    if request.retime:
        _kept.session.forget(_kept.cold)
    compiled = device().programs.compiled
    result = session.inspect(steps=request.steps, check=request.check, look=look)
    ran = {top_level(launch.node) for launch in result.launches}
    _kept.cold -= _kept.cold if request.retime else ran
    if device().programs.compiled != compiled and not request.retime:
        times = [(one.node, (one.gpu_ms or 0) * one.runs) for one in result.launches]
        _kept.cold |= ran - {top_level(id) for id, ms in times if ms > LONGEST_RETIMED}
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
    older = {id: ports for id, ports in _kept.buffers.items() if top_level(id) in tops}
    _kept.buffers = {id: older[id] for id in older if id in nodes or "." in id} | buffers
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
        is_cold=bool(_kept.cold),
    )


def _prepared(request: Request) -> tuple[Document, dict[str, Wire], list[str]]:
    """The document to run, its probes, and the wires to keep."""
    looked = [request.looked] if request.looked else []
    if not request.path:
        return request.document, {}, [str(wire) for wire in looked]
    with suppress(KernelwireError):  # The run reports a body that cannot be read.
        document, probes = probed(request.document, request.path, looked)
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
        if _kept.shown.get(id) != identity:
            try:
                made[identity] = made.get(identity) or preview(values[id])
            except KernelwireError:
                made[identity] = Preview("text", values[id].form, "no preview")
            previews[id] = made[identity]
    _kept.shown = shown
    return previews


def forget_results() -> None:
    """Have the next run do every node again."""
    _kept.session.forget()


def _value(source: Source) -> Buffer:
    if (buffer := _kept.buffers.get(source.id, {}).get(source.port)) is None:
        raise NodeError("it has no value.", source.id)
    return buffer


def ask(source: Source, question: Question) -> Answer:
    buffer = _value(source)
    if is_queue(buffer) or not buffer.size or not (buffer.shape or buffer.dtype.names):
        return Answer(source, question, buffer.form, preview=preview(buffer, digits=None))
    view, key = Strided.of(buffer, source.field), (_identity(buffer), source.field)
    if _kept.surveyed is None or _kept.surveyed[0] != key:
        _kept.surveyed = key, survey(view.lanes())
    whole = _kept.surveyed[1]
    try:
        return Answer(source, question, buffer.form, question.answer(view, whole), whole)
    except (LookupError, ValueError):
        raise NodeError(f"{buffer.describe()} cannot be seen in this way.", source.id) from None


def run_and_ask(
    request: Request, asked: tuple[Source, Question] | None
) -> tuple[Snapshot, Answer | None]:
    """A run, with the viewer's last question answered anew, so that both show in one frame."""
    snapshot = run(request)
    with suppress(KernelwireError):  # The viewer asks by itself, and is told what is wrong.
        return snapshot, ask(*asked) if asked else None
    return snapshot, None


def fusion(document: Document) -> tuple[tuple[frozenset[str], ...], int, float]:
    """The nodes that would share a launch, and the launches and GPU time of a fused run."""
    # A chain that has no output yet would be dropped as unread.
    read = {wire.node for node in document.nodes.values() for _, wire in node.wires()}
    ends = [
        f"{id}.{port}" for id in document.nodes.keys() - read for port in _kept.buffers.get(id, ())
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
    _kept.session.forget({top_level(id)})
    return found


def write_outputs(document: Document, folder: Path, steps: int) -> list[Path]:
    """Run the graph as the command line does, and give the files that it wrote."""
    return Session(document).run(steps=steps, download=False, output_dir=folder).written


def write_value(source: Source, path: Path) -> list[str]:
    """Write one value as it is now, and give the warnings."""
    buffer, warnings = _value(source), list[str]()
    Overwrites().check(path)
    files.write(path, buffer.numpy(), channels=buffer.channels, warn=warnings.append)
    return warnings
