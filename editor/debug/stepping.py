"""`Stepper`: a position in one thread's trace, and the ways to move it.

A step is a statement that has just run. A statement that calls a function ends after it, so the
function's steps come first, one level deeper, and the caller's step follows them.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from difflib import SequenceMatcher
from pathlib import PurePath
from typing import Literal, NamedTuple, TypeAlias

from ..engine import Step

Direction: TypeAlias = Literal[1, -1]


class Line(NamedTuple):
    """`file` is a shader file's name, or None for the node's own source. Lines count from 1."""

    file: str | None
    number: int

    @classmethod
    def of(cls, path: str | None, number: int) -> "Line":
        return cls(path and PurePath(path).name, number)

    def __str__(self) -> str:
        return f"{self.file}:{self.number}" if self.file else f"line {self.number}"


def renumbering(file: str | None, old: Sequence[str], new: Sequence[str]) -> Callable[[Line], Line]:
    """Where each line is after an edit of a file. One that is gone is at what took its place."""
    numbers = {}
    for _, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        for index in range(start, end):
            numbers[index + 1] = max(min(first + index - start, last - 1), first) + 1
    return lambda line: Line(file, numbers.get(line.number, 1)) if line.file == file else line


class Stepper:
    """`index` is the current step. `visits` has the steps of each line, in order."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps, self.index = steps, 0
        self.lines = [Line.of(step.file, step.line) for step in steps]
        self.barriers = [index for index, step in enumerate(steps) if step.shared]
        self.visits: dict[Line, list[int]] = defaultdict(list)
        for index, line in enumerate(self.lines):
            self.visits[line].append(index)

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def line(self) -> Line:
        return self.lines[self.index]

    @property
    def visit(self) -> int:
        """How often the thread had run the current line before."""
        return bisect_left(self.visits[self.line], self.index)

    def go_to(self, index: int) -> None:
        self.index = min(max(index, 0), len(self.steps) - 1)

    def into(self, direction: Direction = 1) -> None:
        self.go_to(self.index + direction)

    def over(self, direction: Direction = 1, breakpoints: Collection[Line] = ()) -> None:
        self._run(direction, breakpoints, lambda step: step.depth <= self.step.depth)

    def out(self, direction: Direction = 1, breakpoints: Collection[Line] = ()) -> None:
        self._run(direction, breakpoints, lambda step: step.depth < self.step.depth)

    def resume(self, direction: Direction = 1, breakpoints: Collection[Line] = ()) -> None:
        """Go to the next breakpoint, or else to the end."""
        self._run(direction, breakpoints, lambda _: False)

    def run_to(self, line: Line) -> None:
        """Go to the next time that the thread runs a line, or if it never does again, the last."""
        if visits := self.visits.get(line):
            self.index = visits[min(bisect_right(visits, self.index), len(visits) - 1)]

    def go_to_visit(self, line: Line, visit: int) -> None:
        """Go to a time that the thread ran a line: 0 is the first, and -1 the last."""
        if visits := self.visits.get(line):
            self.index = visits[min(visit, len(visits) - 1)]

    def to_barrier(self, direction: Direction) -> None:
        ahead = self._ahead(direction)
        self.index = next((at for at in self.barriers[::direction] if at in ahead), self.index)

    @property
    def last_barrier(self) -> int | None:
        """The number of the latest barrier that the thread has passed, from 0."""
        passed = bisect_right(self.barriers, self.index)
        return passed - 1 if passed else None

    def callers(self) -> list[int]:
        """The steps at which the open calls return, the innermost first.

        A trace that was cut short inside a call lacks them.
        """
        found, depth = list[int](), self.step.depth
        for index in self._ahead(1):
            if depth == 0:
                break
            if self.steps[index].depth < depth:
                found.append(index)
                depth = self.steps[index].depth
        return found

    def latest(self) -> dict[Line, int]:
        """The last step so far of each line in the open calls. Those that returned are gone."""
        found, depth, function = {self.line: self.index}, self.step.depth, self.step.function
        for index in self._ahead(-1):
            step = self.steps[index]
            if step.depth < depth:
                depth, function = step.depth, step.function
            if (step.depth, step.function) == (depth, function):
                found.setdefault(self.lines[index], index)
        return found

    def _ahead(self, direction: Direction) -> range:
        return range(self.index + direction, len(self.steps) if direction > 0 else -1, direction)

    def _run(
        self, direction: Direction, breakpoints: Collection[Line], stops: Callable[[Step], bool]
    ) -> None:
        found = (
            index
            for index in self._ahead(direction)
            if self.lines[index] in breakpoints or stops(self.steps[index])
        )
        self.go_to(next(found, len(self.steps) * direction))
