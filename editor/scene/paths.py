"""The shapes of wires and frames on the canvas."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..colors import ColorKey
from ..engine import Socket, Wire
from ..model.edits import FED
from ..model.geometry import Box, Curve, Point, along, curve

# A feedback wire turns this far from its pins, and keeps this far from cards and from its like.
TURN, CLEARANCE, LANE_GAP = 22, 30, 20
# The room around a frame's members, and the height of its title.
FRAME_PAD, FRAME_TITLE = 18, 34
# However far out the view is, a frame's title is this many pixels high.
TITLE_PIXELS = 19


class WirePath(NamedTuple):
    """A wire as it is drawn, through its `reroutes`. It ends at a socket of `node`."""

    source: Wire
    node: str
    socket: Socket
    color_key: ColorKey
    curves: tuple[Curve, ...]
    box: Box
    reroutes: tuple[str, ...] = ()

    @property
    def curve(self) -> Curve:
        """The last stretch, which for most wires is all of it."""
        return self.curves[-1]

    @property
    def line(self) -> list[Point]:
        return [point for stretch in self.curves for point in along(stretch)]

    @property
    def is_feedback(self) -> bool:
        return self.socket == FED


def through(points: Iterable[Point]) -> tuple[Curve, ...]:
    return tuple(curve(start, end) for start, end in pairwise(points))


def running_back(start: Point, end: Point, lane: float) -> tuple[Curve, ...]:
    """Out of an output's right side, back along the height `lane`, and into an input's left."""
    (x0, y0), (x1, y1), bulge = start, end, TURN * 4 / 3
    return (
        (start, (x0 + bulge, y0), (x0 + bulge, lane), (x0, lane)),
        ((x0, lane), (x0, lane), (x1, lane), (x1, lane)),
        ((x1, lane), (x1 - bulge, lane), (x1 - bulge, y1), end),
    )


def free_lane(
    start: Point, end: Point, boxes: Iterable[Box], notes: Collection[Box], taken: Collection[float]
) -> float:
    """The height nearest to both ends at which a wire runs between them clear of every box.

    If it can, it is one that the wire reaches without crossing a note.
    """
    left, right = sorted((start[0], end[0]))
    between = [
        box.grown(CLEARANCE) for box in (*boxes, *notes) if box.left < right and box.right > left
    ]
    edges = [(box.top, -1) for box in between] + [(box.bottom, 1) for box in between]
    heights = [edge + way * n * LANE_GAP for edge, way in edges for n in range(len(taken) + 1)]

    def cost(y: float) -> tuple[bool, float, float]:
        reach = Box.around([start, end, (left, y)])
        return any(map(reach.meets, notes)), abs(y - start[1]) + abs(y - end[1]), y

    heights.sort(key=cost)
    for y in heights:
        is_clear = not any(box.top < y < box.bottom for box in between)
        if is_clear and all(abs(y - other) >= LANE_GAP for other in taken):
            return y
    return min(start[1], end[1]) - 2 * CLEARANCE


def frame_around(members: Sequence[Box]) -> Box:
    box = Box.union(members).grown(FRAME_PAD)
    return box._replace(top=box.top - FRAME_TITLE)


def title_box(frame: Box, zoom: float) -> Box:
    """Where a frame's title is. As the view zooms out it grows upwards, so as to stay readable."""
    bottom = frame.top + FRAME_TITLE
    return frame._replace(top=bottom - max(FRAME_TITLE, TITLE_PIXELS / zoom), bottom=bottom)
