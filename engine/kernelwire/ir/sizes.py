"""How large a buffer may be, and what may be larger because it is never stored.

The distances from 2²² points to 64 centres fit in no buffer, and need none if only reduced.
So the result of a term is traced at such sizes too, and refused after fusion if it is still there.
"""

from collections.abc import Sequence

from ..errors import NodeError, naming
from .buffer import Shaped
from .limits import Limits
from .ops import Launch, Op

# Positions in a shader are int32.
MOST_NUMBERED = 2**31 - 1
# The most elements of a value that is never stored.
MOST_UNSTORED = 2**33


def fits(form: Shaped, limits: Limits) -> bool:
    return form.nbytes <= limits.buffer_bytes and form.size <= MOST_NUMBERED


def too_large(form: Shaped, limits: Limits) -> NodeError:
    return NodeError(
        f"{form.describe()} takes {form.nbytes / 2**20:,.0f} MiB, and a buffer on this device "
        f"holds at most {limits.buffer_bytes // 2**20:,} MiB."
    )


def check_fused_away(traced: Sequence[Op], fused: Sequence[Op], limits: Limits) -> None:
    """Refuse a result that is too large, if the fused ops store it or have to number it."""
    stores = ((op, s) for op in traced if isinstance(op, Launch) for s in op.stores.values())
    large = [(op, b) for op, store in stores for b in store.buffers if not fits(b, limits)]
    if not large:
        return
    launches = [op for op in fused if isinstance(op, Launch)]
    written = {storage for launch in launches for storage in launch.outputs}
    numbered = {s for launch in launches for s in [*launch.inlined, *launch.unwritten]}
    for op, buffer in large:
        if buffer.storage in (written if buffer.size <= MOST_NUMBERED else written | numbered):
            with naming(op.node):
                raise too_large(buffer, limits)
