"""`compact`: keep the elements or rows that a mask picks."""

from typing import Any

import numpy as np

from kernelwire.algorithms import compact as algorithm
from kernelwire.kernel import Buffer, Operand, Trimmed, node, term, wanted


def reference(x: Any, mask: Any) -> Any:
    keep = np.asarray(mask, bool)
    return np.asarray(x)[keep], np.flatnonzero(keep), np.count_nonzero(keep)


@node(outputs=("out", "indices", "count"), reference=reference, examples=[{}])
def compact(x: Buffer, mask: Operand) -> tuple[Trimmed | None, Trimmed | None, Buffer]:
    """Keep what a mask picks, in order: `x[mask]`.

    Args:
        x: An array or a table.
        mask: True or non-zero for what to keep. It has the shape of x, or of its first axes.

    Returns:
        out: The elements or rows that are kept.
        indices: Where they were, as flat positions in the mask.
        count: How many there are.
    """
    algorithm.check_mask(x.shape, term(mask).shape)
    kept, places, count = algorithm.compact(
        x if wanted("out") else None, mask, indices=wanted("indices"), trim=True, main=True
    )
    out, indices = (None if rows is None else Trimmed(rows, count) for rows in (kept, places))
    return out, indices, count
