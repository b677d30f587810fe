from math import prod

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, Fused, Kernel, Term, as_float32, node

from .spline import Mode, Modes, Order, by_planes, interpolated

SAMPLE = Kernel("warp/sample.comp")


def reference(
    x: Array, coordinates: Array, order: Order = 3, mode: Mode = "constant", cval: float = 0
) -> Array:
    from scipy import ndimage

    points = coordinates.astype(np.float32).reshape(len(coordinates), -1)

    def read(plane: Array) -> Array:
        values: Array = ndimage.map_coordinates(plane, points, order=order, mode=mode, cval=cval)
        return values.reshape(coordinates.shape[1:])

    return by_planes(read, x, len(coordinates), order)


@node(reference=reference, examples=[{}, {"order": 1, "mode": "mirror"}])
def sample(
    x: Buffer,
    coordinates: Buffer,
    order: Order = 3,
    mode: Modes = "constant",
    cval: float | Buffer = 0,
) -> Term:
    """Read the values at any points, as `scipy.ndimage.map_coordinates`.

    Args:
        x: A signal, a picture or a volume, real or complex. Channels, and any other axes that
            have no coordinate, come last in the result.
        coordinates: One array for each axis of x, stacked on a first axis: rows, then columns.
            The result has their shape. A point that is not finite gives cval.
        order: 0 takes the nearest element and keeps the type, as labels need. 1 is linear and 3 a
            cubic spline, in float32.
        mode: What lies beyond the edges: one mode, or one for each axis. constant ends at the
            last element, where grid-constant fades into cval. wrap makes the first and last
            elements one, where grid-wrap tiles.
        cval: The value there, in the constant modes.
    """
    if not coordinates.shape:
        raise NodeError("coordinates is one number, and needs a first axis for the axes of x.")
    axes, shape = coordinates.shape[0], coordinates.shape[1:]
    return interpolated(
        SAMPLE,
        x,
        axes=axes,
        shape=shape,
        order=order,
        mode=mode,
        cval=cval,
        coordinates=Fused(as_float32(coordinates), reuse=prod(x.shape[axes:])),
        points=prod(shape),
    )
