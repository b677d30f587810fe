"""Giving each storage a slot, and using a slot again once nothing will read it."""

from bisect import bisect_left, insort
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ..ir.buffer import Storage
from ..ir.ops import Copy, Launch, Op
from ..ir.packing import Packed, room


@dataclass
class Placement:
    """The slots of a plan's storages.

    `places` has, for each slot, the storage from outside that it is or the bytes that it needs.

    `ops` are those given, with a copy before each change that cannot be made in place.
    """

    ops: list[Op] = field(default_factory=list)
    places: list[Storage | int] = field(default_factory=list)
    slots: dict[Storage, int] = field(default_factory=dict)


def place(
    ops: Sequence[Op], keep: Collection[Storage], lent: Sequence[Storage], packed: Packed
) -> Placement:
    """Storages from outside are only read, except those `lent`, which may be changed in place."""
    placement = Placement([], [storage.padded for storage in lent])
    places, slots = placement.places, placement.slots
    slots.update({storage: slot for slot, storage in enumerate(lent)})
    last_use = {storage: op for op in ops for storage in [*op.outputs, *op.inputs]}
    exact = _exact(ops, keep)
    free: list[tuple[int, int]] = []

    def take(storage: Storage) -> int:
        # The smallest that fits, else the largest, which grows. What is kept takes no more than
        # it needs, since its owner may hold it for long.
        needed = room(storage, packed.get(storage))
        at = min(bisect_left(free, (needed, 0)), len(free) - 1)
        if at < 0 or (storage in exact and free[at][0] > needed):
            places.append(needed)
            return len(places) - 1
        size, slot = free.pop(at)
        places[slot] = max(size, needed)
        return slot

    def dies(storage: Storage, op: Op) -> bool:
        own = isinstance(places[slots[storage]], int)
        return own and last_use[storage] is op and storage not in keep

    for op in ops:
        inputs = op.inputs
        for storage in inputs:
            if storage not in slots:
                slots[storage] = len(places)
                places.append(storage)
        moved = set()
        for change in op.changes.values() if isinstance(op, Launch) else ():
            before, after = change.before.storage, change.after.storage
            if dies(before, op) and inputs.count(before) == 1 and before.padded == after.padded:
                slots[after] = slots[before]
                moved.add(before)
            else:
                slots[after] = take(after)
                placement.ops.append(Copy(op.node, before, after))
        for storage in op.outputs:
            if storage not in slots:
                slots[storage] = take(storage)
        placement.ops.append(op)
        for storage in dict.fromkeys([*inputs, *op.outputs]):
            size = places[slots[storage]]
            if dies(storage, op) and storage not in moved and slots[storage] >= len(lent):
                assert isinstance(size, int)
                insort(free, (size, slots[storage]))
    return placement


def _exact(ops: Sequence[Op], keep: Collection[Storage]) -> set[Storage]:
    """What is kept, and what may become that by being changed in place."""
    exact = set(keep)
    for op in reversed(ops):
        for change in op.changes.values() if isinstance(op, Launch) else ():
            if change.after.storage in exact:
                exact.add(change.before.storage)
    return exact
