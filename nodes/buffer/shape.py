import numpy as np

from kernelwire.kernel import Array, Buffer, constant, node


def reference(x: Array) -> Array:
    return np.array(x.shape, np.int32)


@node(reference=reference, examples=[{}])
def shape(x: Buffer) -> Buffer:
    """The size of each axis, to wire into another node's `shape`.

    Args:
        x: Any array or table. Its values are not read.
    """
    return constant(np.array(x.shape, np.int32))
