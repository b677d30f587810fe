from kernelwire.errors import NodeError
from kernelwire.kernel import (
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Term,
    ceil_div,
    cover,
    glsl_type,
    has_setting,
    node,
    position,
    strided,
    strides,
)

from ..buffer.shapes import Integers, counted
from ..table.words import as_numbers, restored

TRANSPOSE = Kernel("array/transpose.comp")
THREADS = 256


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
    if form.size and source.ndim > 1 and not has_setting():
        along = order.index(source.ndim - 1)
        if along != source.ndim - 1 and min(shape[along], shape[-1]) >= 32:
            return _tiled(source, form, steps, along)
    return restored(strided(source, shape, steps, channels=form.channels), x.dtype)


def _tiled(source: Buffer, form: Form, steps: list[int], along: int) -> Buffer:
    """Transpose the planes of the result's last axis and its axis `along`, the source's last."""
    side = 32 if form.dtype.itemsize == 8 else 64
    height, width = form.shape[along], form.shape[-1]
    planes = (*form.shape[:along], 1, *form.shape[along + 1 : -1], 1)
    tiles = ceil_div(width, side), ceil_div(height, side)
    (out,) = TRANSPOSE.using(type=glsl_type(form.dtype), side=side)(
        cover(tiles[0] * tiles[1] * form.size // (height * width) * THREADS, THREADS),
        source=Fused(source),
        source_start=Fused(position(planes, steps)),
        target_start=Fused(position(planes, strides(form.shape))),
        size=(width, height),
        tiles=tiles,
        source_step=steps[-1],
        target_step=strides(form.shape)[along],
        target=New(form, fused=True),
    )
    return out
