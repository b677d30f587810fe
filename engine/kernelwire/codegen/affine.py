"""Positions as sums of bounded integers, so that their coordinates need no division at run time.

A kernel that walks along rows knows a flat position as `row * 192 + j * 3 + 2`, with `j` below 64.
Its coordinates in a shape of (rows, 64, 3) can then be read off, and an `Index` over that shape is
again such a sum. This tells the plan which elements a term reads, and lets the generated code keep
what does not depend on `j` out of its loop. Where a division is needed after all, it becomes a
`Digit` of as few parts as possible.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import gcd

from ..ir.terms import At, Index, Load, Term
from .terms import coalesced


@dataclass(frozen=True)
class Symbol:
    """A shader's int, which lies from 0 to below `size`."""

    name: str
    size: int


@dataclass(frozen=True)
class Digit:
    """The quotient or the remainder of a division of `whole`. It lies from 0 to below `size`."""

    whole: "Affine"
    sign: str
    divisor: int
    size: int


@dataclass(frozen=True)
class Affine:
    """`offset` plus each part times its factor. The largest factor comes first."""

    parts: tuple[tuple[Symbol | Digit, int], ...] = ()
    offset: int = 0

    def __add__(self, other: "Affine | int") -> "Affine":
        if isinstance(other, int):
            return Affine(self.parts, self.offset + other)
        factors = dict(self.parts)
        for part, factor in other.parts:
            factors[part] = factors.get(part, 0) + factor
        parts = sorted((pair for pair in factors.items() if pair[1]), key=lambda pair: -pair[1])
        return Affine(tuple(parts), self.offset + other.offset)

    def __mul__(self, scale: int) -> "Affine":
        parts = tuple((part, factor * scale) for part, factor in self.parts)
        return Affine() + Affine(parts, self.offset * scale)

    def __divmod__(self, divisor: int) -> tuple["Affine", "Affine"]:
        """The quotient and the remainder of a value that is not negative."""
        if any(factor < 0 for _, factor in self.parts):
            return self._digits(divisor)
        multiples = tuple((part, f // divisor) for part, f in self.parts if f % divisor == 0)
        others = tuple((part, f) for part, f in self.parts if f % divisor)
        exact, offset = Affine(multiples, self.offset // divisor), self.offset % divisor
        # Find the largest unit of the divisor that the small parts never reach.
        for count in range(len(others) + 1):
            unit = gcd(divisor, *(factor for _, factor in others[:count]))
            small = Affine(others[count:], offset % unit)
            if small.most < unit:
                break
        units = Affine(tuple((part, f // unit) for part, f in others[:count]), offset // unit)
        quotient, remainder = units._digits(divisor // unit)
        return exact + quotient, remainder * unit + small

    def _digits(self, divisor: int) -> tuple["Affine", "Affine"]:
        if self.most < divisor:
            return Affine(), self
        quotient = Digit(self, "/", divisor, self.most // divisor + 1)
        return Affine(((quotient, 1),)), Affine(((Digit(self, "%", divisor, divisor), 1),))

    @property
    def most(self) -> int:
        """The greatest value that it can have."""
        return self.offset + sum(max(factor, 0) * (part.size - 1) for part, factor in self.parts)

    @property
    def symbols(self) -> set[str]:
        """The names that it depends on."""
        found = ({p.name} if isinstance(p, Symbol) else p.whole.symbols for p, _ in self.parts)
        return set().union(*found)


def symbol(name: str, size: int) -> Affine:
    """The int `name`, which lies from 0 to below `size`."""
    return Affine(((Symbol(name, size), 1),)) if size > 1 else Affine()


def index_at(index: Term, position: Affine) -> Affine | None:
    """The value of an index at a position, or None if it is computed or has edges."""
    if not isinstance(index, Index) or any(axis.edge for axis in index.axes):
        return None
    total = Affine((), index.offset)
    for number, (axis, size) in reversed(list(enumerate(coalesced(index)))):
        position, coordinate = divmod(position, size) if number else (Affine(), position)
        total += (coordinate + axis.shift) * axis.stride
    return total


def loads_at(term: Term, position: Affine) -> Iterator[tuple[Load, Affine | None]]:
    """Each load that the term makes at a position, and where, if that is known."""
    stack: list[tuple[Term, Affine | None]] = [(term, position)]
    seen = set()
    while stack:
        if (visit := stack.pop()) in seen:
            continue
        seen.add(visit)
        part, at = visit
        if isinstance(part, Load):
            yield part, at
        elif isinstance(part, At):
            stack += [(part.index, at), (part.term, at and index_at(part.index, at))]
        else:
            stack += [(operand, at) for operand in part.parts]
