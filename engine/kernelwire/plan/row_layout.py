"""How the threads of a row kernel share the rows."""

from dataclasses import dataclass
from math import log2

from ..dtypes import FLOAT64
from ..ir.dispatch import Geometry, ceil_div
from ..ir.limits import Limits, usable_subgroup
from ..ir.reduction import Lines
from .row_groups import Group, Rows

# The times below are of an H200, for about 2^26 float32 values.
# With a workgroup for each, so many rows fill a large card. Fewer will do if they are short.
MANY_ROWS, FEW_ROWS, SHORT_ROW = 128, 4, 2**15
# Longer rows leave the cache between sweeps, so there must be more: the softmax of 160 rows of 2^18
# takes 0.24 ms, and 0.21 in three launches.
LONG_ROW, MANY_LONG_ROWS = 2**17, 1024
# Threads that fill a large card.
BUSY = 2**17
# A thread takes a whole row whose elements lie apart, so there must be many, and not long.
MANY_COLUMNS, LONGEST_COLUMN = 2**15, 256
THREADS, MOST_THREADS = 256, 1024
# Without subgroups, each doubling of a team costs a barrier.
MOST_PORTABLE_THREADS = 256
# The values that a thread aims for, and the most that it keeps in registers. The softmax of 8192²
# takes 0.154 ms; with 8 values 0.193, and with 32 0.159. Several rows in turn gain nothing.
VALUES, MOST_HELD = 16, 40
# A deviation costs each thread so much for its row that it had better take more, if by fours:
# standardising 8192² takes 0.146 ms, 0.151 with 16 and 0.23 with 64. Short rows gain nothing.
DEVIATION_VALUES, LEAST_DEVIATION_ROW = 32, 256
# Its doubles leave fewer registers beside a loop: rows of 50,000 take 0.21 ms, and 0.24 with 40.
DEVIATION_HELD = 16
# Neighbouring threads take at least so many values in a row: a sector of the cache.
SECTOR = 8
# One thread takes a row of up to so many values that does not divide into fours, and stores it
# through shared memory. The softmax of 2^22 rows of 10 takes 0.104 ms, and 0.235 by teams.
MOST_STAGED = 31
# Values in each turn of a loop, whose loads all start before the first is needed.
BATCH, BROADCAST_BATCH = 16, 4
# Operations that are written out for one thread. Compile time grows faster than the length.
MAX_WRITTEN_OUT = 1200
# On llvmpipe a thread takes a row, within the loop budget. Summing 2^19 rows of 3 costs 4.4 ms of
# processor time, and 6.1 with 16 threads; 512 rows of 4,097 cost 2.0, and 1.4 as a plain reduction.
SOFTWARE_THREADS, SOFTWARE_LONGEST, SOFTWARE_LONGEST_ALONE = 64, 2**13, 256


@dataclass(frozen=True)
class Layout:
    """A `team` of threads takes each row, by turns, in units of `unit` elements.

    A thread's first units go through a loop of `turns` turns with `batch` units in each, and are
    loaded again for each sweep along the row. Its other units stay in registers.
    """

    threads: int
    team: int
    unit: int
    batch: int
    turns: int
    # The lanes of a subgroup through which a team combines its values, or 1.
    lanes: int
    # Whether the values of elements are stored through shared memory.
    staged: bool

    def geometry(self, group: Group) -> Geometry:
        count, per_thread = group.rows.lines.count, ceil_div(group.rows.lines.length, self.team)
        groups = ceil_div(count * self.team, self.threads)
        extent = min(count * self.team * per_thread, 2**31 - 1), 1, 1
        local, work = (self.threads, 1, 1), 1 + group.cost // 8
        return Geometry("auto", local, (groups, 1, 1), extent, per_thread, main=True, work=work)


def is_best_alone(lines: Lines, limits: Limits) -> bool:
    """Whether this kernel suits a reduction along these lines that has nothing to fuse with."""
    is_long = limits.software and lines.length > SOFTWARE_LONGEST_ALONE
    return lines.inner == 1 and lines.count >= MANY_ROWS and not is_long


def suits(rows: Rows, limits: Limits) -> bool:
    """Whether the device is kept busy if no row is shared between workgroups."""
    count, length = rows.lines.count, rows.lines.length
    if rows.lines.inner > 1:
        return count >= MANY_COLUMNS and length <= LONGEST_COLUMN
    if limits.software or limits.loop_budget:
        return count >= MANY_ROWS and length <= SOFTWARE_LONGEST
    if length > LONG_ROW:
        return count >= MANY_LONG_ROWS
    return count >= MANY_ROWS or (count >= FEW_ROWS and length <= SHORT_ROW)


def layout(group: Group, stored: int, limits: Limits) -> Layout:
    """The layout for a group that stores so many values for each element."""
    lines = group.rows.lines
    unit = 4 if lines.inner == 1 and lines.length % 4 == 0 else 1
    units = lines.length // unit
    width = max((m.place.width for m in group.members if m.reductions), default=1)
    # A deviation is the one task that takes two reductions.
    has_deviation = any(len(member.reductions) > 1 for member in group.members)
    takes_more = has_deviation and unit == 4 and lines.length >= LEAST_DEVIATION_ROW
    values = DEVIATION_VALUES if takes_more else VALUES
    from_memory = bool(group.streamed) or stored > 0
    lanes = usable_subgroup(limits)
    team, is_shared = 1, lines.inner == 1 and not limits.software
    staged = is_shared and 1 < stored * lines.length <= MOST_STAGED and lines.length % 4 != 0
    if is_shared and not staged:
        team = max(_power_of_two(BUSY / lines.count), 1)
        if from_memory:
            least = SECTOR // unit if lines.length > SECTOR else 1
            team = max(team, least, _power_of_two(lines.length * width / values))
        most = min(lanes**2, MOST_THREADS) if lanes else 0
        team = min(team, 1 << (units - 1).bit_length(), max(most, MOST_PORTABLE_THREADS))
    affordable = max(MAX_WRITTEN_OUT // (group.cost * unit), 1)
    if limits.emulate_64_bits and _has_doubles(group):
        # Written out for 16 values, standardising took Intel's compiler 6 s.
        affordable = 1
    streams = from_memory and not limits.software
    batch = min(ceil_div(BATCH if from_memory else BROADCAST_BATCH, unit * width), affordable)
    is_long = ceil_div(units, team) * unit * width > MOST_HELD
    most_held = DEVIATION_HELD if has_deviation and is_long else MOST_HELD
    held = min(most_held // (unit * width), affordable) if streams else batch
    looped = max(ceil_div(units, team) - max(held, 1), 0)
    turns = min(ceil_div(looped, batch), units // team // batch)
    if not streams and looped:
        turns = units // team // batch
    threads = SOFTWARE_THREADS if limits.software else max(team, THREADS)
    lanes = lanes if group.levels and 1 < team <= lanes**2 else 1
    return Layout(threads, team, unit, batch, turns, lanes, staged)


def _has_doubles(group: Group) -> bool:
    reductions = (one for member in group.members for one in member.reductions)
    return any(one.operation.state(one.results[0].dtype) == FLOAT64 for one in reductions)


def _power_of_two(value: float) -> int:
    """The nearest one, and at least 1."""
    return 1 << max(round(log2(value)), 0)
