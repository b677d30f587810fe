from typing import Any

from kernelwire.kernel import Array, Buffer, Kernel, Term, limits, node

from .axes import Axes, Origin, Size, filtered_axes, ordered
from .footprint import Outline, neighbourhood, neighbourhood_reach, reference_filter
from .modes import Modes, edges_by_axis, with_edges
from .networks import median_network
from .ranks import median_of
from .window import Window
from .window_tiles import by_blocks, planes_of

SMALL = Kernel("filter/median.comp")

# Larger windows share more of their work in `median_of`: 5×5 takes half as long on an H200.
# On llvmpipe it takes a quarter longer there.
BLOCK_TAPS, SOFTWARE_BLOCK_TAPS = 9, 25


def reference(x: Array, **params: Any) -> Array:
    from scipy import ndimage

    return reference_filter(ndimage.median_filter, ndimage.maximum_filter, x, **params)


@node(
    reference=reference,
    examples=[{}, {"size": 4, "mode": "nearest"}, {"size": 5, "window": "disk", "origin": 1}],
    reach=neighbourhood_reach,
)
def median(
    x: Buffer,
    size: Size = 3,
    mode: Modes = "reflect",
    cval: float | Buffer = 0,
    axes: Axes = None,
    window: Outline = "box",
    origin: Origin = 0,
    footprint: Buffer | None = None,
) -> Buffer | Term:
    """Take the median of each neighbourhood, as `scipy.ndimage.median_filter`.

    It removes specks and keeps edges. Of an even number of values it takes the upper middle one.
    A window that holds a NaN gives NaN, where SciPy leaves the result undefined.

    Args:
        x: A signal, a picture or a volume. The result has its type.
        size: The window's length: one number, or one for each axis.
        mode: What lies beyond the edges: one mode, or one for each axis.
        cval: The value there, in the mode constant.
        axes: The axes to filter. By default, all but a picture's channels.
        window: The whole box, or the disk or ball within it. A size of 2r + 1 gives
            scikit-image's `disk(r)`.
        origin: Moves the window towards lower indices: one number, or one for each axis.
        footprint: A window of your own, which overrules `size` and `window`. It has an axis for
            each that is filtered, and is not zero where a neighbour counts.
    """
    source, taps = ordered(x), neighbourhood(x, size, window, footprint, origin, axes, cval)
    edges = edges_by_axis(mode, filtered_axes(x, axes))
    return with_edges(edges, _median, source, taps) if x.size and taps.axes else source


def _median(x: Term, window: Window) -> Buffer:
    planes = planes_of(x, window)
    most = SOFTWARE_BLOCK_TAPS if limits().software else BLOCK_TAPS
    if not planes or window.size > most or window.footprint is not None:
        return median_of(x, window)
    exchanges, middle = median_network(planes.lines, planes.columns)
    kernel = SMALL.using(exchanges=exchanges, middle=middle)
    return by_blocks(kernel, x, window, planes)
