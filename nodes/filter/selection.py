"""Networks of minima and maxima that pick the value of one rank from any footprint.

A thread makes a run of outputs, whose windows overlap. The values that all of them share are
sorted once, a batch at a time, and those that can no longer have the rank are dropped. The run is
then halved, each half merges in the values that its own windows share, and so on down to single
windows. Steps that no output needs are left out, so the least or the greatest value costs one step
for each value.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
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
        builder = _Builder()
        windows = [{(*tap[:-1], tap[-1] + k) for tap in self.taps} for k in range(run)]
        results, sums = zip(*builder.select(windows, [], self.rank, []), strict=True)
        magnitudes = list(sums) if with_magnitudes else []
        return Network(builder.needed([*results, *magnitudes]), list(results), magnitudes)


class _Builder:
    def __init__(self) -> None:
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
        taps, left = sorted(shared), len(windows[0])
        for start in range(0, len(taps), BATCH):
            values = [self.step("load", *tap) for tap in taps[start : start + BATCH]]
            total = [reduce(lambda a, b: self.step("add", a, b), total + values)]
            left -= len(values)
            too_small = max(rank - left, 0)
            candidates = self.merged(candidates, self.sorted(values))[too_small : rank + 1]
            rank -= too_small
        windows = [window - shared for window in windows]
        if len(windows) == 1:
            return [(candidates[0], total[0])]
        halves = windows[: len(windows) // 2], windows[len(windows) // 2 :]
        return [found for half in halves for found in self.select(half, candidates, rank, total)]

    def sorted(self, values: list[int]) -> list[int]:
        if len(values) < 2:
            return values
        half = len(values) // 2
        return self.merged(self.sorted(values[:half]), self.sorted(values[half:]))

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
