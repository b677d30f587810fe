"""Merging elementwise launches into their neighbours.

Two sweeps. Going backwards, a launch whose result only one other reads is inlined into that
one's loads; so is one that reads no memory, however many read it, and a cheap one whose input is no
larger than its result, into two. Going forwards, each that is left joins the store of the launch
that made its last input, or of a sibling that reads the same input. A value that then needs no
memory is never written.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from ..ir.buffer import Storage
from ..ir.limits import Limits
from ..ir.ops import Launch, Op, Store
from ..ir.uses import Uses, loop_iterations, merged

# Operations in one shader's generated functions. Compile time grows faster than the length.
MAX_COST = 160
# Operations for each element that may be done over again to save writing and reading a buffer.
MAX_REPEATED = 12
# A smaller buffer stays in the cache, where a second reader finds it.
LEAST_REPEATED_SIZE = 2**20


def fuse(ops: Sequence[Op], keep: Collection[Storage], limits: Limits, across: bool) -> list[Op]:
    """The ops after fusion: within each node, and with `across` between nodes too."""
    fusion = _Fusion(keep, limits, across)
    copies = [op.copy() if isinstance(op, Launch) else op for op in ops]
    fused = fusion.attach(fusion.inline(copies))
    needed = set(keep).union(*(op.inputs for op in fused))
    for op in fused:
        if isinstance(op, Launch):
            stored = {buffer.storage for store in op.stores.values() for buffer in store.buffers}
            op.unwritten = frozenset(stored - needed)
    return fused


class _Fusion:
    def __init__(self, keep: Collection[Storage], limits: Limits, across: bool) -> None:
        self._keep, self._across, self._budgeted = keep, across, bool(limits.loop_budget)
        self._software = limits.software
        # Half, so that each storage can be seen both by ones and by fours.
        self._most = limits.storage_blocks // 2

    def _allowed(self, guest: Launch, host: Launch) -> bool:
        if guest.pinned and guest.geometry.main:
            return False
        # A thread that takes many elements could spend llvmpipe's loop budget on such work.
        few = host.elementwise and host.geometry.items <= 4
        if self._budgeted and not few and loop_iterations(guest.terms):
            return False
        return guest.node == host.node or (self._across and not guest.pinned and not host.pinned)

    def _fits(self, host: Launch, uses: Uses, cost: float, outputs: int = 0) -> bool:
        before = len({*host.inputs, *host.outputs})
        after = len({*host.whole_inputs, *uses, *host.outputs}) + outputs
        return after <= max(self._most, before) and host.cost + cost <= MAX_COST

    def inline(self, ops: Sequence[Op]) -> list[Op]:
        readers: dict[Storage, dict[Op, None]] = defaultdict(dict)
        kept = []
        for op in reversed(ops):
            if isinstance(op, Launch) and op.elementwise and self._inlined(op, readers):
                continue
            kept.append(op)
            for storage in op.inputs:
                readers[storage][op] = None
        return kept[::-1]

    def _inlined(self, guest: Launch, readers: dict[Storage, dict[Op, None]]) -> bool:
        assert guest.elementwise
        ((buffer, term),) = guest.elementwise.results
        storage, hosts = buffer.storage, readers[buffer.storage]
        tiny = buffer.size == 1 or not guest.uses
        shareable = (tiny and guest.cost <= 4) or self._is_cheaper_again(guest, hosts)
        if storage in self._keep or (len(hosts) > 1 and not shareable):
            return False
        changes = []
        for host in hosts:
            if not isinstance(host, Launch) or storage in host.whole_inputs:
                return False
            use = host.uses[storage]
            times = 1 if tiny and guest.cost <= 4 else max(use.times, 1)
            repeated = (times - 1) * (guest.cost + 2 * max(len(guest.uses) - 1, 0))
            others = {other: how for other, how in host.uses.items() if other is not storage}
            uses = merged(others, guest.uses, use)
            same_type = use.dtype is not None and use.dtype == buffer.dtype
            if not (same_type and self._allowed(guest, host) and repeated <= MAX_REPEATED):
                return False
            if not self._fits(host, uses, guest.cost * times):
                return False
            changes.append((host, uses, round(guest.cost * times)))
        for host, uses, cost in changes:
            host.uses, host.cost = uses, host.cost + cost
            host.inlined[storage] = term
            host.fused = (guest.node, *host.fused)
            for source in guest.uses:
                readers[source][host] = None
        return True

    def _is_cheaper_again(self, guest: Launch, hosts: Collection[Op]) -> bool:
        """Whether two readers, one of them a kernel, had better each do the guest's work."""
        assert guest.elementwise
        if self._software or len(hosts) != 2 or guest.elementwise.size < LEAST_REPEATED_SIZE:
            return False
        read = sum(storage.nbytes for storage in guest.uses)
        has_kernel = any(isinstance(host, Launch) and not host.elementwise for host in hosts)
        return has_kernel and guest.cost <= MAX_REPEATED and read < 1.25 * guest.outputs[0].nbytes

    def attach(self, ops: Sequence[Op]) -> list[Op]:
        kept: list[Op] = []
        maker: dict[Storage, int] = {}
        last_reader: dict[Storage, int] = {}
        for op in ops:
            place = len(kept)
            if isinstance(op, Launch) and op.elementwise:
                ready = max((maker.get(storage, -1) for storage in op.uses), default=-1)
                siblings = {last_reader[storage] for storage in op.uses if storage in last_reader}
                places = sorted({ready, *(at for at in siblings if at > ready)} - {-1})
                place = next((at for at in places if self._attached(op, kept[at])), place)
            if place == len(kept):
                kept.append(op)
            maker.update(dict.fromkeys(op.outputs, place))
            if isinstance(op, Launch) and op.elementwise and kept[place] is op:
                last_reader.update(dict.fromkeys(op.uses, place))
        return kept

    def _attached(self, guest: Launch, host: Op) -> bool:
        assert guest.elementwise
        if not isinstance(host, Launch) or not self._allowed(guest, host):
            return False
        made = set(host.outputs)
        outside = {storage: use for storage, use in guest.uses.items() if storage not in made}
        uses = merged(host.uses, outside)
        for name, store in host.stores.items():
            if outside and not store.loads:
                continue
            if _takes(store, guest, made) and self._fits(host, uses, guest.cost, outputs=1):
                results = store.results + guest.elementwise.results
                host.stores[name] = replace(store, results=results)
                host.uses, host.cost = uses, host.cost + guest.cost
                host.inlined.update(guest.inlined)
                host.fused = (*host.fused, *guest.fused, guest.node)
                return True
        return False


def _takes(store: Store, guest: Launch, made: set[Storage]) -> bool:
    """Whether all that the guest reads of the host's outputs is at hand in this store."""
    assert guest.elementwise
    at_hand = {buffer.storage: buffer.dtype for buffer in store.buffers}
    return store.size == guest.elementwise.size and all(
        storage in at_hand
        and use.direct
        and use.dtype is not None
        and use.dtype == at_hand[storage]
        for storage, use in guest.uses.items()
        if storage in made
    )
