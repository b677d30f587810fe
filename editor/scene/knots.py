"""Editing the knots of a curve or a gradient: rows that begin with their position.

A curve's row goes on with its height, and a gradient's with its colour. The card and the inspector
each give the box in which they draw, in their own units.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import dist
from typing import TypeAlias

import numpy as np

from ..engine import Array, node_type
from ..model.geometry import Box, Point

Rows: TypeAlias = list[list[float]]

# Room around the plot, so that a knot at its edge can be caught.
INSET = 6
REACH = 9
HANDLE = 12


@dataclass(frozen=True)
class Knots:
    given: Sequence[Sequence[float]]
    box: Box
    interpolation: str = "linear"

    @cached_property
    def rows(self) -> Rows:
        """All of one width. A stop with no alpha is opaque."""
        width = max(map(len, self.given))
        return [[*map(float, row), 1.0][:width] for row in self.given]

    @property
    def is_curve(self) -> bool:
        return len(self.rows[0]) == 2

    @property
    def plot(self) -> Box:
        """A gradient's handles hang below it."""
        left, top, right, bottom = self.box
        if self.is_curve:
            return self.box.grown(-INSET)
        return Box(left + INSET, top, right - INSET, bottom - HANDLE)

    def span(self, column: int) -> tuple[float, float]:
        """What the plot shows on an axis: 0 to 1, and more if a knot lies beyond."""
        values = [0, 1, *(row[column] for row in self.rows)]
        return min(values), max(values)

    def place(self, row: Sequence[float]) -> Point:
        """Where a knot is drawn."""
        plot, (left, right), (low, high) = self.plot, self.span(0), self.span(1)
        x = plot.left + plot.width * (row[0] - left) / (right - left)
        if not self.is_curve:
            return x, plot.bottom + HANDLE / 2
        return x, plot.bottom - plot.height * (min(max(row[1], low), high) - low) / (high - low)

    def _numbers_at(self, point: Point) -> list[float]:
        plot = self.plot
        parts = (point[0] - plot.left) / plot.width, (plot.bottom - point[1]) / plot.height
        spans = map(self.span, range(1 + self.is_curve))
        return [
            round(low + (high - low) * min(max(part, 0), 1), 3)
            for part, (low, high) in zip(parts, spans, strict=False)
        ]

    def at(self, positions: Array) -> Array:
        """The heights or the colours at these positions, as the node computes them."""
        twin = node_type("curve" if self.is_curve else "ramp").reference
        assert twin
        rest = ("color", True) if self.is_curve else (self.interpolation,)
        return np.asarray(twin(positions, self.rows, *rest))

    def index_at(self, point: Point) -> int | None:
        """The knot under the pointer. A stop is caught anywhere above its handle too."""
        places = [self.place(row) for row in self.rows]
        gaps = [dist(point, at) if self.is_curve else abs(point[0] - at[0]) for at in places]
        return gaps.index(min(gaps)) if min(gaps) <= REACH else None

    def moved(self, index: int | None, point: Point) -> Rows:
        """With a knot at `point`: this one, or with None a new one."""
        numbers = self._numbers_at(point)
        if index is None:
            color = [] if self.is_curve else self.at(np.array(numbers))[0].tolist()
            return sorted([*self.rows, [*numbers, *(round(n, 3) for n in color)]], key=_position)
        return self.replaced(index, [*numbers, *self.rows[index][len(numbers) :]])

    def replaced(self, index: int, row: Sequence[float]) -> Rows:
        rows = [*self.rows[:index], list(row), *self.rows[index + 1 :]]
        return sorted(Knots(rows, self.box).rows, key=_position)

    def without(self, index: int) -> Rows:
        return [*self.rows[:index], *self.rows[index + 1 :]]


def _position(row: Sequence[float]) -> float:
    return row[0]
