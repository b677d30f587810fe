"""How the threads of a launch share lines of any shape.

Neighbouring threads should read neighbouring memory, and there should be enough of them to fill
the card. So a team lies `across` the lines that are neighbours in memory, and has as many threads
`along` each as those two aims need. Lines that are too long for one team are cut into tiles.
"""

from dataclasses import dataclass, replace

from ..ir.dispatch import Geometry, ceil_div
from ..ir.reduction import Lines
from ..kernel.coverage import cover
from ..kernel.trace import limits
from .lines import power_of_two

# For one line. On an H100 at 2^26, half the threads or twice the items are within 1%.
THREADS, ITEMS = 1024, 128
# For several rows. Those of 8192² take 0.098 ms.
ROW_THREADS = 256
# For columns: the most threads in a team, and the most that lie across. On an H200, those of 4096²
# take 0.026 ms and those of 8192² 0.070; with 1024 threads and 32 across, 0.027 and 0.080.
COLUMN_THREADS, ACROSS = 512, 64
# Threads that fill a large card, and the fewest and most elements that one of them takes.
BUSY, SHORTEST_RUN, LONGEST_RUN = 2**18, 8, 256
# Threads whose loads a card serves together.
WARP = 32
# On llvmpipe, a sum of 2^22 costs 1.9 ms of processor time; with runs of 256, 3.1.
SOFTWARE_THREADS, SOFTWARE_RUN = 8, 2048


@dataclass(frozen=True)
class Teams:
    """A launch whose workgroups are whole teams of `across` × `along` threads."""

    geometry: Geometry
    across: int = 1
    along: int = 1

    @property
    def tile(self) -> int:
        """The most elements of a line that one team takes."""
        return self.along * self.geometry.items

    def uniforms(self, lines: Lines) -> dict[str, int]:
        blocks = ceil_div(lines.inner, self.across)
        teams = lines.outer * lines.tiles(self.tile) * blocks
        return {**lines.uniforms(self.tile), "blocks": blocks, "teams": teams}


def teams_for(lines: Lines) -> Teams:
    """The teams that suit these lines on this device."""
    if limits().software or not lines.count * lines.length:
        return Teams(runs(lines))
    across, along, run = _for_rows(lines) if lines.inner == 1 else _for_columns(lines)
    # Small teams share a workgroup, but not with the other tiles of their lines.
    tiles, team = lines.tiles(along * run), across * along
    threads = team * (max(ROW_THREADS // team, 1) if tiles == 1 and lines.count > across else 1)
    geometry = cover(lines.outer * tiles * ceil_div(lines.inner, across) * team, threads)
    extent = (lines.count * lines.length, 1, 1)
    return Teams(replace(geometry, per_thread=run, extent=extent), across, along)


def _for_rows(lines: Lines) -> tuple[int, int, int]:
    if lines.count == 1:
        # A short line is all latency, so each thread waits for one load.
        along = power_of_two(lines.length, WARP, THREADS)
    else:
        enough = max(WARP, BUSY // lines.count, lines.length // 32)
        along = power_of_two(min(ceil_div(lines.length, SHORTEST_RUN), enough), 1, ROW_THREADS)
    run = ceil_div(lines.length, along)
    if run > 32:
        # Long lines are shared out until the card is busy.
        run = min(run, max(16, lines.count * lines.length // BUSY))
    return 1, along, power_of_two(run, 4, ITEMS)


def _for_columns(lines: Lines) -> tuple[int, int, int]:
    across = ceil_div(lines.inner, ceil_div(lines.inner, ACROSS))
    run = min(lines.count * lines.length // BUSY, lines.length * across // WARP)
    run = power_of_two(run, SHORTEST_RUN, LONGEST_RUN)
    most = 1 << (COLUMN_THREADS // across).bit_length() - 1
    along = power_of_two(ceil_div(lines.length, run), 1, most)
    return across if along > 1 else 1, along, run


def runs(lines: Lines) -> Geometry:
    """A launch in which each thread takes a run of one line by itself."""
    size = lines.count * lines.length
    if limits().software:
        threads, run = SOFTWARE_THREADS, 64 if size <= 2**17 else SOFTWARE_RUN
        # Threads that go down columns share cache lines, but only for as long as those are kept.
        run = min(run, 64) if lines.inner > 1 else run
    else:
        threads, run = 256, power_of_two(size // BUSY, 16, LONGEST_RUN if lines.inner > 1 else 16)
    geometry = cover(lines.count * lines.tiles(run), threads)
    # Runs may be far longer than the lines, and the extent is an int32.
    extent = min(lines.count * lines.tiles(run) * run, 2**31 - 1)
    return replace(geometry, per_thread=run, extent=(extent, 1, 1))
