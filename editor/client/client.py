"""`WorkerClient`: keeps the worker running the open document, without blocking the window.

A run is made up only when the worker is free, so a drag of many edits runs only the latest. A node
that crashes the worker is suspended, with all that depends on it, until it is edited. While the
graph plays, each run is a frame (`playback.py`, and `worker/player.py`).
"""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kernelwire.errors import DeviceLostError, KernelwireError

from ..engine import Document, Limits, Wire, WorkerDied, top_level
from ..model.state import EditorState
from ..snapshot import Snapshot
from ..worker import jobs
from ..worker.document import Answer, RunRequest, ValueId
from ..worker.player import PlayedFrame
from ..worker.queries import Query
from .inputs import RATE, LiveInputs
from .playback import Playback
from .queue import SLOW, JobQueue, WorkerJob
from .suspensions import Suspensions
from .watcher import FileWatcher

# Seconds within which a job is prompt.
PROMPT = 0.1
# Seconds for which closing waits for a film.
SAVING = 60


def _has_passes(document: Document) -> bool:
    return any(node.type == "step" or node.params.get("feeds") for node in document.nodes.values())


class WorkerClient(JobQueue):
    """`runs` counts the finished runs. `failure` is an error that stops the whole graph."""

    def __init__(
        self, state: EditorState, device: int | None, show_error: Callable[[str], None]
    ) -> None:
        super().__init__(device)
        self.snapshot = Snapshot()
        self.playing = self.fuse = self.check = False
        self.passes_a_frame = 1
        self.runs = 0
        # The number of the last pass, and whether the canvas is there to show previews.
        self.pass_number, self.shows_previews = 0, True
        self.inputs = LiveInputs()
        self.playback: Playback | None = None
        # The film that is being recorded.
        self.recording: Path | None = None
        self.viewed: Wire | None = None
        # The viewer's query, and the answer that came with the last run.
        self.asked: tuple[ValueId, Query] | None = None
        self.answer: Answer | None = None
        self.failure: KernelwireError | None = None
        self._state, self._show_error = state, show_error
        self._opened = state.opened
        self._ran: object = None
        self._outlined: object = None
        self._steps, self._reset, self._run_is_due = 0, False, True
        self._document = Document()
        self._suspended = Suspensions()
        self._files = FileWatcher()
        self._was_reset = self._plays_if_animated = False
        self._is_staged, self._inputs_seen = True, 0
        self._on_recorded: Callable[[list[Path], list[str]], None] = lambda *_: None

    @property
    def busy(self) -> bool:
        wants_times = self.snapshot.is_cold and not self.failure
        wants_work = self._waiting or self._wants_run or self._wants_outlines or wants_times
        return bool(self._job or wants_work or self.playback or self.recording)

    @property
    def is_about_to_answer(self) -> bool:
        """Whether a job has just started on a software device, whose cores drawing would take."""
        on_cpu = self.snapshot.limits and self.snapshot.limits.software
        return bool(on_cpu and self._job and time.monotonic() - self._started < PROMPT)

    def step(self) -> None:
        self.playing, self._steps = False, self._steps + self.passes_a_frame

    def reset(self) -> None:
        self._end_recording()
        self._steps, self._reset, self.inputs.time = 0, True, None

    def play_if_animated(self) -> None:
        """Start to play once the graph has run, if one pass can differ from the next."""
        self._plays_if_animated = True

    def record(
        self,
        path: Path,
        filmed: tuple[ValueId, Query],
        done: Callable[[list[Path], list[str]], None],
    ) -> None:
        """Play from the first pass, and film until a pause. `done` gets the files and warnings."""

        def started(_: None) -> None:
            self.reset()
            self.playing, self.playback, self.recording, self._on_recorded = True, None, path, done

        self.playing = False
        self.ask("record", WorkerJob(jobs.start_recording, (path, *filmed), started))

    def _end_recording(self) -> None:
        if self.recording:
            self.recording, done = None, self._on_recorded
            job = WorkerJob(jobs.finish_recording, (), lambda made: done(*made), label="Saving")
            self._waiting, self._run_is_due = {"film": job} | self._waiting, False

    def rerun(self) -> None:
        """Run every node again, those that crashed included."""
        self._suspended.clear()
        self.ask("forget", WorkerJob(jobs.forget_results, (), lambda _: self.run_again()))

    def stop(self) -> None:
        """Pause, and end a job that is taking long. At first a film is given time to be saved."""
        self.playing = False
        if self._job and self.slow_job and not self.recording:
            job, self._job = self._job, None
            self._fail(job, self.worker.stop())

    def close(self) -> None:
        """End the worker, once it has saved any film."""
        self.playing = False
        self._end_recording()
        while self._is_saving_film:
            self.send()
            if not self.worker.ready(SAVING):
                break
            self.receive()
        self.worker.stop()

    def has_news(self) -> bool:
        """Whether `receive` has something to do."""
        if self._files.has_changed():
            self._suspended.clear()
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
        if self._plays_if_animated and not self._is_staged:
            self._plays_if_animated = False
            self.playing |= bool(self.snapshot.reads) or _has_passes(self._state.root)
        if self.snapshot.fusion and not self.fuse:
            self.snapshot = replace(self.snapshot, fused=(), fusion=None)
            self._outlined = None

    def send(self) -> None:
        """Start the next job if the worker is free. Runs take turns with all other jobs."""
        if not self.playing:
            self._end_recording()
        if self.playback and not (self.playing or self._job):
            self.snapshot, self.playback = self.playback.published(self.snapshot, now=True), None
            self.run_again()
        if self._job or self._state.opened != self._opened or not self.busy:
            return
        if self.worker.pid is None:
            # A large document would fill the pipe, and block, until the process has started.
            job = WorkerJob(jobs.start, (), self._take_limits, self._give_up, "Starting the GPU")
        elif self._wants_run and (self._run_is_due or not self._waiting):
            if self.playback and not self.playback.is_due:
                return
            plays = self.playing and not self._is_staged
            job, self._run_is_due = self._frame() if plays else self._run(), False
        elif self._waiting:
            job, self._run_is_due = self._waiting.pop(next(iter(self._waiting))), True
        elif not self._wants_outlines:
            job = self._run(retime=True)
        else:
            self._outlined = self._ran
            job = WorkerJob(
                jobs.fusion, (self._document,), self._take_fusion, lambda _: None, "Fusing"
            )
        self._start(job)

    @property
    def _wanted(self) -> object:
        return self._state.meaning, self._state.path, self.viewed, self.check

    @property
    def _wants_run(self) -> bool:
        goes_on = self.playing or self._reset or self._steps > 0 or self._is_touched
        return self._ran != self._wanted or goes_on

    @property
    def _is_saving_film(self) -> bool:
        return "film" in self._waiting or bool(
            self._job and self._job.function is jobs.finish_recording
        )

    @property
    def _is_touched(self) -> bool:
        return self.inputs.changes != self._inputs_seen

    @property
    def _wants_outlines(self) -> bool:
        return self.fuse and self._outlined != self._ran and not self.failure

    def run_again(self) -> None:
        self._ran = self._outlined = None

    def _start_over(self) -> None:
        self._end_recording()
        film = {slot: job for slot, job in self._waiting.items() if slot == "film"}
        if self._is_saving_film:
            self._job = self._job and replace(self._job, done=lambda _: None)
        elif self.slow_job:
            self.worker.stop()
            self._job = None
        elif self._job:
            self._job = WorkerJob(self._job.function, (), lambda _: None, lambda _: None)
        self._opened, self._waiting = self._state.opened, film
        self._suspended.clear()
        self._files = FileWatcher()
        self.snapshot = Snapshot(limits=self.snapshot.limits)
        self.playing, self._steps, self.pass_number = self._state.root.view.play, 0, 0
        self.inputs, self._inputs_seen, self._is_staged = LiveInputs(), 0, True
        self.playback = self.viewed = self.asked = self.answer = None

    def _request(self) -> RunRequest:
        """The document as it is now, without the nodes that are suspended."""
        state = self._state
        nodes = self._suspended.runnable(state.root)
        self._document = replace(state.root, nodes=nodes, layout={}, notes={})
        reset, self._ran, self._steps, self._reset = self._reset, self._wanted, 0, False
        return RunRequest(
            self._document, self._opened, state.path, self.viewed, reset=reset, check=self.check
        )

    def _run(self, retime: bool = False) -> WorkerJob:
        steps = 0 if self._reset or self._is_staged else self._steps
        # Steps that are asked for during a first run wait for its end.
        later, live = self._steps if self._is_staged else 0, None
        if self._is_touched or (steps and (self.snapshot.reads or self.inputs.time is not None)):
            self._inputs_seen, live = self.inputs.changes, self.inputs.take(steps / RATE or None)
        request = replace(
            self._request(), steps=steps, retime=retime, live=live, staged=self._is_staged
        )
        self._steps = later
        return WorkerJob(jobs.run_and_query, (request, self.asked), self._take_run, self._give_up)

    def _frame(self) -> WorkerJob:
        is_new = self._ran != self._wanted or self._reset or not self.playback
        steps, inputs = 1 if self._reset else self.passes_a_frame, self.inputs
        self.playback = self.playback or Playback()
        seconds = self.playback.next_frame()
        if self._reset or inputs.time is None:
            inputs.time = -seconds if self._reset else self.pass_number / RATE
        self._inputs_seen, live = inputs.changes, inputs.take(seconds)
        run = self._request() if is_new else None
        request = self.playback.request(live, steps, run, self.asked, self.shows_previews)
        return WorkerJob(jobs.play, (request,), self._take_frame, self._give_up)

    def _take_frame(self, frame: PlayedFrame) -> None:
        if frame.trouble:
            self.playing = False
            self._show_error(frame.trouble)
        if frame.step is None:
            return
        if self.playback:
            self.playback.arrived(frame)
            self.snapshot = self.playback.published(self.snapshot, now=bool(frame.snapshot))
        if frame.snapshot:
            self._take_run((frame.snapshot, frame.answer))
        self.answer, self.pass_number, self.runs = frame.answer, frame.step, self.runs + 1

    def _take_run(self, ran: tuple[Snapshot, Answer | None]) -> None:
        new, self.answer = ran
        new = self._suspended.reported(new, self._state.root, self._document)
        self.snapshot, self.failure = new.after(self.snapshot), None
        self.runs, self._was_reset = self.runs + 1, False
        self.pass_number, self._is_staged = new.step, bool(new.progress)
        if new.progress:
            self.run_again()
        files = [*new.files, *self._suspended.files(self._document.folder)]
        # What was left out has read nothing this time, and its files are still of interest.
        self._files.watch([*files, *self._files.stamps] if self._suspended else files)

    def _take_limits(self, limits: Limits) -> None:
        self.snapshot = replace(self.snapshot, limits=limits)

    def _take_fusion(self, found: tuple[tuple[frozenset[str], ...], int, float]) -> None:
        self.snapshot = replace(self.snapshot, fused=found[0], fusion=found[1:])

    def _give_up(self, error: KernelwireError) -> None:
        """Nothing could run. The next edit tries again."""
        self.failure, self.playing, self._ran = error, False, self._wanted
        self._steps, self._reset, self._inputs_seen = 0, False, self.inputs.changes
        self.playback = None
        self.snapshot = replace(
            self.snapshot, progress=None, stale=frozenset(self.snapshot.previews)
        )

    def _fail(self, job: WorkerJob, error: KernelwireError) -> None:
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
                self._show_error(error.reason)
                return
        if isinstance(error, WorkerDied | DeviceLostError):
            self.playing, self._waiting = False, {}
            id = top_level(error.node or "")
            is_run = job.function in (jobs.run_and_query, jobs.play, jobs.fusion)
            if is_run and id in self._document.nodes:
                self._suspended.add(id, self._document.nodes[id], error)
                self.run_again()
                self._show_error(str(error))
                return
            if job.function is jobs.ask:
                # Asking again might end the same way, so wait for an edit.
                self._give_up(error)
            else:
                self.run_again()
        if job.failed:
            job.failed(error)
        else:
            self._show_error(str(error))
