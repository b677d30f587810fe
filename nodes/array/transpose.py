from math import prod

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Shape,
    Term,
    ceil_div,
    cover,
    glsl_type,
    has_setting,
    limits,
    node,
    position,
    strided,
    strides,
)

from ..buffer.shapes import Integers, counted
from ..table.words import as_numbers, restored

TRANSPOSE = Kernel("array/transpose.comp")
THREADS = 256
# Planes that are thinner than this would leave most of a tile empty.
LEAST_SIDE = 16


def reference(x: Array, axes: Integers | None) -> Array:
    return x.transpose(axes)


@node(reference=reference, examples=[{}])
def transpose(x: Buffer, axes: Integers | None = None) -> Term | Buffer:
    """Put the axes in another order, as `np.transpose`.

    Args:
        x: An array or a table.
        axes: For each axis of the result, the axis of `x` that it is. By default they are
            reversed; [1, 0, 2] swaps the rows and columns of a colour picture.
    """
    order = counted(range(x.ndim)[::-1] if axes is None else axes, x.ndim)
    if sorted(order) != list(range(x.ndim)):
        raise NodeError(f"axes must name each of the {x.ndim} axes once, not {list(axes or ())}.")
    source = as_numbers(x)
    order += range(x.ndim, source.ndim)
    shape = tuple(source.shape[axis] for axis in order)
    steps = [strides(source.shape)[axis] for axis in order]
    form = Form(shape, source.dtype, source.channels and order[-1] == source.ndim - 1)

    # A GPU wastes most of each read when neighbouring threads are far apart in memory.
    if form.size > 1 and not has_setting() and not limits().software:
        sizes, joined_steps = _joined(shape, steps)
        along = joined_steps.index(1)
        if min(sizes[along], prod(sizes[along + 1 :])) >= LEAST_SIDE:
            return restored(_tiled(source, form, sizes, joined_steps, along), x.dtype)
    return restored(strided(source, shape, steps, channels=form.channels), x.dtype)


def _joined(shape: Shape, steps: list[int]) -> tuple[Shape, list[int]]:
    """The same moves with the fewest axes: those that stay neighbours are one."""
    sizes: list[int] = []
    joined: list[int] = []
    for size, step in zip(shape, steps, strict=True):
        if joined and joined[-1] == size * step:
            sizes[-1], joined[-1] = sizes[-1] * size, step
        elif size > 1:
            sizes.append(size)
            joined.append(step)
    return tuple(sizes), joined


def _tiled(source: Buffer, form: Form, sizes: Shape, steps: list[int], along: int) -> Buffer:
    """Turn planes whose rows are the result's axis `along`, the source's last.

    All the axes after that make the columns.
    """
    planes, height, columns = sizes[:along], sizes[along], sizes[along + 1 :]
    width = prod(columns)
    side = 32 if form.dtype.itemsize == 8 or min(width, height) <= 32 else 64
    tiles = ceil_div(width, side), ceil_div(height, side)
    (out,) = TRANSPOSE.using(type=glsl_type(form.dtype), side=side)(
        cover(prod(tiles) * prod(planes) * THREADS, THREADS),
        source=Fused(source),
        plane_start=Fused(position(planes, steps[:along])),
        column_start=Fused(position(columns, steps[along + 1 :])),
        size=(width, height),
        tiles=tiles,
        target=New(form, fused=True),
    )
    return out
