"""Temporal blocking: several passes of a large simulation in each launch.

A loop whose body fuses to one stencil becomes two: a loop over launches that each take several
passes in shared memory (`temporal_kernel.py`), and the original loop for the passes that are left
over.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..ir.buffer import Storage, constant
from ..ir.limits import Limits
from ..ir.ops import Copy, Launch, Loop, Op
from ..ir.variables import fixed
from .fuse import fuse
from .temporal_kernel import blocked_launch

# On a smaller grid, too many windows touch an edge and too few fill the device.
LEAST_BYTES = 2**22


def block_in_time(ops: Sequence[Op], limits: Limits) -> list[Op]:
    """The ops, with each loop of one stencil as a loop of blocked launches and one of the rest."""
    if limits.software:
        return list(ops)
    return [new for op in ops for new in (_blocked(op, limits) if isinstance(op, Loop) else [op])]


def _blocked(loop: Loop, limits: Limits) -> list[Op]:
    carried = [(carry.current, carry.following) for carry in loop.carries]
    ends = {following for _, following in carried}
    plain = replace(loop, body=tuple(block_in_time(loop.body, limits)))
    if loop.until or not ends or not ends.issuperset(loop.results.values()):
        return [plain]
    step, *others = fuse(loop.body, ends, limits, across=True)
    if others or not isinstance(step, Launch) or min(end.nbytes for end in ends) < LEAST_BYTES:
        return [plain]
    launch, passes = blocked_launch(step, carried, limits) or (None, 0)
    if launch is None or (count := fixed(loop.count)) < passes:
        return [plain]
    launches, left = divmod(count, passes)
    counted = Copy(loop.node, constant(np.array(count, np.int32)).storage, loop.passes)
    first = replace(loop, body=(launch,), count=launches, passes=Storage(4))
    if not left:
        return [first, counted]
    between = {carry: Storage(carry.current.nbytes) for carry in loop.carries}
    first = replace(first, results={outer: c.following for c, outer in between.items()})
    carries = tuple(replace(carry, initial=outer) for carry, outer in between.items())
    return [first, replace(loop, carries=carries, count=left, passes=Storage(4)), counted]
