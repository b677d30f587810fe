"""A plan: the rewrites in their order, and the barriers between the steps that result."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..ir.buffer import Storage
from ..ir.limits import Limits
from ..ir.ops import Loop, Op
from ..ir.packing import Packed
from ..ir.sizes import check_fused_away
from .fuse import fuse
from .hoist import hoist
from .memory import place
from .packing import pack
from .prune import prune
from .rows import fuse_rows
from .siblings import join_siblings
from .stream import stream
from .temporal_blocking import block_in_time


@dataclass(frozen=True)
class Step:
    """An op, whether earlier steps must finish first, and the plan of a loop's body."""

    op: Op
    barrier: bool
    body: "Plan | None" = None


@dataclass(frozen=True)
class Plan:
    """Steps over numbered slots of memory.

    `places` has, for each slot, the storage from outside that it is or the bytes that it needs.
    In a loop's body, slot i is the current value of carry i. `results` outlive the plan.
    """

    steps: tuple[Step, ...]
    places: tuple[Storage | int, ...]
    slots: dict[Storage, int]
    results: tuple[Storage, ...]
    packed: Packed


def plan(
    ops: Sequence[Op],
    keep: Collection[Storage],
    limits: Limits,
    fused: bool = True,
    packed: Packed | None = None,
) -> Plan:
    """The steps that give values to `keep`. Without `fused`, each node has launches of its own.

    `packed` has the inputs that are so. Without it, the plan packs nothing of its own either.
    """
    needed = hoist(prune(ops, keep))
    if fused and any(isinstance(op, Loop) for op in needed):
        needed = prune(block_in_time(needed, limits), keep)
    return _planned(needed, set(keep), limits, fused, (), packed)


def _planned(
    ops: Sequence[Op],
    keep: set[Storage],
    limits: Limits,
    fused: bool,
    lent: Sequence[Storage],
    given: Packed | None = None,
) -> Plan:
    traced = ops
    for rewrite in (fuse_rows, join_siblings, fuse):
        ops = rewrite(ops, keep, limits, fused)
    check_fused_away(traced, ops, limits)
    packed = {} if given is None else pack(ops, given, limits)
    placement = place(ops, keep, lent, packed)
    steps: list[Step] = []
    read: set[int] = set()
    written: set[int] = set()
    for op in placement.ops:
        stream(op, limits)
        reads = {placement.slots[storage] for storage in op.inputs}
        writes = {placement.slots[storage] for storage in op.outputs}
        # The first step follows whatever last used its memory.
        barrier = not steps or not (written.isdisjoint(reads | writes) and read.isdisjoint(writes))
        if barrier:
            read, written = set(), set()
        read |= reads
        written |= writes
        steps.append(Step(op, barrier, _body(op, limits, fused) if isinstance(op, Loop) else None))
    results = dict.fromkeys(s for op in placement.ops for s in op.outputs if s in keep)
    return Plan(tuple(steps), tuple(placement.places), placement.slots, tuple(results), packed)


def _body(loop: Loop, limits: Limits, fused: bool) -> Plan:
    keep = {*loop.results.values(), *(carry.following for carry in loop.carries)}
    keep.update([loop.until] if loop.until else [])
    return _planned(loop.body, keep, limits, fused, [carry.current for carry in loop.carries])


def rotation(loop: Loop, body: Plan) -> list[int]:
    """For each slot of a loop's body, the slot whose memory it gets after a pass."""
    ends = [body.slots[carry.following] for carry in loop.carries]
    source = [*ends, *range(len(ends), len(body.places))]
    spare = [slot for slot in range(len(ends)) if slot not in ends]
    for end in ends:
        if end >= len(ends):
            source[end] = next(slot for slot in spare if body.places[slot] == body.places[end])
            spare.remove(source[end])
    return source
