import numpy as np

from kernelwire.kernel import (
    BOOL,
    Array,
    Buffer,
    Term,
    apply,
    node,
    reshaped,
    take,
    term,
    warn_across_channels,
)

from .label import connected
from .pictures import check_plain
from .regions import flagged, on_border


def reference(x: Array) -> Array:
    from scipy import ndimage

    return np.asarray(ndimage.binary_fill_holes(x != 0) if x.size else x, BOOL)


@node(reference=reference, examples=[{}])
def fill_holes(x: Buffer) -> Term:
    """Fill the background that cannot reach the border, as `scipy.ndimage.binary_fill_holes`.

    Args:
        x: A mask or any numbers, on 1 to 3 axes. 0 is background, which joins by sides only.
    """
    check_plain("x", x)
    warn_across_channels(x, range(len(x.space)))
    if not x.size:
        return term(x, BOOL)
    gaps = connected(apply("not", term(x, BOOL)), connectivity=1)[0]
    # No two regions share a side, so at most every other element begins one.
    is_open = flagged(gaps, on_border(x.space), (x.size + 1) // 2)
    return reshaped(
        apply("or", term(x, BOOL), apply("not", take(is_open, gaps))), x.shape, x.channels
    )
