"""`histogram`: how many values fall in each bin."""

from typing import Annotated, Any

import numpy as np

from kernelwire.kernel import Buffer, Operand, Range, histogram, node


def reference(x: Any, bins: Any = 10, range: Any = None) -> Any:
    x = np.asarray(x)
    return np.histogram(x.astype(np.int32) if x.dtype == bool else x, bins, range)


@node(outputs=("out", "edges"), reference=reference, examples=[{"bins": 7, "range": [-1, 2]}])
def histogram_(
    x: Operand,
    bins: Annotated[int, Range(1, 256)] | list[float] = 10,
    range: tuple[float, float] | Buffer | None = None,
) -> tuple[Buffer, Buffer]:
    """Count the values in each bin, as `np.histogram` does.

    A bin holds its lower edge, and the last one its upper edge too. A bin so narrow that its edges
    round to the same number, which NumPy refuses, is empty unless it is the last.

    Args:
        x: The values, of any shape.
        bins: The number of equal bins, or a list of their edges.
        range: The lowest and highest edge. Values outside, and NaN, are left out. By default it
            is that of x, which must then be finite.

    Returns:
        out: The counts, as int64.
        edges: One more than there are bins.
    """
    return histogram(x, bins, range, main=True)
