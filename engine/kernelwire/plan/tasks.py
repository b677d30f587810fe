"""Ops by what they compute: a term, a reduction with all of its rounds, or something opaque.

A reduction along a short axis is also given a term, in which its additions are written out. It can
then be evaluated wherever its result is read, like any elementwise work.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from ..dtypes import FLOAT32, FLOAT64
from ..ir.buffer import Buffer, Storage, promised
from ..ir.dispatch import Geometry, covering, triple
from ..ir.ops import Launch, Op, Store
from ..ir.reduction import Combiner, Reduction, reductions_of
from ..ir.terms import Apply, Load, Term, apply, reshaped, strided, term
from ..ir.uses import uses_and_cost
from ..kernel.evaluate import ELEMENTWISE

# The longest axis whose reduction is written out.
SHORT = 32
# The shortest sum of values of either sign that is added by fours.
LEAST_BY_FOURS = 16


@dataclass(frozen=True, eq=False)
class Task:
    """Some ops that make `outputs`. Either `value` or `reduction`, or both, may say how."""

    ops: tuple[Op, ...]
    inputs: tuple[Storage, ...]
    outputs: tuple[Storage, ...]
    value: tuple[Buffer, Term] | None = None
    reduction: Reduction | None = None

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


def written_out(reduction: Reduction, by_fours: bool = False) -> tuple[Buffer, Term] | None:
    """The result of a short sum, minimum or maximum, and its term."""
    lines, operation, result = reduction.lines, reduction.operation, reduction.results[0]
    plain = operation.name in ("sum", "min", "max") and not operation.indexed
    if not plain or operation.skip_nan or result.dtype.kind == "c" or not 0 < lines.length <= SHORT:
        return None
    shape, steps = (lines.outer, lines.inner), (lines.length * lines.inner, 1)
    values = [strided(reduction.value, shape, steps, k * lines.inner) for k in range(lines.length)]
    if by_fours or adds_fours(reduction):
        values = [_in_pairs(values[k : k + 4]) for k in range(0, lines.length, 4)]
    if by_fours and len(values) == 1:
        return result, reshaped(values[0], result.shape)
    values = [term(value, operation.state(result.dtype)) for value in values]
    if operation.name == "sum":
        total = reduce(partial(apply, "add"), values, term(0, values[0].dtype))
    else:
        # Of equal operands, these operations give the second.
        total = reduce(lambda earlier, later: apply(operation.name, later, earlier), values)
    return result, reshaped(term(total, result.dtype), result.shape)


def _in_pairs(values: Sequence[Term]) -> Term:
    half = (len(values) + 1) // 2
    return values[0] if len(values) == 1 else _in_pairs(values[:half]) + _in_pairs(values[half:])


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


def with_distances(tasks: Sequence[Task], least_size: int) -> list[Task]:
    """The tasks, with each short sum of a broadcast's squares or sizes as a term in float32.

    Such values cannot cancel, so they are added by fours as those of a long sum are. On an H200 the
    nearest of 64 centres to 2^20 points then takes 0.058 ms, and 0.082 one by one in float64.
    """
    found = broadcasts(tasks)
    terms = {task.outputs[0]: task.value[1] for task in found if task.value}
    changed = list(tasks)
    for at, task in enumerate(tasks):
        if task not in found or not (total := task.reduction) or total.value.size < least_size:
            continue
        in_float32 = total.value.dtype == total.results[0].dtype == FLOAT32
        is_short_sum = total.operation.name == "sum" and total.lines.length < LEAST_BY_FOURS
        if in_float32 and is_short_sum and _is_never_negative(total.value, terms):
            task = replace(task, value=written_out(total, by_fours=True), reduction=None)
            changed[at] = replace(task, ops=(as_elementwise(task),))
    return changed


def _is_never_negative(value: Term, terms: Mapping[Storage, Term]) -> bool:
    if isinstance(value, Load) and value.storage in terms:
        value = terms[value.storage]
    if not isinstance(value, Apply) or value.dtype != FLOAT32:
        return False
    if value.op != "multiply":
        return value.op == "abs"
    a, b = value.operands
    return a is b or (isinstance(a, Load) and isinstance(b, Load) and a.storage is b.storage)
