"""Boxes, the curve of a wire, and the view that maps the graph to pixels."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import dist
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]
# Left, top, right and bottom. What only draws or places takes any four numbers, or a `Box`.
Rect: TypeAlias = tuple[float, float, float, float]
Curve: TypeAlias = tuple[Point, Point, Point, Point]

LEAST_ZOOM, MOST_ZOOM = 0.02, 3.0
# Around what is framed.
MARGIN = 24


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, corner: Point, width: float, height: float) -> "Box":
        return cls(*corner, corner[0] + width, corner[1] + height)

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Box":
        across, down = zip(*points, strict=True)
        return cls(min(across), min(down), max(across), max(down))

    @classmethod
    def union(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> Point:
        return self.width, self.height

    @property
    def corner(self) -> Point:
        return self.left, self.top

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, point: Point | None) -> bool:
        """None, as for a pointer that is elsewhere, is in no box."""
        if point is None:
            return False
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def meets(self, other: "Box") -> bool:
        left, top, right, bottom = other
        return (
            self.left <= right and left <= self.right and self.top <= bottom and top <= self.bottom
        )

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, by: Point) -> "Box":
        return Box.at(plus(self.corner, by), self.width, self.height)

    def within(self, room: "Box") -> "Box":
        """The box, moved as little as brings it into the room."""
        left = max(min(self.left, room.right - self.width), room.left)
        top = max(min(self.top, room.bottom - self.height), room.top)
        return Box.at((left, top), self.width, self.height)


def plus(a: Point, b: Point) -> Point:
    return a[0] + b[0], a[1] + b[1]


def minus(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1]


def whole(point: Point) -> Point:
    return round(point[0]), round(point[1])


def curve(start: Point, end: Point) -> Curve:
    """The Bézier curve that leaves an output and enters an input level."""
    across, down = end[0] - start[0], abs(end[1] - start[1])
    reach = max(across / 2, min(down / 3, 60), min(-across / 2, 160))
    return start, (start[0] + reach, start[1]), (end[0] - reach, end[1]), end


def along(bent: Curve, pieces: int = 24) -> list[Point]:
    points = []
    for t in (piece / pieces for piece in range(pieces + 1)):
        weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3
        x, y = (sum(w * p[axis] for w, p in zip(weights, bent, strict=True)) for axis in (0, 1))
        points.append((x, y))
    return points


def distance(point: Point, line: Iterable[Point]) -> float:
    """From a point to the nearest place on a line through these points."""

    def to_piece(a: Point, b: Point) -> float:
        (dx, dy), (px, py) = minus(b, a), minus(point, a)
        share = min(max((px * dx + py * dy) / (dx * dx + dy * dy or 1), 0), 1)
        return dist((px, py), (dx * share, dy * share))

    return min(to_piece(a, b) for a, b in pairwise(line))


def cross(one: Iterable[Point], other: Iterable[Point]) -> bool:
    """Whether two lines through points cross."""

    def side(a: Point, b: Point, c: Point) -> bool:
        return (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])

    pieces = list(pairwise(other))
    return any(
        side(a, b, c) != side(a, b, d) and side(c, d, a) != side(c, d, b)
        for a, b in pairwise(one)
        for c, d in pieces
    )


@dataclass
class View:
    """A pixel of the canvas is `offset` plus `scale` times a place in the graph.

    `ui` is the scale of the whole interface, on top of which the user zooms.
    """

    size: Point = (1280, 720)
    offset: Point = (0, 0)
    zoom: float = 1.0
    ui: float = 1.0

    @property
    def scale(self) -> float:
        return self.zoom * self.ui

    @property
    def screen(self) -> Box:
        return Box.at((0, 0), *self.size)

    @property
    def seen(self) -> Box:
        return Box(*self.to_graph((0, 0)), *self.to_graph(self.size))

    def to_screen(self, place: Point) -> Point:
        return plus(self.offset, (place[0] * self.scale, place[1] * self.scale))

    def box_on_screen(self, box: Box) -> Box:
        return Box.at(self.to_screen(box.corner), box.width * self.scale, box.height * self.scale)

    def to_graph(self, pixel: Point) -> Point:
        x, y = minus(pixel, self.offset)
        return x / self.scale, y / self.scale

    def hold(self, place: Point, pixel: Point) -> None:
        """Pan so that a place is at a pixel."""
        self.offset = minus(pixel, (place[0] * self.scale, place[1] * self.scale))

    def zoom_at(self, pixel: Point, factor: float) -> None:
        place = self.to_graph(pixel)
        self.zoom = min(max(self.zoom * factor, LEAST_ZOOM), MOST_ZOOM)
        self.hold(place, pixel)

    def frame(self, box: Box, top: float = MARGIN) -> None:
        """Show all of a box, at no more than its natural size, leaving `top` clear above it."""
        room = self.screen.grown(-MARGIN * self.ui)._replace(top=top * self.ui)
        across, down = room.width / box.width, room.height / box.height
        self.zoom = min(max(min(across, down) / self.ui, LEAST_ZOOM), 1.0)
        self.hold(box.middle, room.middle)

    def include(self, box: Box) -> None:
        """Pan as little as brings a box into view."""
        shown = self.box_on_screen(box)
        self.hold(box.corner, shown.within(self.screen.grown(-MARGIN / 2 * self.ui)).corner)
