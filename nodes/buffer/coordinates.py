from math import prod

import numpy as np

from kernelwire.kernel import Array, Term, node, position, strides

from .shapes import Sizes


def reference(shape: Sizes) -> dict[str, Array]:
    *outer, height, width = (1, 1, *shape)
    grids = np.indices((prod(outer), height, width), np.int32)
    return {name: grid.reshape(shape) for name, grid in zip("zyx", grids, strict=True)}


@node(
    outputs=("x", "y", "z"),
    reference=reference,
    examples=[{"shape": [5]}, {"shape": [9, 17]}, {"shape": [2, 3, 4, 5]}],
)
def coordinates(shape: Sizes = (256, 256)) -> tuple[Term, Term, Term]:
    """Where each element of a grid lies, as int32.

    Args:
        shape: The grid, in axis order: [height, width] or [depth, height, width].

    Returns:
        x: The column.
        y: The row, from the top.
        z: The slice.
    """
    outer = strides(shape[:-2])
    none = [0] * len(outer)

    def along(*steps: int) -> Term:
        return position(shape, steps[len(steps) - len(shape) :])

    return along(*none, 0, 1), along(*none, 1, 0), along(*outer, 0, 0)
