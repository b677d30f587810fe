"""The launch behind `concatenate`, `stack` and `record`."""

from collections.abc import Sequence
from itertools import accumulate
from math import prod

import numpy as np

from kernelwire.kernel import (
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Term,
    cover,
    glsl_type,
    glsl_type4,
    govern,
    limits,
    term,
)

JOIN = Kernel("array/join.comp")


def joined(parts: Sequence[Term], axis: int, main: bool = True) -> Buffer:
    """Terms of one type, whose other axes agree, end to end along `axis`."""
    first = parts[0]
    channels = any(part.channels for part in parts)
    parts = [part for part in parts if part.size] or parts
    # A launch binds only so many buffers, and may need two blocks for each.
    most = limits().storage_blocks // 2 - 1
    while len(parts) > most:
        bunches = [parts[start : start + most] for start in range(0, len(parts), most)]
        parts = [term(joined(b, axis, main=False)) if len(b) > 1 else b[0] for b in bunches]

    length = sum(part.shape[axis] for part in parts)
    form = Form((*first.shape[:axis], length, *first.shape[axis + 1 :]), first.dtype, channels)
    runs = [prod(part.shape[axis:]) for part in parts]
    has_quads = glsl_type4(form.dtype) is not None
    geometry = cover(form.size, per_thread=4 if has_quads else 1)
    (out,) = JOIN.using(
        parts=len(parts),
        type=glsl_type(form.dtype),
        quad=glsl_type4(form.dtype),
        aligned=not any(run % 4 for run in runs),
    )(
        govern(form, geometry) if main else geometry,
        **{f"part{number}": Fused(part) for number, part in enumerate(parts)},
        starts=np.array([0, *accumulate(runs)], np.int32),
        last=form.size - 1,
        whole=New(form, fused=True),
    )
    return out
