"""One question to every thread: a variable's value, how often each line ran, or who wrote where."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np

from ...dtypes import Array
from ...errors import NodeError, suggest
from ...glsl.names import shown
from ...glsl.source import Place
from ...glsl.types import Type
from ...ir.findings import Access, file_of
from ..text.editing import Editing
from .accesses import is_swizzle, part_of, touches
from .barriers import Barriers
from .base import Extent, Instrument, SideBuffer
from .marked import points_of
from .statements import Point
from .words import decoded, size_of, words_of

MOST_WATCHED_WORDS = 1024


def _in_file(points: list[Point], file: str | None, entry: str) -> list[Point]:
    """The points in a file, which may be named by its last parts. None is the shader's own."""
    files = {point.place.file for point in points}
    chosen: set[Path | None]
    if file is None:
        last = [point for point in points if point.function == entry] or points
        chosen = {None} if None in files else {point.place.file for point in last[-1:]}
    else:
        parts = Path(file).parts
        chosen = {own for own in files if own and own.parts[-len(parts) :] == parts}
        chosen = chosen or files & {Path(file).resolve()}
        if not chosen:
            names = [own.name for own in files if own]
            raise NodeError(f"no code of {file} runs in this shader. {suggest(file, names)}")
    return [point for point in points if point.place.file in chosen]


def _on_line(points: list[Point], line: int) -> list[Point]:
    """The steps that start on a line, or else run over it, or else the head of a function."""
    steps = [point for point in points if point.is_step]
    found = [point for point in steps if point.place.line == line]
    for others in (steps, [point for point in points if point.kind == "enter"]):
        found = found or [own for own in others if own.place.line <= line <= own.last_line]
    if not found:
        nearest = min((own.place.line for own in steps), key=lambda n: abs(n - line), default=0)
        advice = f" The nearest is on line {nearest}." if nearest else ""
        raise NodeError(f"line {line} has no statement that can run.{advice}")
    return found


def _part(name: str, kind: Type, part: str) -> tuple[Type, str]:
    """The type of a part such as ".hits[2].t", and that as the driver must have it."""
    path = ""
    for field, index in re.findall(r"\.(\w+)|\[(\d+)\]", part):
        members = {} if kind.dims else {shown(own.name): own.name for own in kind.members}
        if index and kind.shape and int(index) < kind.length:
            kind, path = kind.element, f"{path}[{int(index)}]"
        elif field and (field in members or is_swizzle(kind, field)):
            field = members.get(field, field)
            kind, path = part_of(kind, field, range(size_of(kind)))[0], f"{path}.{field}"
        else:
            raise NodeError(f"{name}{shown(path)} is of type {kind}, and has no {field or index}.")
    return kind, path


class VariableSurvey(Instrument):
    """A variable after each thread last ran a line, or with no line last assigned it."""

    def __init__(
        self, code: Editing, name: str, part: str, line: int | None, file: str | None
    ) -> None:
        super().__init__(code)
        points = _in_file(points_of(code)[0], file, code.entry)
        if line is not None:
            points = _on_line(points, line)
        seen = [(point, point.changed if line is None else point.scope) for point in points]
        found = [(point, own) for point, scope in seen for own in scope if own.label == name]
        if not found:
            known = {own.label for _, scope in seen for own in scope}
            where = "" if line is None else f" on line {line}"
            raise NodeError(f"there is no variable {name!r}{where}. {suggest(name, known)}")
        whole = found[-1][1].type
        assert whole
        kind, path = _part(name, whole, part)
        if size_of(kind) > MOST_WATCHED_WORDS:
            raise NodeError(f"{name} has more than {MOST_WATCHED_WORDS:,} numbers in each thread.")
        self._type = kind
        for point, variable in found:
            if variable.type == whole:
                words = ["1u", *words_of(kind, variable.name + path)]
                point.insert(", ".join(f"kw_show({at}u, {own})" for at, own in enumerate(words)))
        self.frame("watch.glsl", arguments=0, barriers=Barriers(code), words=1 + size_of(kind))

    def side(self, extent: Extent, question: None) -> SideBuffer:
        return SideBuffer(prod(extent.shape) * (1 + size_of(self._type)))

    def answer(self, words: Array, extent: Extent, question: None) -> Array:
        rows = words.reshape(*extent.shape, 1 + size_of(self._type))
        values = decoded(self._type, rows[..., 1:])
        absent = (rows[..., 0] == 0).reshape(extent.shape + (1,) * len(self._type.shape))
        return np.ma.array(values, mask=absent | np.zeros(values.shape, bool))


@dataclass(frozen=True)
class LineCounts:
    """`lines` has, by file and line, how often each ran in all and how many `threads` ran it.

    `per_thread` has each thread's runs of one line, or its passes through all loops.
    """

    lines: Mapping[tuple[str | None, int], tuple[int, int]]
    threads: int
    per_thread: Array


class Counts(Instrument):
    """Its question is the line and the file for `per_thread`.

    A line with several statements counts as the one that the thread ran most often.
    """

    def __init__(self, code: Editing) -> None:
        super().__init__(code)
        self._points = points_of(code)[0]
        counters: dict[Place, list[str]] = defaultdict(list)
        for number, point in enumerate(self._points):
            if point.is_step:
                counters[point.place].append(f"kw_runs{number}")
            if point.is_step or point.kind == "pass":
                point.insert(f"kw_runs{number if point.is_step else ''} += uint(kw_is_own_run)")
        self._places = list(counters)
        self.frame("counts.glsl", arguments=1, barriers=Barriers(code), lines=[*counters.values()])

    def side(self, extent: Extent, question: tuple[int | None, str | None]) -> SideBuffer:
        (line, file), number = question, len(self._places)
        if line is not None:
            place = _on_line(_in_file(self._points, file, self.code.entry), line)[0].place
            if place not in self._places:
                raise NodeError(f"line {line} has no statement that can run.")
            number = self._places.index(place)
        return SideBuffer(3 * len(self._places) + prod(extent.shape), [number])

    def answer(self, words: Array, extent: Extent, question: object) -> LineCounts:
        totals, own = np.split(words, [3 * len(self._places)])
        lines = {
            (file_of(place), place.line): (low + (high << 32), threads)
            for place, (low, high, threads) in zip(
                self._places, totals.reshape(-1, 3).tolist(), strict=True
            )
        }
        return LineCounts(lines, own.size, own.reshape(extent.shape))


class WriterSearch(Instrument):
    """Its question is an index into a port's value. Of several threads, it finds the last."""

    def __init__(self, code: Editing, port: str) -> None:
        super().__init__(code)
        outputs = {own.name: own for own in code.declared.interface.outputs}
        if port not in outputs:
            raise NodeError(f"there is no output {port!r}. {suggest(port, outputs)}")
        barriers, self._port, self._places = Barriers(code), outputs[port], list[Place]()
        for touch in touches(code, lambda node, what: None):
            if touch.is_write and touch.memory.port is self._port:
                kind, elements = touch.memory.type, "0u, ~0u"
                if touch.memory.is_image or (self._port.type.dims and touch.indices):
                    words = 1 if touch.memory.is_image else size_of(kind.element)
                    elements = ", ".join([f"{touch.start} / {words}u"] * 2)
                touch.follow_with(f"kw_wrote({len(self._places)}u, {touch.inside}, {elements})")
                self._places.append(touch.place)
        self.frame("writer.glsl", arguments=2, barriers=barriers)

    def side(self, extent: Extent, question: tuple[int, ...]) -> SideBuffer:
        name = self._port.name
        shape, count = extent.forms[name].shape, prod(extent.spaces[name])
        pairs = list(zip(question, shape, strict=False))
        if len(question) > len(shape) or not all(-size <= at < size for at, size in pairs):
            raise NodeError(f"{name} has the shape {shape}, and no element {list(question)}.")
        first = sum(at % size * prod(shape[n + 1 :]) for n, (at, size) in enumerate(pairs))
        last, cell = first + prod(shape[len(pairs) :]) - 1, max(prod(shape) // max(count, 1), 1)
        return SideBuffer(len(self._places), [first // cell, max(last, 0) // cell])

    def answer(self, words: Array, extent: Extent, question: object) -> Access | None:
        if not words.any():
            return None
        site = len(words) - 1 - int(words[::-1].argmax())
        return Access.at(self._places[site], extent.thread(int(words[site]) - 1), is_write=True)
