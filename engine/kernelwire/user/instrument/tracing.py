"""One thread's trace: a log of its statements, with the variables that each assigned.

The log is a row of events, each a number and then as many words as that event always has. The host
plays it through to get every variable at every step, so stepping backwards is only an index. After
each barrier the thread's whole group copies its shared memory into a second part of the buffer.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ...dtypes import Array
from ...errors import NodeError
from ...glsl.names import shown
from ...glsl.types import Type
from ...ir.dispatch import spell, triple
from ...ir.findings import file_of
from ...ir.limits import Triple
from ..text.editing import Editing
from .accesses import AccessedMemory, Touch, touches
from .barriers import Barriers
from .base import Extent, Instrument, SideBuffer
from .marked import points_of
from .statements import Local, Point
from .words import decoded, size_of, words_of

LOG_WORDS = 2**18
SNAPSHOT_WORDS = 2**21
# A larger array is logged an element at a time, and a larger element not at all.
WHOLE_WORDS, ELEMENT_WORDS = 16, 512
# Nor is a larger array, since each step that changes one keeps a copy.
ARRAY_WORDS = 4096
# The buffer starts with the log's length, and whether an event did not fit.
_HEAD = 2


@dataclass(frozen=True)
class MemoryAccess:
    """A read or a write of `name`, such as "tile[2][5]", which is part of `variable`.

    An image's `index` is in the order of an array's axes. An atomic has no `value`.
    """

    name: str
    variable: str
    index: tuple[int, ...]
    is_write: bool
    value: Any
    inside: bool


@dataclass(frozen=True)
class Step:
    """A statement that has run, and the `values` of the variables in scope after it.

    `file` is None for a node's own source. `depth` counts calls from 0; a function's steps come
    before that of the statement which calls it. `written` names the variables that it assigned.
    `barriers` counts those passed so far. A step that passed one has the group's `shared` memory.
    """

    file: str | None
    line: int
    function: str
    depth: int
    values: Mapping[str, Any]
    written: tuple[str, ...] = ()
    accesses: tuple[MemoryAccess, ...] = ()
    barriers: int = 0
    shared: Mapping[str, Array] | None = None


@dataclass(frozen=True)
class ThreadTrace:
    """The steps of one thread, in launch number `iteration` of the `iterations` that its node made.

    It is `truncated` if the thread went on after the last step. `notes` say what is missing.
    """

    thread: Triple
    group: Triple
    steps: tuple[Step, ...] = field(repr=False)
    truncated: bool = False
    notes: tuple[str, ...] = ()
    iteration: int = 0
    iterations: int = 1


@dataclass
class _Call:
    values: dict[Local, Any] = field(default_factory=dict)
    accesses: list[MemoryAccess] = field(default_factory=list)


class _Playback:
    """The state of the thread, as the log is read."""

    def __init__(self, snapshot: Callable[[int], dict[str, Array] | None]) -> None:
        self.steps: list[Step] = []
        self.barriers = 0
        self._snapshot, self._has_waited = snapshot, False
        # The first holds the global variables.
        self._calls = [_Call()]

    def _home(self, variable: Local) -> dict[Local, Any]:
        return self._calls[0 if variable.is_global else -1].values

    def barrier(self, words: Array) -> None:
        self.barriers, self._has_waited = self.barriers + 1, True

    def assign(self, variables: list[Local], words: Array) -> None:
        for variable in variables:
            assert variable.type
            size = size_of(variable.type)
            self._home(variable)[variable] = decoded(variable.type, words[:size])[()]
            words = words[size:]

    def element(self, variable: Local, words: Array) -> None:
        assert variable.type
        before = self._home(variable).get(variable)
        kind = variable.type
        after = np.zeros(kind.shape, kind.dtype) if before is None else before.copy()
        if words[0] < len(after):
            after[words[0]] = decoded(kind.element, words[1:])
        self._home(variable)[variable] = after

    def access(self, touch: Touch, words: Array) -> None:
        count = len(touch.indices)
        index = tuple(words[1 : 1 + count].view(np.int32).tolist())
        value = decoded(touch.type, words[1 + count :])[()] if len(words) > 1 + count else None
        name, variable = touch.pattern.format(*index), shown(touch.memory.name)
        made = MemoryAccess(name, variable, index, touch.is_write, value, bool(words[0]))
        own = self._calls[-1].accesses
        # Slang's compiler repeats a read for each use of its value.
        if made.is_write or not own or (own[-1].name, own[-1].is_write) != (name, False):
            own.append(made)

    def point(self, point: Point, variables: list[Local], words: Array) -> None:
        if point.kind == "enter":
            self._calls.append(_Call())
        call = self._calls[-1]
        for variable in point.blank:
            call.values.pop(variable, None)
        self.assign(variables, words)
        if point.is_step:
            known = self._calls[0].values | call.values
            step = Step(
                file_of(point.place),
                point.place.line,
                point.function,
                depth=len(self._calls) - 2,
                values={own.label: known[own] for own in point.scope if own in known},
                written=tuple(own.label for own in point.changed),
                accesses=tuple(call.accesses),
                barriers=self.barriers,
                shared=self._snapshot(self.barriers) if self._has_waited else None,
            )
            self.steps.append(step)
            call.accesses, self._has_waited = [], False
        if point.kind in ("return", "leave"):
            self._calls.pop()


class StepRecorder(Instrument):
    """Its question is a thread's id."""

    def __init__(self, code: Editing) -> None:
        super().__init__(code)
        # For each event, its words and what playing it does. The first is a barrier.
        self._events: list[tuple[int, Callable[..., None], tuple[Any, ...]]] = []
        self._event([], _Playback.barrier)
        points, globals_ = points_of(code)
        for point in points:
            self._log_point(point)
        start = self._log_variables(dict.fromkeys(globals_), None)
        barriers, found = Barriers(code), list(touches(code, lambda node, what: None))
        own = [touch for touch in found if not code.syntax.place(touch.function).in_library]
        shared = (touch.memory for touch in own if not touch.memory.port)
        self._shared = [m for m in dict.fromkeys(shared) if m.element_words <= ELEMENT_WORDS]
        self._counts = [prod(memory.type.dims) for memory in self._shared]
        self._snapshot_words = sum(size_of(memory.type) for memory in self._shared)
        self._most_snapshots = SNAPSHOT_WORDS // self._snapshot_words if self._shared else 0
        self._snapshots_start = _HEAD + LOG_WORDS + sum(self._counts)
        for touch in own:
            self._log_access(touch)
        self.frame(
            "trace.glsl",
            arguments=3,
            barriers=barriers,
            start=start,
            log_words=LOG_WORDS,
            shared=[_copied(memory) for memory in self._shared],
            snapshots_start=self._snapshots_start,
            snapshot_words=self._snapshot_words,
            most_snapshots=self._most_snapshots,
        )

    def _event(self, words: list[str], play: Callable[..., None], *arguments: Any) -> str:
        """An expression that logs these words."""
        self._events.append((len(words), play, arguments))
        opening = f"kw_event({len(self._events) - 1}u, {len(words)}u)"
        logged = "".join(f"kw_log({word}), " for word in words)
        return f"({opening} && ({logged}true))" if words else opening

    def _log_point(self, point: Point) -> None:
        if point.changed or point.kind != "pass":
            point.insert(self._log_variables(point.changed, point))

    def _log_variables(self, changed: dict[Local, str | None], point: Point | None) -> str:
        parts, whole, words = list[str](), list[Local](), list[str]()
        can_loop = point is None or point.takes_statements
        for variable, index in changed.items():
            name, kind = variable.name, variable.type
            assert kind
            is_large = kind.dims and size_of(kind) > WHOLE_WORDS
            by_element = is_large and can_loop and (index or size_of(kind) > 4 * WHOLE_WORDS)
            logged = kind.element if by_element else kind
            if size_of(logged) > ELEMENT_WORDS or size_of(kind) > ARRAY_WORDS:
                self.unchecked.append(f"{variable.label} is too large to follow.")
            elif by_element:
                at = f"kw_within(int({index}), {kind.dims[0]})" if index else "kw_at"
                own = [f"uint({index or at})", *words_of(kind.element, f"{name}[{at}]")]
                loop = f"for (int kw_at = 0; kw_is_logging && kw_at < {kind.dims[0]}; kw_at++) "
                parts.append(
                    ("" if index else loop) + self._event(own, _Playback.element, variable)
                )
            else:
                whole.append(variable)
                words += words_of(kind, name)
        if point is None:
            return "; ".join([*parts, self._event(words, _Playback.assign, whole)])
        own_event = self._event(words, _Playback.point, point, whole)
        # A parameter's elements belong to the call, which must have started.
        return "; ".join([own_event, *parts] if point.kind == "enter" else [*parts, own_event])

    def _log_access(self, touch: Touch) -> None:
        words = [f"uint({own})" for own in (touch.inside, *touch.indices)]
        if touch.value and size_of(touch.type) <= 4 * WHOLE_WORDS:
            words += words_of(touch.type, touch.value)
        action, memory = self._event(words, _Playback.access, touch), touch.memory
        if touch.is_write and memory in self._shared:
            marks = _HEAD + LOG_WORDS + sum(self._counts[: self._shared.index(memory)])
            first = f"{marks}u + {touch.start} / {memory.element_words}u"
            for element in range(-(-len(touch.offsets) // memory.element_words))[:ELEMENT_WORDS]:
                action += f", kw_note_written({touch.inside}, {first} + {element}u)"
        touch.follow_with(action)

    def side(self, extent: Extent, question: Triple) -> SideBuffer:
        if not all(0 <= at < size for at, size in zip(question, extent.span, strict=True)):
            raise NodeError(
                f"there is no thread {question}: the launch has {spell(extent.span)} threads, and "
                "a thread is (x, y, z)."
            )
        words = self._snapshots_start + self._most_snapshots * self._snapshot_words
        return SideBuffer(words, list(question))

    def answer(self, words: Array, extent: Extent, question: Triple) -> ThreadTrace:
        playback = _Playback(partial(self._snapshot, words))
        log, at = words[_HEAD : _HEAD + words[0]].copy(), 0
        # Steps share the values that did not change between them.
        log.flags.writeable = False
        while at < len(log):
            size, play, arguments = self._events[log[at]]
            play(playback, *arguments, log[at + 1 : at + 1 + size])
            at += 1 + size
        notes, steps = list(dict.fromkeys(self.unchecked)), tuple(playback.steps)
        if words[1]:
            notes.append(f"The trace is too long, so only its first {len(steps):,} steps are kept.")
        if self._shared and playback.barriers > self._most_snapshots:
            notes.append(f"Shared memory is kept for the first {self._most_snapshots:,} barriers.")
        group = triple([at // size for at, size in zip(question, extent.local, strict=True)])
        return ThreadTrace(question, group, steps, bool(words[1]), tuple(notes))

    def _snapshot(self, words: Array, barriers: int) -> dict[str, Array] | None:
        """Shared memory at a barrier, masked where nothing had been written."""
        if barriers > self._most_snapshots:
            return None
        marks, values = _HEAD + LOG_WORDS, dict[str, Array]()
        start = self._snapshots_start + (barriers - 1) * self._snapshot_words
        for memory, count in zip(self._shared, self._counts, strict=True):
            kind = memory.type
            value = decoded(kind, words[start : start + size_of(kind)].copy())
            unwritten = ~words[marks : marks + count] >= barriers
            mask = unwritten.reshape(kind.dims + (1,) * len(kind.cell))
            values[shown(memory.name)] = np.ma.array(value, mask=mask | np.zeros(value.shape, bool))
            marks, start = marks + count, start + size_of(kind)
        return values


def _copied(memory: AccessedMemory) -> tuple[int, list[str]]:
    """A shared variable's number of elements, and the words of the element `kw_at`."""
    kind: Type = memory.type
    path = memory.name
    while kind.dims:
        path += f"[kw_at / {prod(kind.dims[1:])}u % {kind.dims[0]}u]"
        kind = kind.element
    return prod(memory.type.dims), words_of(kind, path)
