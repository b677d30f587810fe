"""Ops by what they compute: a term, a reduction with all of its rounds, or something opaque.

A reduction along a short axis is also given a term, in which its additions are written out. It can
then be evaluated wherever its result is read, like any elementwise work.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from ..dtypes import FLOAT32, FLOAT64
from ..ir.buffer import Buffer, Storage, promised
from ..ir.dispatch import Geometry, covering, triple
from ..ir.ops import Launch, Op, Store
from ..ir.reduction import Combiner, Reduction, reductions_of
from ..ir.terms import Term, apply, reshaped, strided, term
from ..ir.uses import uses_and_cost
from ..kernel.evaluate import ELEMENTWISE

# The longest axis whose reduction is written out.
SHORT = 32
# On an H200, distances in 3 dimensions are stored in under half the time by rows of their table.
# In 8 they gain nothing.
FEW_COORDINATES = 4
# The shortest sum that is added by fours.
LEAST_BY_FOURS = 16


@dataclass(frozen=True, eq=False)
class Task:
    """Some ops that make `outputs`. Either `value` or `reduction`, or both, may say how."""

    ops: tuple[Op, ...]
    inputs: tuple[Storage, ...]
    outputs: tuple[Storage, ...]
    value: tuple[Buffer, Term] | None = None
    reduction: Reduction | None = None
    # Whether its term gives a value for each pair of a broadcast, such as their distance.
    is_table: bool = False

    @property
    def node(self) -> str:
        return self.ops[-1].node


def opaque(op: Op) -> Task:
    return Task((op,), tuple(op.inputs), tuple(op.outputs))


def as_tasks(ops: Sequence[Op]) -> list[Task]:
    """The ops as tasks, in an order in which they can run."""
    tasks: dict[Task, None] = {}
    maker: dict[Storage, Task] = {}
    for op in ops:
        task = opaque(op)
        if len(reductions := reductions_of(op)) == 1:
            (one,) = reductions
            inputs = tuple(uses_and_cost(one.value)[0])
            rounds = [op]
            while made := [maker[s] for s in rounds[0].inputs if s in maker and s not in inputs]:
                # All that a round reads beside the term comes from the round before.
                del tasks[earlier := made[0]]
                rounds[:0] = earlier.ops
            task = Task(tuple(rounds), inputs, task.outputs, written_out(one), one)
        elif isinstance(op, Launch) and op.elementwise and not op.pinned:
            task = replace(task, value=op.elementwise.results[0])
        tasks[task] = None
        maker.update(dict.fromkeys(task.outputs, task))
    return list(tasks)


def adds_fours(reduction: Reduction) -> bool:
    """Whether it is a sum that adds each four values in float32, and only those sums in float64."""
    lines, is_sum = reduction.lines, reduction.operation.name == "sum"
    fits = lines.inner == 1 and lines.length % 4 == 0 and lines.length >= LEAST_BY_FOURS
    return fits and is_sum and reduction.value.dtype == FLOAT32


def written_out(reduction: Reduction) -> tuple[Buffer, Term] | None:
    """The result of a short sum, minimum or maximum, and its term."""
    lines, operation, result = reduction.lines, reduction.operation, reduction.results[0]
    plain = operation.name in ("sum", "min", "max") and not operation.indexed
    if not plain or operation.skip_nan or result.dtype.kind == "c" or not 0 < lines.length <= SHORT:
        return None
    shape, steps = (lines.outer, lines.inner), (lines.length * lines.inner, 1)
    values = [strided(reduction.value, shape, steps, k * lines.inner) for k in range(lines.length)]
    if adds_fours(reduction):
        fours = (values[k : k + 4] for k in range(0, lines.length, 4))
        values = [(a + b) + (c + d) for a, b, c, d in fours]
    # One addition rounds the same in float32 as by way of float64.
    is_pair = lines.length == 2 and reduction.value.dtype == result.dtype
    state = result.dtype if is_pair else operation.state(result.dtype)
    values = [term(value, state) for value in values]
    if operation.name == "sum":
        total = reduce(partial(apply, "add"), values, term(0, values[0].dtype))
    else:
        # Of equal operands, these operations give the second.
        total = reduce(lambda earlier, later: apply(operation.name, later, earlier), values)
    return result, reshaped(term(total, result.dtype), result.shape)


def as_sums(spread: Reduction) -> tuple[Reduction, Reduction]:
    """A sum of squared differences from the mean, as the two sums that it takes."""
    lines, value = spread.lines, spread.value
    total = promised(spread.results[0].form)
    shape = lines.outer, lines.length, lines.inner
    mean = strided(term(total) / lines.length, shape, (lines.inner, 0, 1))
    difference = reshaped(term(value, FLOAT64), shape) - mean
    first = replace(spread, operation=Combiner("sum"), results=(total,))
    return first, replace(spread, operation=Combiner("sum"), value=difference * difference)


def as_elementwise(task: Task) -> Launch:
    """The elementwise launch of a task's term."""
    assert task.value
    extent, local = triple(task.value[0].size), (256, 1, 1)
    geometry = Geometry("auto", local, covering(extent, local), extent, main=True)
    launch = Launch(task.node, ELEMENTWISE, geometry)
    launch.stores["results"] = Store(task.value[0].size, None, (task.value,))
    launch.uses, launch.cost = uses_and_cost(task.value[1])
    return launch


def broadcasts(tasks: Sequence[Task]) -> set[Task]:
    """The terms that are made, in one step or several, from far less memory than they fill."""
    found: set[Task] = set()
    made: set[Storage] = set()
    for task in tasks:
        read = sum(storage.nbytes for storage in task.inputs if storage not in made)
        if task.value and 2 * read <= task.value[0].nbytes:
            found.add(task)
            made.update(task.outputs)
    return found


def with_tables(tasks: Sequence[Task], least_size: int) -> list[Task]:
    """The tasks, with each sum over a broadcast's few coordinates as a term and nothing else."""
    found, changed = broadcasts(tasks), list(tasks)
    for at, task in enumerate(tasks):
        if task not in found or not (total := task.reduction) or total.value.size < least_size:
            continue
        if total.operation.name == "sum" and total.lines.length <= FEW_COORDINATES:
            changed[at] = replace(task, ops=(as_elementwise(task),), reduction=None, is_table=True)
    return changed
