import numpy as np

from kernelwire.kernel import Array, Buffer, checked_axis, constant, node


def reference(x: Array | Buffer, axis: int | None = None) -> Array:
    return np.array(x.shape if axis is None else x.shape[checked_axis(axis, x.ndim)], np.int32)


@node(reference=reference, examples=[{}, {"axis": -1}])
def shape(x: Buffer, axis: int | None = None) -> Buffer:
    """The size of each axis, to wire into another node's `shape`.

    Args:
        x: Any array or table. Its values are not read.
        axis: One axis, whose size alone is then given.
    """
    return constant(reference(x, axis))
