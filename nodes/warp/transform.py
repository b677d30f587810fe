import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    Array,
    Buffer,
    Kernel,
    Term,
    apply,
    as_float32,
    constant,
    coordinate,
    describe,
    evaluate,
    node,
    take,
)

from ..buffer.shapes import Sizes
from .spline import Mode, Modes, Order, by_planes, interpolated

TRANSFORM = Kernel("warp/transform.comp")


def _axes(x: Buffer | Array, matrix: Buffer | Array) -> int:
    """How many axes the matrix moves. One with a column for the offset is for all but channels."""
    axes = len(x.space) if isinstance(x, Buffer) else x.ndim
    if matrix.ndim == 0 or matrix.shape == (axes + 1, axes + 1):
        return axes
    rows = matrix.shape[0]
    if matrix.shape not in [(rows,), (rows, rows), (rows, rows + 1)] or not 1 <= rows <= axes:
        raise NodeError(
            f"matrix is {describe(matrix.shape)}, and x has {axes} axes. It must be "
            f"{axes}×{axes}, or its diagonal, or have the offset as one more column."
        )
    return rows


def reference(
    x: Array,
    matrix: Array,
    offset: float | list[float] = 0.0,
    shape: Sizes | None = None,
    order: Order = 3,
    mode: Mode = "constant",
    cval: float = 0,
) -> Array:
    from scipy import ndimage

    axes, narrow = _axes(x, matrix), matrix.astype(np.float32)
    linear = narrow if narrow.ndim == 2 else np.eye(axes) * narrow
    size = shape and shape[:axes]

    def moved(plane: Array) -> Array:
        start = np.asarray(offset, np.float32).tolist()
        out: Array = ndimage.affine_transform(plane, linear, start, size, None, order, mode, cval)
        return out

    return by_planes(moved, x, axes, order)


@node(reference=reference, examples=[{"offset": 0.25}, {"order": 1, "mode": "grid-wrap"}])
def transform(
    x: Buffer,
    matrix: Buffer,
    offset: float | list[float] | Buffer = 0.0,
    shape: Sizes | None = None,
    order: Order = 3,
    mode: Modes = "constant",
    cval: float | Buffer = 0,
) -> Term:
    """Rotate, scale, shear and shift, as `scipy.ndimage.affine_transform`.

    The output at the point p is x at `matrix @ p + offset`, in axis order: row, column.

    Args:
        x: A signal, a picture or a volume, real or complex. Channels are moved alike.
        matrix: N×N for N axes, or its diagonal, or one number for all of that. With one more
            column, and perhaps one more row, it holds the offset too.
        offset: Where in x the first output lies: one number, or one for each axis.
        shape: The size of the result. By default, that of x.
        order: 0 takes the nearest element and keeps the type, as labels need. 1 is linear and 3 a
            cubic spline, in float32.
        mode: What lies beyond the edges, as for `sample`.
        cval: The value there, in the constant modes.
    """
    axes = _axes(x, matrix)
    shape = x.shape[:axes] if shape is None else shape
    if len(shape) < axes or shape[axes:] not in [(), x.shape[axes:]]:
        raise NodeError(f"shape is {list(shape)}, and the matrix moves {axes} axes.")
    whole = evaluate(_with_offset(as_float32(matrix), offset, axes))
    return interpolated(
        TRANSFORM,
        x,
        axes=axes,
        shape=shape[:axes],
        order=order,
        mode=mode,
        cval=cval,
        # With few taps, much of the work is finding a thread's first point.
        rows=4 if order == 3 else 8,
        matrix=whole,
    )


def _with_offset(matrix: Term, offset: float | list[float] | Buffer, axes: int) -> Term:
    """A row for each axis, with the offset as the last column."""
    if matrix.ndim == 2 and matrix.shape[1] > axes:
        return matrix
    start = offset if isinstance(offset, Buffer) else constant(np.array(offset, FLOAT32))
    if start.shape not in [(), (1,), (axes,)]:
        raise NodeError(f"offset is {describe(start.shape)}. Give one number, or {axes}.")
    row, column = (coordinate((axes, axes + 1), axis) for axis in (0, 1))
    if matrix.ndim < 2:
        entries = apply("where", apply("equal", row, column), take(matrix, row), 0)
    else:
        entries = take(matrix, row * axes + column)
    return apply("where", apply("less", column, axes), entries, take(as_float32(start), row))
