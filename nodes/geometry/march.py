"""Marching squares and cubes: count each cell's pieces, then emit that many from the cell."""

from kernelwire.errors import NodeError
from kernelwire.kernel import (
    FLOAT32,
    INT32,
    Buffer,
    Form,
    Fused,
    Kernel,
    New,
    Term,
    as_float32,
    constant,
    cover,
    each,
    evaluate,
    expand,
    reduce,
    reshaped,
    single,
    strides,
    term,
    zeros,
)

from .cases import EDGE_BITS, table

COUNT = Kernel("geometry/count.comp")
PIECES = Kernel("geometry/pieces.comp")


def marched(x: Buffer, level: float | Buffer | None, axes: int) -> Buffer:
    """N pieces of `axes` vertices of `axes` coordinates, in the order of their cells."""
    if len(x.space) != axes or x.cell != 1:
        advice = " `color` makes a picture gray." if x.cell != 1 else ""
        raise NodeError(
            f"x must be one number at each point of {axes} axes, not {x.describe()}.{advice}"
        )
    values = evaluate(reshaped(as_float32(x), x.space))
    cells = Form(tuple(max(size - 1, 0) for size in x.space), INT32)
    if not cells.size:
        return zeros(Form((0, axes, axes), FLOAT32))
    cases = table(axes)
    variables = {"axes": axes, "row": cases.shape[1], "edge_bits": EDGE_BITS}
    arguments = {
        "values": values,
        "level": Fused(_level(values, level), reuse=cells.size),
        "cases": constant(cases),
        "cells": cells.shape,
        "steps": tuple(strides(x.space)),
    }
    (counts,) = COUNT.using(**variables)(each(cells, work=64), **arguments, counts=New(cells))
    source, copy = expand(counts.view((cells.size,)), cells.size)
    (pieces,) = PIECES.using(**variables)(
        cover(source.size),
        **arguments,
        source=source,
        copy=Fused(copy),
        pieces=New(Form((source.size, axes, axes), FLOAT32)),
    )
    return pieces


def _level(values: Buffer, level: float | Buffer | None) -> Term:
    if level is None:
        low, high = (
            term(reduce(values, "min", skip_nan=True)),
            term(reduce(values, "max", skip_nan=True)),
        )
        return low * 0.5 + high * 0.5
    return as_float32(single("level", level))
