"""Taking whole rows of an array or a table by their numbers."""

from math import prod

from ..dtypes import UINT32, Shape, stored
from ..ir.buffer import Buffer
from ..ir.elementwise import take
from ..ir.terms import Operand, Term, position, reshaped, term
from ..kernel.evaluate import evaluate


def row_positions(rows: Operand, row: Shape) -> Term:
    """The flat position of each element of these rows, which have the shape `row`."""
    first = term(rows)
    first = reshaped(first, first.shape + (1,) * len(row))
    return first if prod(row) == 1 else first * prod(row) + position(row)


def take_rows(x: Operand, rows: Operand, axes: int = 1) -> Term:
    """The rows of an array with these flat numbers among its first `axes` axes."""
    whole = term(x)
    row = whole.shape[axes:]
    taken = take(whole, row_positions(rows, row))
    return reshaped(taken, taken.shape, whole.channels and bool(row))


def gather_rows(x: Operand, rows: Operand, axes: int = 1, main: bool = False) -> Buffer:
    """`take_rows` an array or a table, as a buffer."""
    if not (isinstance(x, Buffer) and x.dtype.names):
        return evaluate(take_rows(x, rows, axes), main=main)
    # A table moves as words. As channels, they leave a dispatch setting counting rows.
    words = x.view((*x.shape, stored(x.dtype).itemsize // 4), UINT32, channels=True)
    moved = gather_rows(words, rows, axes, main)
    return moved.view(moved.shape[:-1], x.dtype)
