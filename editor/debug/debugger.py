"""`Debugger`: which thread of which kernel is followed, and what is watched in all threads.

It holds what the user has asked for, and asks the worker for whatever of that is out of date. So
after an edit or a step of the simulation the same thread is traced again, and the position in the
new trace is the same visit to the same line.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from kernelwire.errors import DeviceLostError, KernelwireError

from ..client.client import WorkerClient
from ..client.queue import WorkerJob
from ..engine import Access, Array, Finding, LineCounts, ThreadTrace, Triple, WorkerDied
from ..model.formatting import plain, sentence
from ..model.state import EditorState
from ..worker import debugging
from . import targets
from .grids import ValueGrid
from .stepping import Direction, Line, Stepper

Motion: TypeAlias = Literal["over", "into", "out", "resume"]


@dataclass(frozen=True)
class Watch:
    """A value in every thread: the variable at `path` after a `line`.

    With no path it is how often the line ran, and with no line either, how often all loops did.
    """

    line: Line | None = None
    path: str | None = None

    @property
    def title(self) -> tuple[str, str]:
        if self.line is None:
            return "Iterations", "in all"
        return self.path or "Runs", str(self.line)


def spell_thread(thread: Triple | None) -> str:
    return "thread ({}, {}, {})".format(*thread) if thread else "thread"


class Debugger:
    """`node` is the kernel as reports name it, or None while nothing is debugged.

    `iteration` is the pass of the loop around it, where None is the last. `watch` is what `grid`
    shows, and `selected` the last one that was chosen in the code. `trouble` says why there is no
    trace. `starts` and `shows` count the user's requests, which the window then turns to.
    """

    def __init__(
        self, state: EditorState, client: WorkerClient, show_error: Callable[[str], None]
    ) -> None:
        self._state, self._client, self._show_error = state, client, show_error
        self._breakpoints: dict[str | None, frozenset[Line]] = {}
        self._opened = state.opened
        self.starts = self.shows = 0
        # The latest request in each of the worker's slots. Answers to earlier ones are dropped.
        self._requests: dict[str, object] = {}
        self.stop()

    def stop(self) -> None:
        self.node: str | None = None
        self.thread: Triple | None = None
        self.iteration: int | None = None
        self.trace: ThreadTrace | None = None
        self.stepper: Stepper | None = None
        self.finding: Finding | None = None
        self.access: Access | None = None
        self.counts: Mapping[Line, tuple[int, int]] = {}
        self.watch: Watch | None = None
        self.selected: Watch | None = None
        self.grid: ValueGrid | None = None
        self.threads, self._axes, self.trouble = 0, 1, ""
        # The line at which the next trace opens, and which visit to it.
        self._goal: tuple[Line, int] | None = None
        self._requests.clear()

    @property
    def breakpoints(self) -> frozenset[Line]:
        return self._breakpoints.get(self.node, frozenset())

    @property
    def group(self) -> str:
        return "group ({}, {}, {})".format(*self.trace.group) if self.trace else ""

    def toggle_breakpoint(self, line: Line) -> None:
        self._breakpoints[self.node] = self.breakpoints ^ {line}

    def follow_edit(self, moved: Callable[[Line], Line]) -> None:
        """Keep the breakpoints, the watch and the position on their lines, which have moved."""
        self._breakpoints[self.node] = frozenset(map(moved, self.breakpoints))
        self.watch, self.selected = (
            replace(one, line=moved(one.line)) if one and one.line else one
            for one in (self.watch, self.selected)
        )
        self._keep_place()
        self._goal = self._goal and (moved(self._goal[0]), self._goal[1])
        self.stepper, self.counts = None, {}
        # Nothing is to be asked about the new lines until the worker has read them.
        self._requests.clear()
        self._client.run_again()

    def can_move(self, motion: Motion, direction: Direction) -> bool:
        stepper = self.stepper
        if stepper is None or not 0 <= stepper.index + direction < len(stepper.steps):
            return False
        return motion != "out" or stepper.step.depth > 0

    def move(self, motion: Motion, direction: Direction) -> None:
        if self.stepper and motion == "into":
            self.stepper.into(direction)
        elif self.stepper:
            getattr(self.stepper, motion)(direction, self.breakpoints)

    def start(
        self, node: str, thread: Triple = (0, 0, 0), line: Line | None = None, visit: int = 0
    ) -> None:
        """Follow a thread from its first step, or from a visit to a line."""
        self._turn_to_node(node)
        self.thread, self._goal = thread, (line, visit) if line else None

    def start_at_element(self, node: str, port: str, index: tuple[int, ...]) -> None:
        """Follow the thread that wrote an element, from where it did."""

        def found(writer: Access | None) -> None:
            if writer is None:
                self._show_error(f"No thread of {node} wrote this element.")
            else:
                self.start(node, writer.thread, Line.of(writer.file, writer.line), visit=-1)

        self._client.playing, iteration = False, self.iteration if node == self.node else None
        job = debugging.find_writer, node, iteration, port, index
        self._ask("writer", object(), job, found, self._show_error)

    def open_finding(self, finding: Finding, which: int = 0) -> None:
        """Follow a thread that checked mode has named, from its faulty access."""

        def found(traced: tuple[ThreadTrace, int]) -> None:
            trace, index = traced
            self.iteration = trace.iteration if trace.iterations > 1 else None
            self.thread = trace.thread
            self._take_trace(trace)
            if self.stepper:
                self.stepper.go_to(index)
            self._requests["trace"] = self._subject, self.thread

        self._turn_to_node(finding.node)
        self.finding, self.access = finding, finding.accesses[which]
        self._ask("finding", object(), (debugging.trace_finding, finding, which), found, self._fail)

    def turn_to_pass(self, iteration: int) -> None:
        self.iteration = iteration

    def show(self, watch: Watch | None) -> None:
        if watch != self.watch:
            self.watch, self.grid = watch, None
            self._requests.pop("watch", None)
        if watch and watch.line:
            self.selected = watch
        self.shows += 1

    def update(self, is_shown: bool) -> None:
        """Ask for what is out of date, once the graph has run."""
        if self._state.opened != self._opened:
            self._opened, self._breakpoints = self._state.opened, {}
            self.stop()
        node, client = self.node, self._client
        if node is None or client.busy:
            return
        if self._requests.get("node") != client.runs:
            self._requests["node"] = client.runs
            self._check_on(node)
        if not (is_shown and self.node and self.thread):
            return
        subject, watch = self._subject, self.watch
        job = debugging.trace_thread, node, self.iteration, self.thread
        self._ask("trace", (subject, self.thread), job, self._take_trace, self._fail)
        counting = debugging.count_lines, node, self.iteration
        self._ask("counts", subject, counting, self._take_counts, self._refuse_counts)
        if watch:
            line, path = watch.line or (None, None), watch.path
            watching = debugging.watch_threads, node, self.iteration, path, *line
            self._ask("watch", (subject, watch), watching, self._take_grid, self._refuse_watch)

    @property
    def _subject(self) -> object:
        """What a trace depends on, besides the thread."""
        return self.node, self.iteration, self._client.runs

    def _check_on(self, node: str) -> None:
        """Let go of a kernel that is gone, and of a finding that is mended."""
        report, finding = self._client.snapshot.nodes.get(node), self.finding
        if not targets.is_kernel(self._state.root, node):
            self.stop()
        elif finding and not any(
            (one.kind, one.place) == (finding.kind, finding.place)
            for one in (report.findings if report else ())
        ):
            self.finding = self.access = None

    def _turn_to_node(self, node: str) -> None:
        if node != self.node:
            self.stop()
        self.node, self._client.playing, self.starts = node, False, self.starts + 1
        self.thread = self.trace = self.stepper = self.finding = self.access = self._goal = None
        self.trouble = ""
        for slot in ("trace", "finding"):
            self._requests.pop(slot, None)

    def _ask(
        self,
        slot: str,
        request: object,
        job: tuple[Any, ...],
        done: Callable[[Any], None],
        failed: Callable[[str], None],
    ) -> None:
        """Have the worker run a function with its arguments, unless that was asked for last."""

        def answered(result: object) -> None:
            if self._requests.get(slot) == request:
                done(result)

        def refused(error: KernelwireError) -> None:
            if isinstance(error, WorkerDied | DeviceLostError):
                # The graph now runs again, and to ask again after that would end the same way.
                self.stop()
                self._show_error(sentence(error.reason))
            elif self._requests.get(slot) == request:
                failed(plain(sentence(error.reason)))

        if self._requests.get(slot) != request:
            self._requests[slot] = request
            self._client.ask(slot, WorkerJob(job[0], job[1:], answered, refused, "Debugging"))

    def _take_trace(self, trace: ThreadTrace) -> None:
        self._keep_place()
        self.trace, self.stepper = trace, Stepper(trace.steps) if trace.steps else None
        self.trouble = "" if trace.steps else "This thread ran no statement."
        if self.stepper and self._goal:
            line, visit = self._goal
            # Shadertoy's pixel is written after the last statement of the user's.
            self.stepper.go_to(len(trace.steps) if visit < 0 else 0)
            self.stepper.go_to_visit(line, visit)

    def _fail(self, reason: str) -> None:
        self._keep_place()
        self.trace = self.stepper = self.grid = None
        self.trouble, self.counts = reason, {}

    def _keep_place(self) -> None:
        if self.stepper:
            self._goal = self.stepper.line, self.stepper.visit

    def _take_counts(self, counts: LineCounts) -> None:
        self.counts = {Line.of(*line): count for line, count in counts.lines.items()}
        self.threads, self._axes = counts.threads, counts.per_thread.ndim

    def _refuse_counts(self, _: str) -> None:
        self.counts = {}

    def _take_grid(self, values: Array) -> None:
        self.grid = ValueGrid.of(values, self._axes)

    def _refuse_watch(self, reason: str) -> None:
        # A kernel that does not compile has said so already, and its watch waits for the mending.
        if not self.trouble:
            self._show_error(reason)
            self.selected = None if self.selected == self.watch else self.selected
            self.watch = self.grid = None
