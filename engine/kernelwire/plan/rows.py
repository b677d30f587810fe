"""Row fusion: reductions along the same rows, with the work before and after them, in one launch.

Softmax is the pattern: a maximum, an exponential, a sum and a division, for which each row is read
once and stays in registers. A distance from every point to every centre, summed over coordinates
and then searched for the least, is the same pattern with a short reduction as part of the term.

Each reduction in turn gathers a group (`row_groups.py`), first from the tasks after it and then
from those that make its inputs. The group becomes one launch (`row_kernel.py`), which runs after
the tasks that it reads from and before those that read from it.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from ..codegen.generator import LITERAL_SIZE
from ..errors import naming
from ..ir.buffer import Storage
from ..ir.limits import Limits
from ..ir.ops import Op
from ..ir.reduction import reductions_of
from ..ir.uses import loop_iterations
from .row_groups import NARROW, Group, Member, Rows, as_member
from .row_kernel import row_launch
from .row_layout import is_best_alone, layout, suits
from .tasks import SHORT, Task, as_elementwise, as_tasks, broadcasts, opaque, with_tables

# The kernel has its sizes written in, so small arrays keep the programs that serve any shape.
LEAST_SIZE = LITERAL_SIZE
# Tasks on either side of a reduction that may join it.
REACH = 64
# Operations for each element of a row, and reductions, in one launch.
MAX_COST, MAX_REDUCTIONS = 640, 12


def fuse_rows(
    ops: Sequence[Op], keep: Collection[Storage], limits: Limits, across: bool
) -> list[Op]:
    """The ops after row fusion: within each node, and with `across` between nodes too."""
    if not any(found.value.size >= LEAST_SIZE for op in ops for found in reductions_of(op)):
        return list(ops)
    fusion = _RowFusion(with_tables(as_tasks(ops), LEAST_SIZE), keep, limits, across)
    seeds = [(task, Rows.of(task.reduction)) for task in fusion.tasks if task.reduction]
    seeds = [(task, rows) for task, rows in seeds if rows.lines.length > 1]
    # Those with the fewest rows go first, since they take in the short reductions that feed them.
    seeds.sort(key=lambda pair: pair[1].lines.count)
    # Distances that no reduction has taken in are stored by rows.
    seeds += [(task, Rows.of_table(task)) for task in fusion.tasks if task.is_table]
    for seed, rows in seeds:
        if seed in fusion.tasks and suits(rows, limits):
            fusion.start_from(seed, rows)
    return [op for task in fusion.tasks for op in task.ops]


class _RowFusion:
    def __init__(
        self, tasks: list[Task], keep: Collection[Storage], limits: Limits, across: bool
    ) -> None:
        self.tasks = tasks
        self._keep, self._limits, self._across = keep, limits, across
        self._readers: dict[Storage, set[Task]] = defaultdict(set)
        for task in tasks:
            for storage in task.inputs:
                self._readers[storage].add(task)

    def start_from(self, seed: Task, rows: Rows) -> None:
        """Put one launch in the place of this reduction and all that can join it, if that pays."""
        at = self.tasks.index(seed)
        for reach, widest in ((REACH, SHORT), (REACH, NARROW), (NARROW, NARROW), (0, NARROW)):
            start, end = max(at - reach, 0), at + 1 + reach
            group = Group(rows)
            later = self._take_readers(group, seed, self.tasks[at:end], widest)
            if not group.members:
                return
            earlier = [task for task in self.tasks[start:end] if task not in later]
            self._take_makers(group, seed, earlier, widest)
            stored = {s for member in group.members for s in self._stored(member, group)}
            if self._fits(group, stored):
                break
        else:
            return
        if self._is_a_term_of_its_reader(seed, group, stored):
            self._replace(slice(at, at + 1), {seed}, [], opaque(as_elementwise(seed)), [])
        elif _pays(group, stored, self._limits):
            with naming(seed.node):
                launch = opaque(row_launch(group, stored, seed.node, self._limits))
            self._replace(slice(start, end), group.tasks, earlier, launch, later)

    def _replace(
        self, span: slice, old: set[Task], earlier: list[Task], new: Task, later: list[Task]
    ) -> None:
        self.tasks[span] = [task for task in [*earlier, new, *later] if task not in old]
        for task in old:
            for storage in task.inputs:
                self._readers[storage].discard(task)
        for storage in new.inputs:
            self._readers[storage].add(new)

    def _member(self, task: Task, seed: Task, group: Group, widest: int) -> Member | None:
        if not self._across and task.node != seed.node:
            return None
        member = as_member(task, group.rows, widest)
        if member is None or group.cost + member.cost > MAX_COST:
            return None
        terms = [member.value] if member.value else [one.value for one in member.reductions]
        # A thread takes many elements, and could spend llvmpipe's loop budget on such work.
        return None if self._limits.loop_budget and loop_iterations(terms) else member

    def _take_readers(
        self, group: Group, seed: Task, tasks: Sequence[Task], widest: int
    ) -> list[Task]:
        """Add the seed, its siblings and their readers. Gives the tasks that must wait for them."""
        later: list[Task] = []
        waiting: set[Storage] = set()
        for task in tasks:
            follows = not group.made.isdisjoint(task.inputs)
            if waiting.isdisjoint(task.inputs):
                is_sibling = task is seed or (
                    task.reduction and Rows.of(task.reduction) == group.rows
                )
                member = self._member(task, seed, group, widest) if follows or is_sibling else None
                if member and all(group.has_at_hand(maker, member) for maker in group.members):
                    group.members.append(member)
                    continue
                if task is seed:
                    break
                if not follows:
                    continue
            later.append(task)
            waiting.update(task.outputs)
        for member in group.members[:0:-1]:
            if self._is_better_left(member, group):
                group.members.remove(member)
                later.append(member.task)
        return [task for task in tasks if task in later]

    def _is_better_left(self, member: Member, group: Group) -> bool:
        """Whether only other launches read its values, which they can work out for less."""
        if member.value is None:
            return False
        readers = self._readers[storage := member.buffers[0].storage]
        if any(other.task in readers for other in group.members):
            return False
        if member.place.width > NARROW:
            return True
        if not member.place.per_element or storage in self._keep or len(readers) != 1:
            return False
        (reader,) = readers
        return self._across and reader.reduction is not None

    def _take_makers(self, group: Group, seed: Task, earlier: Sequence[Task], widest: int) -> None:
        """Add the elementwise work that the group reads, unless an earlier task needs it too.

        A broadcast that others read as well is copied, since it is quicker to repeat than to store.
        """
        outside, repeatable = set(earlier) - group.tasks, broadcasts(earlier)
        for task in reversed(earlier):
            if task not in outside or not task.value:
                continue
            readers = self._readers[storage := task.value[0].storage]
            if not any(member.task in readers for member in group.members):
                continue
            member = self._member(task, seed, group, widest)
            if not member or not all(group.has_at_hand(member, one) for one in group.members):
                continue
            if task in repeatable and storage not in self._keep and not readers <= group.tasks:
                group.members.insert(0, replace(member, is_copy=True))
            elif readers.isdisjoint(outside) and (
                member.place.width <= NARROW or not self._stored(member, group)
            ):
                group.members.insert(0, member)
                outside.remove(task)

    def _stored(self, member: Member, group: Group) -> list[Storage]:
        """Those of its outputs that the group must write for something outside it."""
        storages = [] if member.is_copy else [buffer.storage for buffer in member.buffers]
        return [s for s in storages if s in self._keep or not self._readers[s] <= group.tasks]

    def _fits(self, group: Group, stored: set[Storage]) -> bool:
        blocks = len({(load.storage, load.dtype) for load, _ in group.loads}) + len(stored)
        reductions = sum(len(member.reductions) for member in group.members)
        if budget := self._limits.loop_budget:
            # Each level of reductions has a loop along the row, and so do the stores.
            turns = layout(group, 0, self._limits).turns * (len(group.levels) + 1)
            if turns > budget // 2:
                return False
        # Wide elements that come from memory would set neighbouring threads too far apart.
        return (
            blocks <= self._limits.storage_blocks
            and reductions <= MAX_REDUCTIONS
            and group.streamed <= 8 * NARROW
        )

    def _is_a_term_of_its_reader(self, seed: Task, group: Group, stored: set[Storage]) -> bool:
        """Whether it is a short reduction of a broadcast, that one reduction or one term reads."""
        readers = {reader for storage in stored for reader in self._readers[storage]}
        alone = sum(bool(member.reductions) for member in group.members) <= 1
        if not (self._across and seed.value and alone and len(readers) == 1 and not group.streamed):
            return False
        (reader,) = readers
        return stored.isdisjoint(self._keep) and bool(reader.reduction or reader.value)


def _pays(group: Group, stored: set[Storage], limits: Limits) -> bool:
    """Whether this kernel is the best for a lone reduction of this shape, or saves a pass."""
    found = [member.task.reduction for member in group.members if member.task.reduction]
    if found and max(reduction.value.size for reduction in found) < LEAST_SIZE:
        return False
    if len(group.levels) != 1 or not group.streamed:
        return True
    if any(is_best_alone(reduction.lines, limits) for reduction in found):
        return True
    of_elements = [member for member in group.members if member.place.per_element]
    return any(m.task.reduction or m.buffers[0].storage in stored for m in of_elements)
