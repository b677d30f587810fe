"""Painting wires. One that runs back has arrows and a label, since it goes against the rest."""

from typing import NamedTuple

from .. import colors
from ..colors import Color
from ..model.geometry import Box, Curve
from .pen import SMALL, Pen

LABEL = "next pass"
# In pixels: the least height of the label, and the distance between arrows.
LABEL_TEXT, ARROW_STEP = 12, 110
MOST_ARROWS = 40


class WireAppearance(NamedTuple):
    curves: tuple[Curve, ...]
    color: Color
    thick: float
    is_feedback: bool
    # Feedback wires often run side by side, so only one of them has the label.
    is_labelled: bool


def paint_plain(pen: Pen, wire: WireAppearance, far: bool) -> int:
    """A wire of one stretch is one item, which is what most of a large graph is made of."""
    curve = wire.curves[0]
    return (
        pen.line(curve[0], curve[-1], wire.color)
        if far
        else pen.curve(curve, wire.color, wire.thick)
    )


def paint(pen: Pen, wire: WireAppearance, far: bool) -> int:
    for curve in wire.curves:
        pen.curve(curve, wire.color, wire.thick)
    if wire.is_feedback and not far and wire.color != colors.CLEAR:
        _mark(pen, wire.curves[1], wire.color, wire.is_labelled)
    return pen.parent


def _mark(pen: Pen, lane: Curve, color: Color, is_labelled: bool) -> None:
    (start, y), end = lane[0], lane[-1][0]
    length, way = abs(end - start), 1 if end > start else -1
    count = min(max(int(length * pen.zoom / ARROW_STEP), 1), MOST_ARROWS)
    size = max(6, 4 / pen.zoom)
    for number in range(count):
        x = start + (end - start) * (number + 0.5) / count
        back = x - way * size
        pen.stroke([(back, y - size), (x, y), (back, y + size)], color, size / 3)
    height = max(SMALL, LABEL_TEXT / pen.zoom)
    width = pen.metrics.width(LABEL, height) + height
    if is_labelled and length > 3 * width:
        # It sits between two arrows.
        x = start + (end - start) * max(count // 2, 0.25) / count
        box = Box.at((x - width / 2, y - height / 2), width, height)
        pen.box(box, colors.CANVAS, height / 2)
        pen.text(LABEL, box.moved((height / 2, 0)), color, height)
