"""What the algorithms share: an array seen as lines, and the geometry of their launches."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

from ..dtypes import UINT32, Shape, stored
from ..ir.buffer import Buffer
from ..ir.dispatch import Geometry
from ..ir.elementwise import take
from ..ir.limits import usable_subgroup
from ..ir.reduction import Lines as Lines
from ..ir.terms import Operand, Term, position, reshaped, term
from ..kernel.coverage import govern
from ..kernel.evaluate import evaluate
from ..kernel.trace import limits


def power_of_two(value: int, low: int, high: int) -> int:
    """The least power of two that reaches `value`, kept between two others."""
    return min(max(1 << max(value - 1, 0).bit_length(), low), high)


def subgroup() -> int:
    """The lanes that the subgroup paths may count on, or 0."""
    return usable_subgroup(limits())


def lanes(geometry: Geometry) -> int:
    """Threads in each team of these workgroups: a subgroup if they divide into such, else 1."""
    size, threads = subgroup(), geometry.group_threads
    fits = size and threads == geometry.local[0] and threads % size == 0 and threads <= size**2
    return size if fits else 1


def tile_of(geometry: Geometry) -> int:
    """Elements that one workgroup takes."""
    return geometry.group_threads * geometry.items


def governed(
    x: Term, auto: Geometry, main: bool, suits: bool | Callable[[Geometry], bool], work: int = 1
) -> tuple[Term, Geometry]:
    """The operand and the geometry for a launch over x, under the node's setting if it is `main`.

    A setting that the kernel cannot follow governs a launch of its own, which reads x for it.
    """
    if not main:
        return x, auto
    geometry = govern(x, auto, flat=True, work=work)
    if geometry == replace(auto, main=True) or (suits(geometry) if callable(suits) else suits):
        return x, geometry
    return term(evaluate(x, main=True)), auto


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
