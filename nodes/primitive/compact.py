"""`compact`: keep the elements or rows that a mask picks."""

from typing import Any

import numpy as np

from kernelwire.kernel import Buffer, Operand, Trimmed, compact, node, wanted


def reference(x: Any, mask: Any) -> Any:
    keep = np.asarray(mask, bool)
    return np.asarray(x)[keep], np.flatnonzero(keep), np.count_nonzero(keep)


@node(outputs=("out", "indices", "count"), reference=reference, examples=[{}])
def compact_(x: Buffer, mask: Operand) -> tuple[Trimmed | None, Trimmed | None, Buffer]:
    """Keep what a mask picks, in order: `x[mask]`.

    Args:
        x: An array or a table.
        mask: True or non-zero for what to keep. It has the shape of x, or of its first axes.

    Returns:
        out: The elements or rows that are kept.
        indices: Where they were, as flat positions in the mask.
        count: How many there are.
    """
    return compact(x, mask, values=wanted("out"), indices=wanted("indices"), main=True)
