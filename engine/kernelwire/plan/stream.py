"""Giving each group of a long elementwise launch a long stretch of memory.

Under NVIDIA's OpenGL a multiprocessor pays for each page that it comes to, the more the further
apart its buffers lie. On an H100, negating 2²⁶ floats takes 0.18 to 0.26 ms with 4 KiB a group, and
0.19 with 64 KiB. Adding two arrays takes 0.41 with 4 KiB, 0.38 with 64 and 0.31 with 512.
"""

from dataclasses import replace
from math import log2

from ..ir.dispatch import covering
from ..ir.limits import Limits
from ..ir.ops import Launch, Op
from ..kernel.evaluate import ELEMENTWISE
from .access import suits_ones

# Below this, buffers stay in the GPU's cache and nothing is gained.
LEAST_SIZE = 2**24
LOCAL = 1024, 1, 1
# On an H200, inverting 2²⁶ bytes takes 0.038 ms, or 0.040 with 1,024.
PACKED_LOCAL = 512, 1, 1
# From one buffer to one other, longer stretches lose more at the launch's end than they gain.
# So they do among packed buffers: on an H200, adding int16 takes 0.099 ms, or 0.107 with 128.
PER_THREAD, MOST_PER_THREAD = 16, 128
# Groups that keep a large card busy.
BUSY = 512
# Little work on still more memory does best with about one group for each multiprocessor. On an
# H200, adding 2²⁶ floats takes 0.227 ms with 128 a thread, 0.212 with 256 and 0.206 with 512.
VAST_SIZE, VAST_PER_THREAD = 2**26, 512
# Four bytes a thread are too few to keep memory busy, so a launch on packed values loads 16 values
# before it stores any. That takes four times the code, and gains nothing if the work is long.
# On an H200, `and` of two masks of 2²⁶ takes 0.053 ms so, and else 0.067.
LEAST_BATCHED, MOST_BATCHED_COST = 2**20, 32


def stream(op: Op, limits: Limits) -> None:
    """Change the engine's own geometry of a fused launch, where that pays."""
    if not isinstance(op, Launch) or not op.elementwise or op.pinned or limits.software:
        return
    geometry, size = op.geometry, op.elementwise.size
    own = geometry.local == (256, 1, 1) and geometry.per_thread == 4 and geometry.interleaved
    is_short = op.kernel is ELEMENTWISE and op.cost <= MOST_BATCHED_COST
    if not own or size < LEAST_BATCHED:
        return
    if op.kernel is ELEMENTWISE and suits_ones(op, size):
        op.kernel = ELEMENTWISE.using(by_ones=True)
        if size < LEAST_SIZE:
            return
    elif is_short and op.packed:
        op.kernel = ELEMENTWISE.using(batched=True)
    elif size < LEAST_SIZE:
        return
    local, per_thread = LOCAL if size >= LEAST_SIZE else geometry.local, PER_THREAD
    large = {storage for storage in [*op.inputs, *op.outputs] if storage.nbytes >= size}
    if size >= LEAST_SIZE and len(large) > 2 and len(large - op.packed.keys()) > 1:
        per_thread = min(1 << round(log2(size / BUSY / LOCAL[0])), MOST_PER_THREAD)
        if is_short and size >= VAST_SIZE:
            per_thread = VAST_PER_THREAD
    elif size >= LEAST_SIZE and op.packed:
        local = PACKED_LOCAL
    groups = covering(geometry.extent, local, per_thread)
    op.geometry = replace(geometry, local=local, groups=groups, per_thread=per_thread)
