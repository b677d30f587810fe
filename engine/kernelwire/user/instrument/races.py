"""Races, reads of shared memory that was never written, and barriers that some threads miss.

Each cell of memory has a shadow in the side buffer, which shaders/user/instrument/races.glsl keeps.
A cell is as many words as every access in the text takes together: a whole vec4, say, unless its
components are used apart. Only memory that the shader writes without atomics needs a shadow. Where
the shadows would pass `SHADOW_WORDS`, they cover the first and the last elements, or groups.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from math import gcd, prod

import numpy as np
from tree_sitter import Node

from ...dtypes import Array
from ...glsl.names import shown
from ...ir.findings import Access, Finding
from ..text.editing import Editing
from .accesses import AccessedMemory, Touch, touches
from .barriers import Barriers
from .base import Extent, Instrument, SideBuffer
from .words import words_of

SHADOW_WORDS = 2**25
# The words of one shadow, and of one record in the report.
SHADOW, RECORD = 6, 8
MOST_CELLS = 64
MOST_FINDINGS = 8
# The groups that an indirect launch is taken to have.
LIKELY_GROUPS = 4096
_VERBS = {"read": "reads", "write": "writes", "update": "updates"}
# Why a launch was checked in part, by the report's first words.
_PARTS = (
    "the first and the last elements of its buffers and images",
    "the shared memory of its first and last groups",
    "its first threads, and each group's first barriers",
)


@dataclass(frozen=True)
class _Shadowed:
    memory: AccessedMemory
    grain: int
    words: int


class Races(Instrument):
    """`ignore` is the node's parameter. The report is a second buffer, which adds up in a loop."""

    blocks = 2

    def __init__(self, code: Editing, ignore: Collection[str]) -> None:
        super().__init__(code)
        self._ignore, self._barriers = ignore, Barriers(code)
        # A write that is not followed would make its readers look wrong.
        self._sees_all_writes = not (code.refused or code.functions.unreadable)
        by_memory: dict[AccessedMemory, list[Touch]] = defaultdict(list)
        for touch in (found := list(touches(code, self._skip))):
            by_memory[touch.memory].append(touch)
        self._shadowed: list[_Shadowed] = []
        for memory, own in by_memory.items():
            if self._needs_shadow(memory, own):
                self._shadow(memory, own)
        self._sites: list[tuple[Touch, _Shadowed]] = []
        shadows = {own.memory: own for own in self._shadowed}
        for touch in found:
            if shadowed := shadows.get(touch.memory):
                touch.follow_with(", ".join(self._calls(touch, shadowed)))
                self._sites.append((touch, shadowed))
        self._site_bits = max(len(self._sites) - 1, 1).bit_length()
        self.frame(
            "races.glsl",
            arguments=3 * len(self._shadowed),
            barriers=self._barriers,
            sites=len(self._sites),
            site_bits=self._site_bits,
        )

    def _skip(self, node: Node, what: str) -> None:
        self._sees_all_writes = False
        if "races" not in self._ignore:
            self.unchecked.append(f"{self.code.syntax.place(node)}: unchecked: {what}.")

    def _needs_shadow(self, memory: AccessedMemory, own: list[Touch]) -> bool:
        is_users = not all(self.code.syntax.place(touch.function).in_library for touch in own)
        if not (is_users and self._barriers.are_known):
            return False
        if memory.port:
            is_written = any(touch.mode in ("write", "update") for touch in own)
            return is_written and "races" not in self._ignore
        return not {"races", "unwritten"} <= set(self._ignore)

    def _shadow(self, memory: AccessedMemory, own: list[Touch]) -> None:
        grain = gcd(*(step for touch in own for step in touch.steps))
        if any(len(touch.offsets) > MOST_CELLS * grain for touch in own):
            largest = max(own, key=lambda touch: len(touch.offsets))
            what = f"threads' conflicts over {shown(memory.name)}, of which this takes too much"
            self.unchecked.append(f"{largest.place}: unchecked: {what}.")
            return
        # With barriers, a buffer has one shadow across groups and one within the group.
        words = SHADOW * (2 if memory.port and self._barriers.places else 1)
        self._shadowed.append(_Shadowed(memory, grain, words))

    def _calls(self, touch: Touch, shadowed: _Shadowed) -> list[str]:
        """One call for each cell that an access touches."""
        grain = shadowed.grain
        function = "kw_touch_buffer" if touch.memory.port else "kw_touch_shared"
        cells, calls = [offset // grain for offset in touch.offsets[::grain]], []
        values = words_of(touch.type, touch.value) if touch.value else []
        if touch.memory.port and (texels := touch.memory.port.resource.texels):
            values = values[: texels.channels]
        for number, cell in enumerate(cells):
            # Threads that write what cannot be seen are taken to differ.
            size = len(values) // len(cells)
            value, *rest = values[number * size : (number + 1) * size] or ["kw_thread"]
            for word in rest:
                value = f"kw_hash({value}, {word})"
            calls.append(
                f"{function}({len(self._sites)}u, KW_{touch.mode.upper()}, "
                f"{3 * self._shadowed.index(shadowed)}, {touch.inside}, "
                f"{touch.start} / {grain}u + {cell}u, {'0u' if touch.mode == 'read' else value})"
            )
        return calls

    @property
    def report_words(self) -> int:
        """A record for each site's first race, for its first early read, and for each barrier."""
        return RECORD * (1 + 2 * len(self._sites) + len(self._barriers.places))

    def side(self, extent: Extent, question: int) -> SideBuffer:
        """The question is the most words that a buffer may have."""
        groups = prod(extent.groups) if extent.groups else LIKELY_GROUPS
        wants = []
        for own in self._shadowed:
            cells = prod(own.memory.shape(extent)) * own.memory.element_words // own.grain
            wants.append((cells, own.words) if own.memory.port else (groups, cells * own.words))
        # The small ones are followed whole, and the others share what is left.
        room, kept = min(SHADOW_WORDS, question), dict[int, int]()
        for number in sorted(range(len(wants)), key=lambda number: prod(wants[number])):
            count, words = wants[number]
            kept[number] = min(count, room // (len(wants) - len(kept)) // words)
            room -= kept[number] * words
        start, arguments = 0, []
        for number, (count, words) in enumerate(wants):
            is_buffer = self._shadowed[number].memory.port
            arguments += [start, kept[number], count if is_buffer else words]
            start += kept[number] * words
        return SideBuffer(start, arguments)

    def findings(self, report: Array, extent: Extent) -> list[Finding]:
        count = len(self._sites)
        records = list(enumerate(report.reshape(-1, RECORD)[1:].tolist()))
        failed = [(number, record) for number, record in records if record[0]]
        # Once a barrier is missed, it orders nothing, and what follows from that is no news.
        found = [self._missed(n - 2 * count, own, extent) for n, own in failed if n >= 2 * count]
        if not found:
            races = [self._race(n, own, extent) for n, own in failed if n < count]
            early = [self._early(n - count, own, extent) for n, own in failed if n >= count]
            # The loser of a race reads what is not written yet.
            raced = {race.variable for race in races}
            found = [] if "races" in self._ignore else races
            if self._sees_all_writes and "unwritten" not in self._ignore:
                found += [own for own in early if own.variable not in raced]
        distinct: dict[object, Finding] = {}
        for own in found:
            lines = frozenset((access.file, access.line) for access in own.accesses)
            distinct.setdefault((own.kind, own.variable, lines), own)
        return list(distinct.values())[:MOST_FINDINGS]

    def warnings(self, report: Array, extent: Extent) -> list[str]:
        said = [finding.warning() for finding in self.findings(report, extent)]
        if parts := [part for part, flag in zip(_PARTS, report, strict=False) if flag]:
            said.append(
                "the launch is too large to follow whole, so threads' conflicts are checked in "
                f"part: in {', and in '.join(parts)}. A smaller input is checked whole."
            )
        return said

    def _element(self, site: int, cell: int, extent: Extent) -> tuple[str, tuple[int, ...], str]:
        """The variable and the index of a cell, and both as the shader would write them."""
        _, own = self._sites[site]
        memory, name = own.memory, shown(own.memory.name)
        element = cell * own.grain // memory.element_words
        index = tuple(map(int, np.unravel_index(element, memory.shape(extent))))
        if memory.is_image:
            return name, index, f"texel ({', '.join(map(str, index[::-1]))}) of {name}"
        return name, index, name + "".join(f"[{at}]" for at in index)

    def _race(self, site: int, record: list[int], extent: Extent) -> Finding:
        _, mine, width, height, barriers, cell, other, other_site = record
        name, index, element = self._element(site, cell, extent)
        size = prod(extent.local)
        is_within = mine // size == other // size
        sides = [(self._sites[site][0], mine), (self._sites[other_site][0], other)]
        # The write comes first, whichever thread happened to see the other.
        sides.sort(key=lambda side: (side[0].mode not in ("write", "update"), side[1]))
        first, second = (
            Access.at(
                touch.place,
                extent.thread(thread, (width, height, 1)),
                touch.is_write,
                barriers if is_within else None,
            )
            for touch, thread in sides
        )
        (one, _), (two, _) = sides
        does = f"{_VERBS[two.mode]} it" if two.mode in _VERBS else "changes it atomically"
        if one.mode == two.mode == "write":
            does = "writes another value"
        why = "with no barrier between them" if is_within else "from another workgroup"
        reason = (
            f"race on {element}: thread {first.thread} {_VERBS[one.mode]} it here, and thread "
            f"{second.thread} {does} {'at' if two.place.file else 'on'} {two.place}, {why}."
        )
        return Finding("race", one.place, reason, (first, second), name, index)

    def _early(self, site: int, record: list[int], extent: Extent) -> Finding:
        _, mine, width, height, barriers, cell, _, _ = record
        name, index, element = self._element(site, cell, extent)
        touch, thread = self._sites[site][0], extent.thread(mine, (width, height, 1))
        reason = f"thread {thread} reads {element}, which is shared memory that was never written."
        access = Access.at(touch.place, thread, touch.is_write, barriers)
        return Finding("uninitialized", touch.place, reason, (access,), name, index)

    def _missed(self, number: int, record: list[int], extent: Extent) -> Finding:
        _, mine, width, height, barriers, _, other, row = record
        place, choice = self._barriers.places[number], self.code.syntax.source.place(row)
        came, absent = (extent.thread(own, (width, height, 1)) for own in (mine, other))
        reason = (
            f"only some threads of a group reach this barrier, which can hang a GPU: thread {came} "
            f"does, and thread {absent} goes another way {'at' if choice.file else 'on'} {choice}."
        )
        accesses = (
            Access.at(place, came, False, barriers),
            Access.at(choice, absent, False, barriers),
        )
        return Finding("barrier", place, reason, accesses)
