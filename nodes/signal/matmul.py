from dataclasses import replace
from math import prod

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    BOOL,
    FLOAT32,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Shape,
    Term,
    broadcast,
    ceil_div,
    common_shape,
    cover,
    each,
    glsl_type,
    has_setting,
    limits,
    node,
    position,
    promote,
    reshaped,
    term,
)

PLAIN = Kernel("signal/matmul.comp")
TILED = Kernel("signal/matmul_tiled.comp")

# A product with few results splits its sums into slices, to have about this many threads.
BUSY_THREADS = 2**19
# No thread adds more terms than this, which bounds its loop and its rounding error.
LONGEST_SUM = 2**13


def reference(a: Array, b: Array) -> Array:
    dtype = promote(a.dtype, b.dtype)
    wide = np.result_type(dtype, np.float64) if dtype.kind in "fc" else dtype
    return np.asarray(a.astype(wide) @ b.astype(wide), dtype)


@node(reference=reference)
def matmul(a: Buffer, b: Buffer) -> Term | Buffer:
    """The matrix product `a @ b`.

    Axes before the last two are stacks of matrices, which broadcast. So a picture times a 3×3
    matrix mixes its channels.

    Args:
        a: M×K matrices, or one row of K.
        b: K×N matrices, or one column of K.
    """
    if not a.ndim or not b.ndim:
        raise NodeError("a single number is no matrix. `math` multiplies by one.")
    left = a.shape if a.ndim > 1 else (1, *a.shape)
    right = b.shape if b.ndim > 1 else (*b.shape, 1)
    if left[-1] != right[-2]:
        raise NodeError(
            f"a is {a.describe()} and b is {b.describe()}: the rows of a have {left[-1]:,} "
            f"elements, but the columns of b have {right[-2]:,}."
        )
    dtype = promote(a.dtype, b.dtype)
    shape = common_shape(left[:-2], right[:-2]) + a.shape[-2:-1] + b.shape[1:][-1:]
    form = Form(shape, dtype, a.channels and b.ndim == 2)
    if not (a.size and b.size):
        return reshaped(broadcast(term(0, dtype), shape), shape, form.channels)
    if prod(right[:-2]) == 1:
        # With one matrix on the right, the stack on the left is one tall matrix.
        left = (prod(left[:-1]), left[-1])
    return _product(reshaped(term(a, dtype), left), reshaped(term(b, dtype), right), form, True)


def _product(a: Term, b: Term, form: Form, main: bool) -> Buffer:
    (rows, depth), columns = a.shape[-2:], b.shape[-1]
    stack = common_shape(a.shape[:-2], b.shape[:-2])
    governed = main and has_setting()
    tiled = form.dtype == FLOAT32 and min(rows, columns) >= 32 and depth >= 8 and not governed
    # 8×8 results a thread need the fewest loads, but leave a small product with too few threads.
    side = 128 if min(rows, columns) > 64 and form.size >= 2**20 else 64
    tiles = ceil_div(columns, side), ceil_div(rows, side)
    threads = prod(tiles) * prod(stack) * 256 if tiled else form.size
    busy = 1 if limits().software or governed else BUSY_THREADS // (16 if tiled else 1)
    slices = max(min(busy // threads, depth // 64), ceil_div(depth, LONGEST_SUM))
    sums = form if slices == 1 else Form((form.size // columns, slices, columns), form.dtype)

    def starts(shape: Shape) -> Fused:
        return Fused(broadcast(position(shape[:-2]), stack) * prod(shape[-2:]))

    terms = ceil_div(depth, slices)
    if tiled:
        kernel = TILED.using(side=side, wide=columns % 4 == 0)
        # For each term, a thread makes 16 or 64 products, eight in about the time of a load.
        geometry = replace(cover(threads * slices, 256), work=terms * (side // 16) ** 2 // 8)
    else:
        kernel = PLAIN.using(type=glsl_type(form.dtype), boolean=form.dtype == BOOL)
        geometry = each(sums, work=terms) if main else replace(cover(sums.size), work=terms)
    (out,) = kernel(
        geometry,
        a=Fused(a, reuse=tiles[0] if tiled else columns),
        b=Fused(b, reuse=(tiles[1] if tiled else rows) * prod(stack) / prod(b.shape[:-2])),
        a_start=starts(a.shape),
        b_start=starts(b.shape),
        rows=rows,
        columns=columns,
        depth=depth,
        slices=slices,
        sums=New(sums, fused=True),
    )
    if slices == 1:
        return out
    return _product(broadcast(term(1, form.dtype), (1, slices)), term(out), form, False)
