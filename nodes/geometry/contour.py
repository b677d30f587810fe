from kernelwire.kernel import Buffer, node

from .march import marched


@node()
def contour(x: Buffer, level: float | Buffer | None = None) -> Buffer:
    """The lines along which a picture crosses a level, as `skimage.measure.find_contours`.

    Segments have that function's direction. Higher pixels that touch only at a corner are kept
    apart, and a square of pixels with a NaN gives nothing.

    Args:
        x: H×W numbers.
        level: By default, halfway between the least and the greatest.

    Returns:
        out: N×2×2 segments, each from one (row, column) to another.
    """
    return marched(x, level, 2)
