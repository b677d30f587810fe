"""The case tables of marching squares and marching cubes, worked out from one rule.

A corner of a cell is a number whose bit k is its step along axis k, and a case has a bit for each
corner that lies above the level. The rule: on a square, one segment cuts off each run of such
corners. It looks at nothing but the square, so two cubes agree on the face that they share, and
that closes the surface. A cube's segments join into loops, and triangles fill those.
"""

from functools import cache
from itertools import product
from math import inf, prod
from typing import TypeAlias

import numpy as np

from kernelwire.kernel import Array

# An edge of a cell: its two corners, the lower first. A piece is a segment or a triangle.
Edge: TypeAlias = tuple[int, int]
Piece: TypeAlias = tuple[Edge, ...]

# Bits of a packed edge: 3 for its lower corner and 2 for its axis.
EDGE_BITS = 5


@cache
def table(axes: int) -> Array:
    """A row for each case: its pieces, each as packed edges, and then zeros."""
    cases = [pieces(case, axes) for case in range(2**2**axes)]
    rows = np.zeros((len(cases), max(map(len, cases)) + 1), np.int32)
    for row, own in zip(rows, cases, strict=True):
        row[: len(own)] = [_packed(piece) for piece in own]
    return rows


def _packed(piece: Piece) -> int:
    codes = (low | ((high - low).bit_length() - 1) << 3 for low, high in piece)
    return sum(code << EDGE_BITS * place for place, code in enumerate(codes))


def pieces(case: int, axes: int) -> list[Piece]:
    if axes == 2:
        return list(_segments(case, _ring(0, 1, 0)))
    following: dict[Edge, Edge] = {}
    for axis, side in product(range(3), range(2)):
        # Anticlockwise from outside the cube, so that each edge ends one segment and starts one.
        ring = _ring((axis + 1) % 3, (axis + 2) % 3, side << axis)
        following.update(_segments(case, ring if side else ring[::-1]))
    triangles: list[Piece] = []
    while following:
        loop = [min(following)]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        triangles += _filled(case, tuple(loop))[1]
    return triangles


def _ring(first: int, second: int, start: int) -> list[int]:
    return [start, start | 1 << first, start | 1 << first | 1 << second, start | 1 << second]


def _segments(case: int, ring: list[int]) -> list[tuple[Edge, Edge]]:
    """From each edge on which the ring rises above the level to the next on which it falls."""
    sides = list(zip(ring, [*ring[1:], ring[0]], strict=True))
    crossed = [(a, b) for a, b in sides if (case >> a ^ case >> b) & 1]
    edges = [(min(side), max(side)) for side in crossed]
    rising = [at for at, (_, end) in enumerate(crossed) if case >> end & 1]
    return [(edges[at], edges[(at + 1) % len(edges)]) for at in rising]


@cache
def _filled(case: int, loop: tuple[Edge, ...]) -> tuple[float, list[Piece]]:
    """The triangles whose diagonals stray least from the surface in all, and by how much."""
    best: tuple[float, list[Piece]] = (0 if len(loop) < 3 else inf), []
    for apex in range(1, len(loop) - 1):
        error = 0.0
        triangles: list[Piece] = [(loop[0], loop[apex], loop[-1])]
        for part in (loop[: apex + 1], loop[apex:]):
            if len(part) > 2:
                inner, more = _filled(case, part)
                error, triangles = error + inner + _stray(case, part[0], part[-1]), triangles + more
        best = (error, triangles) if error < best[0] else best
    return best


@cache
def _stray(case: int, first: Edge, second: Edge) -> float:
    """How far from 0 a diagonal's middle is, in a trilinear blend of corners that are -1 and 1."""
    middle = [sum(corner >> k & 1 for corner in first + second) / 4 for k in range(3)]
    if 0 in middle or 1 in middle:
        # The neighbour could draw a diagonal in this face too, and four triangles would meet there.
        return inf
    weights = (prod(m if c >> k & 1 else 1 - m for k, m in enumerate(middle)) for c in range(8))
    return abs(sum(weight if case >> c & 1 else -weight for c, weight in enumerate(weights)))
