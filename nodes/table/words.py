"""Tables as 32-bit words, so that nodes which only move rows need no code of their own for them."""

from kernelwire.dtypes import UINT32, DType, stored
from kernelwire.kernel import Buffer, Term, evaluate


def word_count(dtype: DType) -> int:
    return stored(dtype).itemsize // 4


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
