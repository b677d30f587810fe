"""`Live`: keeps the worker running the open document, and never makes the window wait for it.

The worker does one job at a time. Jobs wait in named slots, where a newer one takes the place of
an older, so a drag asks for many runs and gets only the latest.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from kernelwire.api.worker import Worker, WorkerDied
from kernelwire.errors import DeviceLostError, KernelwireError, NodeError
from kernelwire.graph import Document, Node, Wire, affected, ports_of
from kernelwire.kernel import Limits
from kernelwire.kernel.trace import Stamp, stamp
from kernelwire.result import NodeReport, top_level

from ..model.state import EditorState
from . import engine
from .engine import Answer, Source
from .looking.questions import Question
from .snapshot import Snapshot

# Seconds within which a job is prompt and after which it is slow, and between looks at files.
PROMPT, SLOW = 0.1, 0.3
WATCH_INTERVAL = 0.25


@dataclass(frozen=True)
class Job:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], None]
    failed: Callable[[KernelwireError], None] | None = None
    # What the status bar calls it when it is slow.
    label: str = "Running"


@dataclass(frozen=True)
class _Held:
    """A node that crashed the worker or was stopped, as it was then."""

    node: Node
    error: KernelwireError


class Live:
    """`runs` counts the finished runs, and `failure` keeps the whole graph from running."""

    def __init__(
        self, state: EditorState, device: int | None, complain: Callable[[str], None]
    ) -> None:
        self.snapshot = Snapshot()
        self.playing = self.fuse = self.check = False
        self.passes_a_frame = 1
        self.runs = 0
        self.looked: Wire | None = None
        # The viewer's question, and the answer that came with the last run.
        self.asked: tuple[Source, Question] | None = None
        self.answer: Answer | None = None
        self.failure: KernelwireError | None = None
        self.worker = Worker(device)
        self._state, self._complain = state, complain
        self._waiting: dict[str, Job] = {}
        self._job: Job | None = None
        self._started = self._watched = 0.0
        self._opened = state.opened
        self._ran: object = None
        self._outlined: object = None
        self._steps, self._reset, self._run_is_due = 0, False, True
        self._document = Document()
        self._held: dict[str, _Held] = {}
        self._stamps: dict[Path, Stamp] = {}
        self._was_reset = False

    @property
    def busy(self) -> bool:
        afterwards = self._wants_outlines or (self.snapshot.is_cold and not self.failure)
        return bool(self._job or self._waiting or self._wants_run or afterwards)

    @property
    def slow_job(self) -> tuple[str, float] | None:
        """What has been running for a while, and for how many seconds."""
        seconds = time.monotonic() - self._started
        return (self._job.label, seconds) if self._job and seconds > SLOW else None

    @property
    def is_about_to_answer(self) -> bool:
        """Whether a job has only just started, on cores that drawing would take from it."""
        on_cpu = self.snapshot.limits and self.snapshot.limits.software
        return bool(on_cpu and self._job and time.monotonic() - self._started < PROMPT)

    @property
    def running(self) -> str | None:
        """The node that a slow job is at."""
        return self.worker.node if self.slow_job else None

    def ask(self, slot: str, job: Job) -> None:
        self._waiting[slot] = job

    def step(self) -> None:
        self.playing, self._steps = False, self._steps + self.passes_a_frame

    def reset(self) -> None:
        self._steps, self._reset = 0, True

    def rerun(self) -> None:
        """Run every node again, those that crashed included."""
        self._held.clear()
        self.ask("forget", Job(engine.forget_results, (), lambda _: self.run_again()))

    def stop(self) -> None:
        """Pause, and end a job that is taking long."""
        self.playing = False
        if self._job and self.slow_job:
            job, self._job = self._job, None
            self._fail(job, self.worker.stop())

    def close(self) -> None:
        self.worker.stop()

    def has_news(self) -> bool:
        """Whether `receive` has something to do."""
        if time.monotonic() - self._watched > WATCH_INTERVAL:
            self._watched = time.monotonic()
            stamps = {path: stamp(path) for path in self._stamps}
            if stamps != self._stamps:
                self._stamps = stamps
                self._held.clear()
                self.run_again()
                return True
        return self.worker.ready()

    def receive(self) -> None:
        """Take the result that has come, if one has."""
        if self._state.opened != self._opened:
            self._start_over()
        if self.has_news() and self._job and self.worker.ready():
            job, self._job = self._job, None
            try:
                result = self.worker.result()
            except KernelwireError as error:
                self._fail(job, error)
            else:
                job.done(result)
        if self.snapshot.fusion and not self.fuse:
            self.snapshot = replace(self.snapshot, fused=(), fusion=None)
            self._outlined = None

    def send(self) -> None:
        """Start the next job if the worker is free. Runs take turns with all other jobs."""
        if self._job or self._state.opened != self._opened or not self.busy:
            return
        if self.worker.pid is None:
            # A large document would fill the pipe, and block, until the process has started.
            job = Job(engine.start, (), self._greeted, self._broke, "Starting the GPU")
        elif self._wants_run and (self._run_is_due or not self._waiting):
            job, self._run_is_due = self._run(), False
        elif self._waiting:
            job, self._run_is_due = self._waiting.pop(next(iter(self._waiting))), True
        elif not self._wants_outlines:
            job = self._run(retime=True)
        else:
            self._outlined = self._ran
            job = Job(engine.fusion, (self._document,), self._outline, lambda _: None, "Fusing")
        self._job, self._started = job, time.monotonic()
        self.worker.submit(job.function, *job.arguments)

    @property
    def _wanted(self) -> object:
        return self._state.meaning, self._state.path, self.looked, self.check

    @property
    def _wants_run(self) -> bool:
        return self._ran != self._wanted or self.playing or self._reset or self._steps > 0

    @property
    def _wants_outlines(self) -> bool:
        return self.fuse and self._outlined != self._ran and not self.failure

    def run_again(self) -> None:
        self._ran = self._outlined = None

    def _start_over(self) -> None:
        if self.slow_job:
            self.worker.stop()
            self._job = None
        elif self._job:
            self._job = Job(self._job.function, (), lambda _: None, lambda _: None)
        self._opened, self._waiting, self._held, self._stamps = self._state.opened, {}, {}, {}
        self.snapshot = Snapshot(limits=self.snapshot.limits)
        self.playing, self._steps = False, 0
        self.looked = self.asked = self.answer = None

    def _run(self, retime: bool = False) -> Job:
        root = self._state.root
        self._held = {id: h for id, h in self._held.items() if root.nodes.get(id) == h.node}
        left_out = affected(root, self._held) if self._held else set()
        kept = {id: node for id, node in root.nodes.items() if id not in left_out}
        self._document = replace(root, nodes=kept, layout={}, notes={})
        steps = self.passes_a_frame if self.playing else self._steps
        request = engine.Request(
            self._document,
            self._opened,
            self._state.path,
            self.looked,
            0 if self._reset else steps,
            self._reset,
            self.check,
            retime,
        )
        self._ran, self._steps, self._reset = self._wanted, 0, False
        skipped = {id: NodeReport(id, root.nodes[id].type, "skipped") for id in left_out}
        return Job(
            engine.run_and_ask, (request, self.asked), partial(self._take, skipped), self._broke
        )

    def _take(self, skipped: dict[str, NodeReport], ran: tuple[Snapshot, Answer | None]) -> None:
        new, self.answer = ran
        errors, files = dict(new.errors), dict.fromkeys(new.files)
        for id, held in self._held.items():
            errors[id] = errors[held.error.node or id] = held.error
            skipped[id] = NodeReport(id, held.node.type, "failed", error=held.error)
            files |= dict.fromkeys(self._stamps)
            with suppress(KernelwireError):
                files |= dict.fromkeys(ports_of(held.node, self._document.folder).files)
        new = replace(new, nodes={**new.nodes, **skipped}, errors=errors)
        self.snapshot, self.failure = new.after(self.snapshot), None
        self.runs, self._was_reset = self.runs + 1, False
        self._stamps = {p: self._stamps[p] if p in self._stamps else stamp(p) for p in files}

    def _greeted(self, limits: Limits) -> None:
        self.snapshot = replace(self.snapshot, limits=limits)

    def _outline(self, found: tuple[tuple[frozenset[str], ...], int, float]) -> None:
        self.snapshot = replace(self.snapshot, fused=found[0], fusion=found[1:])

    def _broke(self, error: KernelwireError) -> None:
        """Nothing could run. The next edit tries again."""
        self.failure, self.playing, self._ran = error, False, self._wanted
        self._steps, self._reset = 0, False
        self.snapshot = replace(self.snapshot, stale=frozenset(self.snapshot.previews))

    def _fail(self, job: Job, error: KernelwireError) -> None:
        if isinstance(error, DeviceLostError):
            # A reset that meets a quick job came from outside, as when a laptop wakes, unless it
            # comes again. A slow job is not tried twice: Windows bears only five resets a minute.
            is_innocent = not self._was_reset and time.monotonic() - self._started < SLOW
            self._was_reset = True
            if is_innocent:
                self.playing, self._waiting = False, {}
                if job.failed:
                    job.failed(error)
                self.run_again()
                self._complain(error.reason)
                return
        if isinstance(error, WorkerDied | DeviceLostError):
            self.playing, self._waiting = False, {}
            id = top_level(error.node or "")
            if job.function in (engine.run_and_ask, engine.fusion) and id in self._document.nodes:
                advice = "It will run again when it is changed, or with Run again."
                marked = NodeError(f"{error.reason} {advice}", error.node)
                self._held[id] = _Held(self._document.nodes[id], marked)
                self.run_again()
                self._complain(str(error))
                return
            if job.function is engine.ask:
                # Asking again might end the same way, so wait for an edit.
                self._broke(error)
            else:
                self.run_again()
        if job.failed:
            job.failed(error)
        else:
            self._complain(str(error))
