"""Whether an elementwise launch does better to take its values by ones than by fours.

Four neighbouring values are one load or store only if they are 32 bits each and lie side by side.
Otherwise each is an access of its own, in which neighbouring threads are four values apart, and a
card moves the same sectors of memory four times. On an H200, adding 16 million float64 takes
0.165 ms by fours and 0.098 by ones, and picking rows of three float32 0.145 and 0.121.
"""

from ..ir.ops import Launch
from ..ir.terms import At, Index, Load, Term
from ..ir.uses import parts_of

# A source that is so much smaller than the launch stays in the cache.
SMALL_SHARE = 1 / 16


def suits_ones(launch: Launch, size: int) -> bool:
    """For a launch of `size` values."""
    if any(storage in launch.packed for storage in launch.outputs):
        return False
    if any(storage.nbytes >= 8 * size for storage in launch.outputs):
        return True
    return any(_is_by_ones(part, size * SMALL_SHARE) for part in parts_of(launch.terms))


def _is_by_ones(part: Term, least: float) -> bool:
    if isinstance(part, Load):
        return part.dtype.itemsize == 8 and part.size >= least
    return isinstance(part, At) and part.term.size >= least and _parts_neighbours(part.index)


def _parts_neighbours(index: Term) -> bool:
    """Whether it leaps within a four. Broadcasts, edges and reversals gain nothing by ones."""
    if not isinstance(index, Index):
        return True
    run = 1
    for axis, size in zip(index.axes[::-1], index.shape[::-1], strict=True):
        if size > 1 and (axis.stride <= 0 or axis.edge):
            return False
        if size > 1 and axis.stride != run:
            return bool(run % 4 or axis.stride % 4)
        run *= size
    return False
