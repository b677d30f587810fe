"""How a workgroup holds its tile of a Fourier transform: the stages, and the exchanges between.

The tile lives in registers. Shared memory only carries points from one stage's threads to the next
one's, and on a GPU does so by halves: the real parts, and then the imaginary. The less of it a
group takes, the more groups share a multiprocessor and hide each other's waits for memory. On an
H200, 2²⁴ points take 0.37 ms with whole points and 0.29 by halves. Quarters were slower again.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import prod

import numpy as np

from kernelwire.kernel import Array, ceil_div, limits

from .radices import LARGEST_RADIX, factors

BANKS = 32
# Smaller tiles let more groups share a multiprocessor.
USUAL_TILE = 2048
# Lines that lie side by side are best read 128 bytes at a time.
BEST_LINES = 16
MOST_THREADS = 512
LARGER_RADIX = 20
# In shorter lines, too few threads are neighbours to read and write memory well.
SHORT_LINE = 32


@dataclass(frozen=True)
class Stage:
    """`count` butterflies for each line, which join `radix` runs of `done` points.

    Neighbouring threads take the same butterfly of neighbouring lines if they go `across`.
    """

    radix: int
    done: int
    count: int
    across: bool


@dataclass(frozen=True)
class Exchange:
    """Where points lie in shared memory: a `gap` after each run, and lines `pitch` apart."""

    gap: int
    pitch: int
    size: int


@dataclass(frozen=True)
class Tile:
    """With `split`, real and imaginary parts are traded by turns. A radix of 1 only moves them."""

    radices: tuple[int, ...]
    lines: int
    threads: int
    reads_across: bool
    writes_across: bool
    split: bool

    @property
    def points(self) -> int:
        return prod(self.radices)

    @cached_property
    def stages(self) -> list[Stage]:
        return [
            Stage(
                radix,
                prod(self.radices[:number]),
                self.points // radix,
                self.writes_across if number else self.reads_across,
            )
            for number, radix in enumerate(self.radices)
        ]

    @cached_property
    def exchanges(self) -> list[Exchange]:
        return [self._exchange(before, after) for before, after in pairwise(self.stages)]

    def _exchange(self, before: Stage, after: Stage) -> Exchange:
        """The padding with which the fewest neighbouring threads meet in one bank."""
        banks = BANKS if self.split else BANKS // 2
        gap = np.arange(min(after.done // 8 + 1, banks) + 1)[:, None, None]
        pitch = self.points + self.points // after.done * gap + np.arange(banks)[:, None]

        def conflicts(stage: Stage, run: int) -> Array:
            task = np.arange(min(banks, stage.count * self.lines))
            line, at = divmod(task, self.lines)[::-1] if stage.across else divmod(task, stage.count)
            place = line * pitch + at // run * (after.done + gap) + at % run
            hits = place[..., None] % banks == np.arange(banks)
            return np.asarray(hits.sum(2).max(2))

        waits = conflicts(before, before.done) + conflicts(after, after.done)
        # Padding may add an eighth to the memory.
        waits[pitch[..., 0] > self.points + self.points // 8 + 1] = 2 * banks + 1
        best = np.unravel_index(waits.argmin(), waits.shape)
        return Exchange(int(best[0]), int(pitch[best][0]), int(pitch[best][0]) * self.lines)


def capacity() -> int:
    """The most points in a tile, with room for its padding."""
    return min(limits().shared_bytes // (10 if limits().software else 5), 8192)


def tile_for(points: int, source_step: int, target_step: int) -> Tile:
    """For lines whose points lie so far apart."""
    software, radices = limits().software, factors(points, LARGEST_RADIX)
    if not software:
        # A larger radix pays only where it saves a stage: 0.080 ms for 20 × 15, or 0.106 in three.
        radices = min(radices, factors(points, LARGER_RADIX), key=len)
    lines = max(USUAL_TILE // points, 1)
    if source_step > 1:
        while lines < min(BEST_LINES, source_step) and 2 * lines * points <= capacity():
            lines *= 2
        if source_step < BEST_LINES and source_step * points <= capacity():
            lines = max(USUAL_TILE // (source_step * points), 1) * source_step
        else:
            lines = 1 << lines.bit_length() - 1
    threads = _threads(radices, lines * points)
    if source_step == 1 and points <= SHORT_LINE and not software:
        radices = (1, *radices, 1)
    return Tile(radices, lines, threads, source_step > 1, target_step > 1, split=not software)


def _threads(radices: tuple[int, ...], size: int) -> int:
    """As many as leave few idle in any stage, with about 16 points for each."""
    # The shader is as long as a thread has points, and llvmpipe takes its time to compile it.
    usual = size / (radices[0] if limits().software else LARGEST_RADIX)

    def cost(threads: int) -> float:
        held = sum(ceil_div(size // radix, threads) * threads * radix for radix in radices)
        # Too few threads cost more than too many, since each then needs more registers.
        return held * float(max((threads / usual) ** 0.2, (usual / threads) ** 0.5))

    return min(range(32, MOST_THREADS + 1, 32), key=cost)
