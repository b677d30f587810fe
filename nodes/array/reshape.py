from math import prod

from kernelwire.errors import NodeError
from kernelwire.kernel import Array, Buffer, node

from ..buffer.shapes import Integers


def reference(x: Array, shape: Integers, channels: bool | None) -> Array:
    return x.reshape(shape)


@node(reference=reference, examples=[{"shape": [-1]}, {"shape": [1, -1, 1]}])
def reshape(x: Buffer, shape: Integers = (-1,), channels: bool | None = None) -> Buffer:
    """The same elements in another shape. Nothing is copied.

    Args:
        x: An array or a table.
        shape: The size of each axis. One may be -1, for whatever is left.
        channels: Whether the last axis is a picture's channels. By default it stays so if it
            keeps its size.
    """
    if shape.count(-1) > 1 or min(shape, default=0) < -1:
        raise NodeError(f"the shape {list(shape)} may hold one -1, and no other negative size.")
    known = prod(size for size in shape if size != -1)
    sizes = tuple(x.size // max(known, 1) if size == -1 else size for size in shape)
    if prod(sizes) != x.size or (-1 in shape and known == 0):
        raise NodeError(
            f"the {x.size:,} elements of {x.describe()} do not make the shape {list(shape)}."
        )
    if channels is None:
        channels = x.channels and len(sizes) > 1 and sizes[-1] == x.cell
    return x.view(sizes, channels=channels).tagged(x.tag)
