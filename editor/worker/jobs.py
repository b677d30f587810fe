"""The jobs that the window gives the worker."""

import ctypes
import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from kernelwire.errors import FileError, KernelwireError

from ..engine import Document, Limits, Overwrites, files, top_level
from ..snapshot import Snapshot
from .document import Answer, OpenDocument, RunRequest, ValueId
from .gpu import Session, device, play_pass, tuning, upstream_of
from .player import FrameRequest, PlayedFrame, Player, spread
from .queries import Query
from .recorder import Recorder

# Milliseconds. Of a longer launch, compiling is the lesser part, and not worth a second run.
LONGEST_RETIMED = 1000
NICENESS = 10
BELOW_NORMAL_PRIORITY_CLASS = 0x4000


_open = OpenDocument()
_player = Player(_open)


def start() -> Limits:
    # With no GPU, kernels take every core, and the window must come first. The driver's threads
    # inherit this when they start.
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.WinDLL("kernel32").SetPriorityClass(this_process, BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)
    return device().limits


def _turn_to(opened: int) -> None:
    global _open, _player
    if opened != _open.request.opened:
        _open = OpenDocument(opened)
        _player = Player(_open)


def open_document() -> OpenDocument:
    return _open


def run(request: RunRequest) -> Snapshot:
    """Run what has changed. The snapshot has only the previews that are new."""
    _turn_to(request.opened)
    _player.pause()
    _open.prepare(request)
    session, live = _open.session, request.live
    progress = _open.next_stage() if request.staged else None
    if request.reset:
        session.reset()
    if request.retime:
        session.forget(_open.cold)
    if live and request.steps:
        *earlier, live = spread(live, request.steps)
        for one in earlier:
            play_pass(session, one, frozenset(), check=request.check, previews=False)
    compiled = device().programs.compiled
    steps = min(request.steps, 1) if live else request.steps
    result = session.inspect(steps=steps, check=request.check, look=_open.look, live=live)
    ran = {top_level(launch.node) for launch in result.launches}
    _open.cold = set() if request.retime else _open.cold - ran
    if device().programs.compiled != compiled and not request.retime:
        times = [(one.node, (one.gpu_ms or 0) * one.runs) for one in result.launches]
        _open.cold |= ran - {top_level(id) for id, ms in times if ms > LONGEST_RETIMED}
    return replace(_open.snapshot(result), progress=progress)


def play(request: FrameRequest) -> PlayedFrame:
    if request.run:
        _turn_to(request.run.opened)
    return _player.frame(request)


def start_recording(path: Path, source: ValueId, query: Query) -> None:
    _player.recorder = Recorder(path, source, query)


def finish_recording() -> tuple[list[Path], list[str]]:
    """The files that were written, and the warnings."""
    recorder, _player.recorder = _player.recorder, None
    if recorder is None:
        raise FileError("the recording was lost with the GPU process.")
    return recorder.finish()


def forget_results() -> None:
    """Have the next run do every node again."""
    _open.session.forget()


def ask(source: ValueId, query: Query) -> Answer:
    return _open.answer(source, query)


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
    found = tuning.tune(upstream_of(document, [top_level(id)]), node=id)
    # Results are cached by the setting as it is written, and `auto` now means another.
    _open.session.forget({top_level(id)})
    return found


def write_outputs(document: Document, folder: Path, steps: int | Literal["all"]) -> list[Path]:
    """Run the graph as the command line does, and give the files that it wrote."""
    return Session(document).run(steps=steps, download=False, output_dir=folder).written


def write_value(source: ValueId, path: Path) -> list[str]:
    """Write one value as it is now, and give the warnings."""
    buffer, warnings = _open.value(source), list[str]()
    Overwrites().check(path)
    files.write(path, buffer.numpy(), channels=buffer.channels, warn=warnings.append)
    return warnings
