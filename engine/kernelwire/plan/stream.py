"""Giving each group of a long elementwise launch a long stretch of memory.

On an H100, negating 2²⁶ floats with 4 KiB a group took 0.19 to 0.24 ms, by where its two buffers
lay. With 64 KiB a group, and each thread's loads all issued first, it took 0.19 to 0.20.
"""

from dataclasses import replace

from ..kernel.dispatch import covering
from ..kernel.limits import Limits
from ..kernel.ops import Launch, Op

# Below this, buffers stay in the GPU's cache and nothing is gained.
LEAST_SIZE = 2**24
LOCAL = 1024, 1, 1
PER_THREAD = 16


def stream(op: Op, limits: Limits) -> None:
    """Change the engine's own geometry of a fused launch, where that pays."""
    if not isinstance(op, Launch) or not op.elementwise or op.pinned or limits.software:
        return
    geometry = op.geometry
    own = geometry.local == (256, 1, 1) and geometry.per_thread == 4 and geometry.interleaved
    if own and op.elementwise.size >= LEAST_SIZE:
        groups = covering(geometry.extent, LOCAL, PER_THREAD)
        op.geometry = replace(geometry, local=LOCAL, groups=groups, per_thread=PER_THREAD)
