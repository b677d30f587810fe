"""Tables as 32-bit words, so that nodes which only move rows need no code of their own for them."""

from kernelwire.kernel import UINT32, Buffer, DType, Form, Operand, Term, evaluate, take_rows


def word_count(dtype: DType) -> int:
    return Form((), dtype).nbytes // 4


def as_words(x: Buffer) -> Buffer:
    """`x` with one more axis, for the words of each element.

    That axis is marked as channels, so a dispatch setting still counts elements.
    """
    return x.view((*x.shape, word_count(x.dtype)), UINT32, channels=True)


def as_numbers(x: Buffer) -> Buffer:
    """A table as its words, and any other array as it is."""
    return as_words(x) if x.dtype.names else x


def restored(moved: Term | Buffer, dtype: DType) -> Term | Buffer:
    """What was made from `as_numbers`, as a table again if `dtype` is a table's."""
    return evaluate(moved, main=True).view(moved.shape[:-1], dtype) if dtype.names else moved


def gather_rows(x: Buffer, rows: Operand, axes: int = 1, main: bool = False) -> Buffer:
    """`take_rows` of an array or a table, as a buffer."""
    moved = evaluate(take_rows(as_numbers(x), rows, axes), main=main)
    return moved.view(moved.shape[:-1], x.dtype) if x.dtype.names else moved
