"""Which work one launch can do with a row in hand.

A group starts from one reduction, whose lines are its rows. Every member makes a few values for
each row, or for each element of each row, and reads what other members make only at that same row
or element. So no row needs anything of another, and whatever only members read needs no memory.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..codegen.affine import Affine, loads_at, symbol
from ..ir.buffer import Buffer, Storage
from ..ir.reduction import Lines, Reduction
from ..ir.terms import Load, Term
from ..ir.uses import uses_and_cost
from .tasks import Task, as_sums

# The most values that are reduced side by side, or stored, for one element: a colour or a vector.
NARROW = 4


@dataclass(frozen=True)
class Place:
    """Where a member's values lie: `width` of them for each element, or for each row."""

    per_element: bool
    width: int


@dataclass(frozen=True)
class Rows:
    """Lines as rows. One with an `inner` above 1 has its elements that far apart."""

    lines: Lines

    @staticmethod
    def of(reduction: Reduction) -> "Rows":
        lines = reduction.lines
        return Rows(Lines(lines.outer, lines.length, 1) if lines.inner <= NARROW else lines)

    @staticmethod
    def of_table(task: Task) -> "Rows":
        """Those of a task's result."""
        assert task.value
        table = task.value[0]
        length = table.shape[-1] if table.ndim > 1 else 1
        return Rows(Lines(table.size // length, length, 1))

    @property
    def size(self) -> int:
        return self.lines.count * self.lines.length

    def position(self, place: Place, element: Affine | None = None) -> Affine:
        """The flat position of the first value of this row, or of an element of it."""
        lines = self.lines
        along = symbol("outer" if lines.inner > 1 else "row", lines.outer)
        if place.per_element:
            along = along * lines.length + (element or symbol("element", lines.length))
        return (along * lines.inner + symbol("inner", lines.inner)) * place.width

    def place(self, size: int) -> Place | None:
        """The place of a buffer of this size, if it has one."""
        for per_element, count in ((True, self.size), (False, self.lines.count)):
            if size and size % count == 0:
                return Place(per_element, size // count)
        return None


@dataclass(frozen=True)
class Member:
    """A task, as the `reductions` along the rows that it takes or as its `value`.

    `reads` holds each load that it makes for one row or element, with its position where known.
    If it `is_copy`, the task also stays where it is, for its other readers.
    """

    task: Task
    place: Place
    buffers: tuple[Buffer, ...]
    reductions: tuple[Reduction, ...]
    value: Term | None
    reads: tuple[tuple[Load, Affine | None], ...]
    cost: int
    is_copy: bool = False


def as_member(task: Task, rows: Rows, widest: int) -> Member | None:
    """The task as work on these rows, if it has their sizes."""
    if (reduction := task.reduction) and Rows.of(reduction) == rows:
        if reduction.operation.name == "custom":
            return None
        place = Place(False, reduction.lines.inner // rows.lines.inner)
        sums = as_sums(reduction) if reduction.operation.name == "spread" else (reduction,)
        reads, cost = _work(reduction.value, rows, Place(True, place.width))
        return Member(task, place, reduction.results, sums, None, reads, cost + 2 * len(sums))
    if task.value and (found := rows.place(task.value[0].size)) and found.width <= widest:
        buffer, value = task.value
        return Member(task, found, (buffer,), (), value, *_work(value, rows, found))
    return None


def _work(
    value: Term, rows: Rows, place: Place
) -> tuple[tuple[tuple[Load, Affine | None], ...], int]:
    first = rows.position(place)
    reads = tuple(read for k in range(place.width) for read in loads_at(value, first + k))
    return reads, uses_and_cost(value)[1] * place.width * place.per_element


@dataclass
class Group:
    """Members in an order in which they can run."""

    rows: Rows
    members: list[Member] = field(default_factory=list)

    @property
    def tasks(self) -> set[Task]:
        """Those that it takes the place of."""
        return {member.task for member in self.members if not member.is_copy}

    @property
    def made(self) -> set[Storage]:
        return {buffer.storage for member in self.members for buffer in member.buffers}

    @property
    def cost(self) -> int:
        """Operations for each element."""
        return sum(member.cost for member in self.members)

    @property
    def loads(self) -> Iterator[tuple[Load, Affine | None]]:
        """What it reads from memory."""
        made = self.made
        return (read for m in self.members for read in m.reads if read[0].storage not in made)

    @property
    def streamed(self) -> int:
        """The most bytes that it loads of one buffer for each element and no other."""
        own = (load for load, at in self.loads if at is None or "element" in at.symbols)
        return max((load.storage.nbytes for load in own), default=0) // self.rows.size

    @property
    def levels(self) -> list[list[Reduction]]:
        """The reductions, each in the first sweep that has all that it reads."""
        depths: dict[Storage, int] = defaultdict(int)
        levels = defaultdict(list)

        def depth(value: Term) -> int:
            return max((depths[storage] for storage in uses_and_cost(value)[0]), default=0)

        for member in self.members:
            if member.value is not None:
                depths[member.buffers[0].storage] = depth(member.value)
            for reduction in member.reductions:
                levels[level := depth(reduction.value)].append(reduction)
                depths.update({result.storage: level + 1 for result in reduction.results})
        return [levels[level] for level in sorted(levels)]

    def has_at_hand(self, maker: Member, reader: Member) -> bool:
        """Whether all that one member reads of the other belongs to the same row or element."""
        own = self.rows.position(maker.place)
        dtypes = {buffer.storage: buffer.dtype for buffer in maker.buffers}
        return all(
            at is not None
            and at.parts == own.parts
            and 0 <= at.offset < maker.place.width
            and load.dtype == dtypes[load.storage]
            for load, at in reader.reads
            if load.storage in dtypes
        )
