"""Moving what does not change between passes out of loops."""

from collections.abc import Sequence
from dataclasses import replace

from ..ir.buffer import Storage
from ..ir.ops import Clear, Copy, Loop, Op


def hoist(ops: Sequence[Op]) -> list[Op]:
    """The ops, with each loop's body down to what changes and making all that leaves it."""
    return [moved for op in ops for moved in (_hoisted(op) if isinstance(op, Loop) else [op])]


def separate(ops: Sequence[Op], changing: set[Storage]) -> tuple[list[Op], list[Op]]:
    """The ops that need run only once, and those that depend on `changing`, which grows."""
    for op in ops:
        if not changing.isdisjoint(op.inputs):
            changing.update(op.outputs)
    fixed = [op for op in ops if changing.isdisjoint(op.outputs)]
    # Clearing in each pass is cheaper than copying zeros in each pass.
    read_outside = {storage for op in fixed for storage in op.inputs}
    outside = {op for op in fixed if not isinstance(op, Clear) or op.target in read_outside}
    return [op for op in ops if op in outside], [op for op in ops if op not in outside]


def _hoisted(loop: Loop) -> list[Op]:
    changing = {carry.current for carry in loop.carries}
    before, body = separate(hoist(loop.body), changing)
    made = {storage for op in body for storage in op.outputs}

    def copied(source: Storage, nbytes: int) -> Storage:
        body.append(copy := Copy(loop.node, source, Storage(nbytes)))
        return copy.target

    # Passes swap the memory of each carry, so each needs memory of its own, and of one size.
    carries, taken = [], set()
    for carry in loop.carries:
        following = carry.following
        if following not in made or following in taken or following.padded != carry.current.padded:
            following = copied(following, carry.current.nbytes)
        taken.add(following)
        carries.append(replace(carry, following=following))
    results = {}
    for outer, inner in loop.results.items():
        if inner in made or inner in changing:
            results[outer] = inner if inner in made else copied(inner, inner.nbytes)
        else:
            before.append(Copy(loop.node, inner, outer))
    until = loop.until and (loop.until if loop.until in made else copied(loop.until, 4))
    tight = replace(loop, body=tuple(body), carries=tuple(carries), results=results, until=until)
    return [*before, tight]
