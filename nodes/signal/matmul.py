from dataclasses import replace
from math import prod

import numpy as np

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    BOOL,
    COMPLEX64,
    FLOAT32,
    FLOAT64,
    Array,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Shape,
    Term,
    apply,
    broadcast,
    ceil_div,
    common_shape,
    coordinate,
    cover,
    each,
    evaluate,
    glsl_type,
    has_setting,
    limits,
    node,
    position,
    promote,
    reduce,
    reshaped,
    term,
)

from .tiling import QUADS, tiling_for

PLAIN = Kernel("signal/matmul.comp")
TILED = Kernel("signal/matmul_tiled.comp")

# A product with few results splits its sums into slices, to have about this many threads.
BUSY_THREADS, BUSY_TILED_THREADS = 2**19, 84_000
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
    first, second = reshaped(term(a, dtype), left), reshaped(term(b, dtype), right)
    if not has_setting() and not limits().software:
        if dtype.kind == "f" and form.size * left[-1] == max(a.size, b.size):
            return _by_vector(first, second).view(shape, dtype, form.channels)
        has_room = 16 * b.size <= limits().buffer_bytes
        if dtype == COMPLEX64 and min(left[-2], right[-1]) >= 8 and has_room:
            return _in_real_numbers(first, second, form)
    return _product(first, second, form, True)


def _by_vector(a: Term, b: Term) -> Buffer:
    """With one row or one column, and a matrix that is used once, the product is a reduction."""
    if b.shape[-1] == 1:
        return reduce(a * reshaped(b, (*b.shape[:-2], 1, b.shape[-2])), "sum", -1)
    return reduce(reshaped(a, (*a.shape[:-2], a.shape[-1], 1)) * b, "sum", -2)


def _in_real_numbers(a: Term, b: Term, form: Form) -> Buffer:
    """A complex product as a real one: each element of b becomes [[re, im], [-im, re]]."""
    *stack, depth, columns = b.shape
    number = reshaped(b, (*stack, depth, 1, columns, 1))
    row, column = coordinate((2, 1, 2), 0), coordinate((2, 1, 2), 2)
    imaginary = apply("where", row, -apply("imag", number), apply("imag", number))
    blocks = apply("where", apply("equal", row, column), apply("real", number), imaginary)
    real = _product(
        term(evaluate(a).view((*a.shape[:-1], 2 * depth), FLOAT32)),
        term(evaluate(reshaped(blocks, (*stack, 2 * depth, 2 * columns)))),
        Form((2 * form.size,), FLOAT32),
        main=True,
    )
    return real.view(form.shape, COMPLEX64, form.channels)


def _product(a: Term, b: Term, form: Form, main: bool) -> Buffer:
    (rows, depth), columns = a.shape[-2:], b.shape[-1]
    stack, dtype = common_shape(a.shape[:-2], b.shape[:-2]), form.dtype
    governed = main and has_setting()
    tile = tiling_for(rows, columns, depth, prod(stack), dtype) if main and not governed else None
    down, across = tile.count(rows, columns) if tile else (rows, columns)
    threads = down * across * prod(stack) * (tile.threads if tile else 1)
    busy = 1 if limits().software or governed else BUSY_TILED_THREADS if tile else BUSY_THREADS
    # Tiles that half fill the card lose more by the launch that adds the slices than they gain.
    wanted = 1 if tile and 3 * threads > busy else busy // threads
    slices = max(min(wanted, depth // 64), ceil_div(depth, LONGEST_SUM))
    sums = form if slices == 1 else Form((form.size // columns, slices, columns), dtype)

    def starts(shape: Shape) -> Fused:
        return Fused(broadcast(position(shape[:-2]), stack) * prod(shape[-2:]))

    terms = ceil_div(depth, slices)
    if tile:
        kernel = TILED.using(
            tile=tile,
            quad=QUADS[dtype],
            wide=columns % 4 == 0 and dtype != FLOAT64,
            ragged=depth % tile.slab != 0,
        )
        # For each term, a block takes 16 products, eight in about the time of a load.
        work = terms * 2 * tile.down * tile.across
        geometry = replace(cover(threads * slices, tile.threads), work=work)
    else:
        kernel = PLAIN.using(boolean=dtype == BOOL)
        geometry = each(sums, work=terms) if main else replace(cover(sums.size), work=terms)
    (out,) = kernel.using(type=glsl_type(dtype))(
        geometry,
        a=Fused(a, reuse=across),
        b=Fused(b, reuse=down * prod(stack) / prod(b.shape[:-2])),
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
    if dtype.kind == "f" and not limits().software:
        return reduce(out, "sum", 1).view(form.shape, dtype, form.channels)
    return _product(broadcast(term(1, dtype), (1, slices)), term(out), form, False)
