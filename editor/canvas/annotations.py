"""Painting frames, notes and reroute points. Their words stay readable as the view zooms out."""

from typing import NamedTuple

from .. import colors
from ..colors import Color, faded
from ..engine import FrameColor
from ..model.geometry import Box, Point
from ..scene.paths import title_box
from .pen import NORMAL, Pen

# The heights in pixels that a frame's title and a note's text keep, the latter if it has room.
TITLE_TEXT, NOTE_TEXT = 15, 14
LEADING = 1.2


class FrameAppearance(NamedTuple):
    title: str
    color: FrameColor
    box: Box
    lit: bool


class NoteAppearance(NamedTuple):
    text: str
    width: float
    height: float
    selected: bool


class RerouteAppearance(NamedTuple):
    place: Point
    color: Color
    selected: bool


def paint_frame(pen: Pen, frame: FrameAppearance) -> int:
    color, title = colors.FRAMES[frame.color], title_box(frame.box, pen.zoom)
    edge = colors.SELECTED if frame.lit else faded(color, 0.4)
    pen.box(frame.box._replace(top=title.top), faded(color, 0.07), 8, edge)
    pen.box(title, faded(color, 0.16), 8)
    size = max(20, TITLE_TEXT / pen.zoom)
    # Far out, a title may be longer than its frame is wide.
    room = Box.at(
        (title.left + size / 2, title.top), max(title.width - size, 8 * size), title.height
    )
    pen.text(frame.title, room, color, size, "bold")
    return pen.parent


def paint_note(pen: Pen, note: NoteAppearance, with_text: bool) -> int:
    text, width, height, selected = note
    box = Box(0, 0, width, height)
    pen.box(box, colors.NOTE, 6, colors.SELECTED if selected else colors.NOTE_EDGE)
    if not with_text:
        return pen.parent
    inner, size = box.grown(-10), max(NOTE_TEXT / pen.zoom, NORMAL)
    while True:
        # Glyphs are whole pixels high, so the text is wrapped at the size at which it is drawn.
        size = max(int(size * pen.scale + 0.3), 1) / pen.scale
        most = max(int(inner.height // (size * LEADING)), 1)
        lines = pen.metrics.wrapped(text, inner.width * 0.98, size, most + 1)
        if len(lines) <= most or size <= NORMAL or size * pen.scale <= 1:
            break
        size -= 1 / pen.scale
    lines = pen.metrics.wrapped(text, inner.width * 0.98, size, most)
    pen.lines(lines, inner, colors.NOTE_TEXT, size, size * LEADING)
    for inset in (8, 12):
        pen.stroke([(width - inset, height - 4), (width - 4, height - inset)], colors.NOTE_EDGE)
    return pen.parent


def paint_reroute(pen: Pen, point: RerouteAppearance) -> int:
    radius = max(6, 3.5 / pen.zoom)
    if point.selected:
        pen.dot(point.place, radius + 2.5 / pen.zoom, colors.SELECTED, colors.CLEAR)
    pen.dot(point.place, radius, point.color, colors.CANVAS)
    return pen.parent
