"""Networks of minima and maxima that pick the value of one rank from any footprint.

A thread makes a run of outputs, whose windows overlap. The values that all of them share are
sorted once, a batch at a time, and those that can no longer have the rank are dropped. The run is
then halved, each half merges in the values that its own windows share, and so on down to single
windows. Steps that no output needs are left out, so the least or the greatest value costs one step
for each value.

In a box, each slice across the run belongs to several windows. Steps are made only once, so sorting
slice by slice shares that work too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeAlias

# A coordinate in the window on each axis. A run goes along the last.
Tap: TypeAlias = tuple[int, ...]

# Values that are sorted together. Registers hold one batch, and half a window at most.
BATCH = 64


class NetworkStep(NamedTuple):
    """`load` of a tap; or `min`, `max` or `add` (of magnitudes) of two earlier steps, by number."""

    op: str
    operands: tuple[int, ...]


class Network(NamedTuple):
    """The steps by number, and for each window those that give its result and its magnitudes."""

    steps: dict[int, NetworkStep]
    results: list[int]
    magnitudes: list[int]


@dataclass(frozen=True)
class Selection:
    """The value that has `rank` smaller ones among these taps."""

    taps: tuple[Tap, ...]
    rank: int

    def network(self, run: int, with_magnitudes: bool) -> Network:
        """For `run` windows. The sum of a window's magnitudes tells whether it holds a NaN."""
        networks = [self._network(_Builder(way), run, with_magnitudes) for way in (False, True)]
        return min(networks, key=lambda network: len(network.steps))

    def _network(self, builder: "_Builder", run: int, with_magnitudes: bool) -> Network:
        windows = [{(*tap[:-1], tap[-1] + k) for tap in self.taps} for k in range(run)]
        results, sums = zip(*builder.select(windows, [], self.rank, []), strict=True)
        magnitudes = list(sums) if with_magnitudes else []
        return Network(builder.needed([*results, *magnitudes]), list(results), magnitudes)


class _Builder:
    def __init__(self, by_slices: bool) -> None:
        self._by_slices = by_slices
        self._numbers: dict[NetworkStep, int] = {}

    def step(self, op: str, *operands: int) -> int:
        return self._numbers.setdefault(NetworkStep(op, operands), len(self._numbers))

    def select(
        self, windows: Sequence[set[Tap]], candidates: list[int], rank: int, total: list[int]
    ) -> list[tuple[int, int]]:
        """The result and the magnitudes of each window, of which only the taps left are given.

        `candidates` are sorted, `rank` counts from the first of them, and `total` has the sum of
        the magnitudes so far, if there are any.
        """
        shared = set.intersection(*windows)
        left = len(windows[0])
        for batch in self.batches(shared):
            slices = [[self.step("load", *tap) for tap in taps] for taps in batch]
            total = [self.summed(total + [self.summed(values) for values in slices])]
            left -= sum(map(len, slices))
            too_small = max(rank - left, 0)
            values = self.merged_all([self.merged_all([[v] for v in one]) for one in slices])
            candidates = self.merged(candidates, values)[too_small : rank + 1]
            rank -= too_small
        windows = [window - shared for window in windows]
        if len(windows) == 1:
            return [(candidates[0], total[0])]
        halves = windows[: len(windows) // 2], windows[len(windows) // 2 :]
        return [found for half in halves for found in self.select(half, candidates, rank, total)]

    def batches(self, taps: set[Tap]) -> list[list[list[Tap]]]:
        """The taps in batches, and those in slices that are sorted apart."""
        groups = [sorted(taps)]
        if self._by_slices:
            last = itemgetter(-1)
            groups = [list(group) for _, group in groupby(sorted(groups[0], key=last), last)]
        batches: list[list[list[Tap]]] = []
        for part in (g[at : at + BATCH] for g in groups for at in range(0, len(g), BATCH)):
            if not batches or sum(map(len, batches[-1])) + len(part) > BATCH:
                batches.append([])
            batches[-1].append(part)
        return batches

    def summed(self, values: list[int]) -> int:
        return reduce(lambda a, b: self.step("add", a, b), values)

    def merged_all(self, lists: list[list[int]]) -> list[int]:
        if len(lists) == 1:
            return lists[0]
        half = len(lists) // 2
        return self.merged(self.merged_all(lists[:half]), self.merged_all(lists[half:]))

    def merged(self, a: list[int], b: list[int]) -> list[int]:
        """Batcher's odd-even merge of two sorted lists of any lengths."""
        if not a or not b:
            return a + b
        if len(a) == len(b) == 1:
            return [self.step(op, *a, *b) for op in ("min", "max")]
        (first, *even), odd = self.merged(a[::2], b[::2]), self.merged(a[1::2], b[1::2])
        pairs = zip(odd, even, strict=False)
        middle = [self.step(op, *pair) for pair in pairs for op in ("min", "max")]
        return [first, *middle, *even[len(odd) :], *odd[len(even) :]]

    def needed(self, outputs: list[int]) -> dict[int, NetworkStep]:
        """The steps that these depend on, in their order."""
        live = set(outputs)
        for step, number in reversed(self._numbers.items()):
            if number in live and step.op != "load":
                live.update(step.operands)
        return {number: step for step, number in self._numbers.items() if number in live}
