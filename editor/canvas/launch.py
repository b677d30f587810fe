"""A card's launch in one line, for a view that is too far out to read the fields that set it."""

from .. import colors
from ..model.geometry import Box
from ..scene.cards import WIDTH, Card
from .pen import Pen

# Heights of the text in pixels, from the one wanted to the least that can be read.
SIZES = (12, 11, 10, 9)
INSET = 3


def launch_text(card: Card) -> str:
    """Groups × local. For a subgraph or a loop it is the number of launches."""
    groups, local, figures = map(card.part, ("groups", "local", "figures"))
    if groups and local and (card.summary.launch or card.summary.bad_dispatch):
        return f"{groups.value} × {local.value}"
    return figures.text if figures else ""


def paint_launch(pen: Pen, card: Card, box: Box) -> None:
    """On a card too narrow for the line, the time goes under the sizes."""
    text, summary, width = launch_text(card), card.summary, pen.metrics.width
    ink = colors.ERROR if summary.bad_dispatch else colors.TEXT if summary.launch else colors.MUTED
    green = colors.FAINT if summary.stale else colors.GOOD
    room = box._replace(left=INSET / pen.zoom, right=WIDTH - INSET / pen.zoom)
    sizes = [size / pen.zoom for size in SIZES]
    sizes = [size for size in sizes if size <= box.height] or sizes[-1:]

    def largest(line: str) -> float | None:
        return next((size for size in sizes if width(line, size) <= room.width), None)

    size = largest(f"{text}  {summary.time}")
    if size or box.height < 2 * sizes[-1]:
        size = size or sizes[-1]
        line = Box.at((room.left, room.middle[1] - size / 2), room.width, size)
        used = pen.text(summary.time, line, green, size, right=True)
        pen.text(text, line._replace(right=line.right - used), ink, size)
        return
    size = min(largest(text) or sizes[-1], box.height / 2)
    line = Box.at((room.left, room.middle[1] - size), room.width, size)
    pen.text(text, line, ink, size)
    pen.text(summary.time, line.moved((0, size)), green, size, right=True)
