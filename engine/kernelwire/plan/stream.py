"""Giving each group of a long elementwise launch a long stretch of memory."""

from dataclasses import replace

from ..kernel.dispatch import covering
from ..kernel.limits import Limits
from ..kernel.ops import Launch, Op
from ..kernel.terms import calls

# Up to here a launch's buffers stay in the GPU's cache.
LEAST_SIZE = 2**24
PER_THREAD = 16
# Threads in a group, for kernels that call no function and for those that do.
THREADS = {"light": 1024, "heavy": 0}


def stream(op: Op, limits: Limits) -> None:
    """Change the engine's own geometry of a fused launch, where that pays."""
    if not isinstance(op, Launch) or not op.elementwise or op.pinned or limits.software:
        return
    geometry, threads = op.geometry, THREADS["heavy" if calls(op.terms) else "light"]
    own = geometry.local == (256, 1, 1) and geometry.per_thread == 4 and geometry.interleaved
    if threads and own and op.elementwise.size >= LEAST_SIZE and len(op.uses) <= 2:
        local = threads, 1, 1
        groups = covering(geometry.extent, local, PER_THREAD)
        op.geometry = replace(geometry, local=local, groups=groups, per_thread=PER_THREAD)
