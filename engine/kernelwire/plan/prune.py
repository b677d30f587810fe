"""Dropping the work that nothing reads."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..ir.buffer import Storage
from ..ir.ops import Loop, Op


def prune(ops: Sequence[Op], keep: Collection[Storage]) -> list[Op]:
    """The ops that `keep` depends on."""
    needed, kept = set(keep), []
    for op in reversed(ops):
        if needed.isdisjoint(op.outputs):
            continue
        kept.append(_pruned(op, needed) if isinstance(op, Loop) else op)
        needed.update(kept[-1].inputs)
    return kept[::-1]


def _pruned(loop: Loop, needed: set[Storage]) -> Loop:
    results = {outer: inner for outer, inner in loop.results.items() if outer in needed}
    keep = {*results.values(), *([loop.until] if loop.until else [])}
    while True:
        body = prune(loop.body, keep)
        read = keep.union(*(op.inputs for op in body))
        carries = tuple(carry for carry in loop.carries if carry.current in read)
        if keep.issuperset(carry.following for carry in carries):
            return replace(loop, body=tuple(body), carries=carries, results=results)
        keep.update(carry.following for carry in carries)
