"""Choosing the storages that a plan reads or writes packed. See `ir/packing.py`."""

from collections.abc import Collection, Sequence

from ..dtypes import BOOL, GLSL_QUADS, DType
from ..ir.buffer import Storage
from ..ir.limits import Limits
from ..ir.ops import Launch, Op
from ..ir.packing import Packed, worth_packing
from ..kernel.evaluate import ELEMENTWISE


def pack(ops: Sequence[Op], given: Packed, limits: Limits) -> Packed:
    """What stays packed of the inputs that are `given` so, and what is written so.

    It takes fused ops, and tells each launch its share. A storage that any op needs as words is
    words to all of them.
    """
    packed = dict(given)
    launches = [op for op in ops if isinstance(op, Launch)]
    for launch in launches:
        packed |= _narrow_outputs(launch, limits)
    for op in ops:
        for storage in _read_as_words(op):
            packed.pop(storage, None)
    for launch in launches:
        launch.packed = {s: packed[s] for s in [*launch.uses, *launch.outputs] if s in packed}
    return {storage: packed[storage] for launch in launches for storage in launch.packed}


def _narrow_outputs(launch: Launch, limits: Limits) -> dict[Storage, DType]:
    # Threads that stored single values would share words. This kernel stores only by fours.
    if launch.kernel is not ELEMENTWISE or not launch.geometry.interleaved:
        return {}
    found = {}
    for store in launch.stores.values():
        for buffer in store.buffers:
            narrow = BOOL if buffer.dtype == BOOL else buffer.storage.fits
            if (
                narrow is not None
                and buffer.dtype in GLSL_QUADS
                and worth_packing(buffer.size, limits)
            ):
                found[buffer.storage] = narrow
    return found


def _read_as_words(op: Op) -> Collection[Storage]:
    if not isinstance(op, Launch):
        return op.inputs
    in_pairs = [storage for storage, use in op.uses.items() if use.dtype not in GLSL_QUADS]
    return [*op.whole_inputs, *in_pairs]
