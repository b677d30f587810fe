"""Joining the reductions that read the same data along the same lines, so that it is read once.

A reduction's depth is the most reductions on any path to it. Those of one depth cannot depend on
each other, and joining any of them leaves the ops an order to run in.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field

import networkx as nx

from ..dtypes import GLSL_QUADS
from ..ir.buffer import Storage
from ..ir.limits import Limits
from ..ir.ops import Launch, Op
from ..ir.reduction import LastRound, Reduction, reductions_of
from ..ir.uses import StorageUse, loop_iterations, uses_and_cost
from .fuse import MAX_COST
from .prune import prune

# Each takes registers for its state and its loads.
MOST_JOINED = 6
# The elementwise launches to look back through for data that two reductions share.
LOOK_BACK = 4


@dataclass
class _Family:
    """Reductions that can be joined, the ops that end them, their data, and what they bind."""

    ends: list[Launch] = field(default_factory=list)
    reductions: list[Reduction] = field(default_factory=list)
    data: set[Storage] = field(default_factory=set)
    storages: set[Storage] = field(default_factory=set)
    cost: int = 0


def join_siblings(
    ops: Sequence[Op], keep: Collection[Storage], limits: Limits, across: bool
) -> Sequence[Op]:
    """The ops with sibling reductions joined: within each node, and with `across` between nodes."""
    if sum(len(reductions_of(op)) for op in ops) < 2:
        return ops
    replaced: dict[Op, list[Op]] = {}
    for family in _families(ops, limits, across):
        if len(family.ends) > 1:
            replaced |= {end: [] for end in family.ends}
            replaced[family.ends[0]] = _launches(family, limits)
    if not replaced:
        return ops
    return prune(_ordered([new for op in ops for new in replaced.get(op, [op])]), keep)


def _families(ops: Sequence[Op], limits: Limits, across: bool) -> list[_Family]:
    depths: dict[Storage, int] = {}
    elementwise: dict[Storage, Launch] = {}
    families: dict[Hashable, list[_Family]] = defaultdict(list)
    for op in ops:
        depth = max((depths.get(storage, 0) for storage in op.inputs), default=0)
        depths.update(dict.fromkeys(op.outputs, depth + bool(reductions_of(op))))
        if not isinstance(op, Launch):
            continue
        if op.elementwise:
            elementwise.update(dict.fromkeys(op.outputs, op))
        if len(reductions_of(op)) != 1:
            continue
        (one,) = reductions_of(op)
        if one.operation.name == "custom" or loop_iterations([one.value]):
            continue
        uses, cost = uses_and_cost(one.value)
        data = _data(uses, one.value.size, elementwise)
        storages = {*uses, *op.outputs}
        kin = families[depth, one.lines, one.value.dtype in GLSL_QUADS, across or one.node]
        for family in kin[-MOST_JOINED:]:
            # Each storage may be seen both by ones and by fours, and the rounds need one more.
            fits = len(family.storages | storages) < limits.storage_blocks // 2
            fits &= len(family.ends) < MOST_JOINED and family.cost + cost <= MAX_COST
            if fits and not data.isdisjoint(family.data):
                break
        else:
            kin.append(family := _Family())
        family.ends.append(op)
        family.reductions.append(one)
        family.data |= data
        family.storages |= storages
        family.cost += cost
    return [family for kin in families.values() for family in kin]


def _data(read: Collection[Storage], size: int, elementwise: dict[Storage, Launch]) -> set[Storage]:
    """The large storages among these, and those that they were made from."""
    found = {storage for storage in read if storage.nbytes >= size}
    for _ in range(LOOK_BACK):
        makers = [elementwise[storage] for storage in found if storage in elementwise]
        found |= {storage for op in makers for storage in op.inputs if storage.nbytes >= size}
    return found


def _launches(family: _Family, limits: Limits) -> list[Op]:
    kernel = family.ends[0].kernel
    assert isinstance(kernel, LastRound)
    launches = kernel.join(family.reductions, limits)
    for launch in launches:
        assert isinstance(launch, Launch)
        launch.fused = tuple(one.node for one in family.reductions[1:])
    first = launches[0]
    assert isinstance(first, Launch)
    # Loads of one element by several members become one.
    for storage, use in first.uses.items():
        own = (uses_and_cost(term)[0].get(storage) for term in first.loads.values())
        first.uses[storage] = StorageUse(use.dtype, max(one.times for one in own if one), False)
    return launches


def _ordered(ops: list[Op]) -> list[Op]:
    """The ops as they come, except that each waits for those that make its inputs."""
    makers = {storage: at for at, op in enumerate(ops) for storage in op.outputs}
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(ops)))
    graph.add_edges_from(
        (makers[storage], at)
        for at, op in enumerate(ops)
        for storage in op.inputs
        if storage in makers
    )
    return [ops[at] for at in nx.lexicographical_topological_sort(graph)]
