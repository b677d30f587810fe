"""Painting one card, in less detail the further out the view is."""

from typing import NamedTuple

from .. import colors
from ..colors import Color, faded
from ..model.geometry import Box
from ..scene.cards import DISPATCH_PARTS, HEADER, LINE, PAD, WIDTH, Card, Pin
from ..scene.detail import Detail
from ..scene.parts import Part
from ..widgets.thumbnails import Thumbnails
from .controls import paint_control
from .launch import paint_launch
from .pen import LARGE, NORMAL, SMALL, TINY, Pen

ROUNDING = 6
# The scale from which outlines can be made out.
FINE = 0.75
# The height in pixels of the launch under a preview.
FAR_FOOTER = 22


class CardAppearance(NamedTuple):
    card: Card
    selected: bool
    active: bool
    running: bool
    hover: Part | Pin | None
    # Where it is, if it is so small that it is drawn in place.
    far: Box | None


def _colors(appearance: CardAppearance) -> tuple[Color, Color | None]:
    """Those of the header, and of the outline if it stands out."""
    info = appearance.card.info
    family = None if info.node.bypass or info.type is None else info.type.family
    edge = None
    if appearance.selected:
        edge = colors.SELECTED if appearance.active else faded(colors.SELECTED, 0.7)
    elif appearance.card.summary.error:
        edge = colors.ERROR
    elif appearance.running:
        edge = colors.ACCENT
    return colors.header(info.node.type, family), edge


def paint_far(pen: Pen, box: Box, appearance: CardAppearance) -> int:
    head, edge = _colors(appearance)
    return pen.box(
        box, colors.ERROR_FILL if appearance.card.summary.error else head, 0, edge or colors.CLEAR
    )


def paint(pen: Pen, appearance: CardAppearance, detail: Detail, thumbnails: Thumbnails) -> None:
    card, (head, edge) = appearance.card, _colors(appearance)
    body, detailed, fine = Box(0, 0, WIDTH, card.height), detail >= Detail.FIELDS, pen.scale >= FINE
    zoom = min(pen.zoom, 0.5)
    header = HEADER if detailed else min(13 / zoom, card.height)
    pen.box(body, colors.NODE, ROUNDING)
    pen.box(Box(0, 0, WIDTH, header), head, ROUNDING)
    if pen.rounds(ROUNDING):
        pen.box(Box(0, header - ROUNDING, WIDTH, header), head)
    footer, figures = card.part("footer"), card.part("figures")
    if detail is Detail.DISPATCH:
        for part in card.parts:
            _part(pen, card, part, part is appearance.hover, thumbnails)
    elif detailed:
        pen.text(card.id, Box(PAD, 0, WIDTH - 2 * PAD, header), colors.TEXT, 11.5 / zoom, "bold")
        for part in card.parts:
            if part.style != "title" and part.name not in DISPATCH_PARTS:
                _part(pen, card, part, part is appearance.hover, thumbnails)
        if footer and (last := figures or card.part("groups")):
            paint_launch(pen, card, footer.box._replace(bottom=last.box.bottom + 3))
    else:
        pen.text(card.id, Box(PAD, 0, WIDTH - PAD, header), colors.TEXT, 11 / zoom)
        if detail is Detail.PREVIEWS:
            _far_body(pen, card, body._replace(top=header), thumbnails)
    if card.info.node.bypass:
        _bypassed(pen, card)
    if edge or fine or detailed:
        pen.box(body, rounding=ROUNDING, edge=edge or colors.EDGE, thick=2 if edge else 1)
    for pin in card.pins if detail >= Detail.PREVIEWS else ():
        if not (detailed or pin.wired or pin.port):
            continue
        color, radius = colors.PORT_COLORS[pin.color_key], 5 if pin.diamond else 4.4
        if pin is appearance.hover:
            radius += 1.6
        if pin.wired or pin.port or not fine:
            solid = color if pin.wired or pin.port else faded(color, 0.7)
            pen.dot(pin.at, radius + 0.3, solid, colors.CLEAR, pin.diamond)
        else:
            pen.dot(pin.at, radius - 0.6, colors.NODE, color, pin.diamond)


def _far_body(pen: Pen, card: Card, box: Box, thumbnails: Thumbnails) -> None:
    """The preview, and under it the launch."""
    if card.part("footer") and box.height > (height := FAR_FOOTER / pen.zoom):
        footer = box._replace(top=box.bottom - height)
        box = box._replace(bottom=box.bottom - height)
        pen.box(footer, colors.FOOTER)
        paint_launch(pen, card, footer)
    box = box.grown(-PAD)
    if (preview := card.summary.preview) and box.height > 20:
        larger = 1 if preview.kind == "queue" else 2
        thumbnails.draw(preview, pen.parent, pen.pixels(box), pen.scale * larger)


def _bypassed(pen: Pen, card: Card) -> None:
    pen.box(Box(0, HEADER, WIDTH, card.height), faded(colors.CANVAS, 0.55), ROUNDING)
    first = next((pin for pin in card.pins if pin.socket and pin.wired), None)
    for pin in card.pins:
        if first and pin.port and pin.wired:
            pen.curve(
                (first.at, (70, HEADER), (150, HEADER), pin.at),
                colors.PORT_COLORS[first.color_key],
                2,
            )


def _part(pen: Pen, card: Card, part: Part, hovered: bool, thumbnails: Thumbnails) -> None:
    box, summary = part.box, card.summary
    ink = colors.ERROR if part.bad else colors.TEXT
    match part.style:
        case "title":
            room = Box(PAD, 0, box.right - (PAD if box.right == WIDTH else 0), HEADER)
            used = pen.text(part.text, room, colors.TEXT, LARGE, "bold")
            rest = room._replace(left=PAD + used + 8)
            pen.text(part.value, rest, faded(colors.TEXT, 0.62), SMALL, right=True)
        case "fold":
            color = faded(colors.TEXT, 1 if hovered else 0.62)
            pen.chevron(box.middle, color, (0, 1 if part.unset else -1))
        case "label" | "ghost" if part.style == "label" or not hovered:
            pen.text(part.text, box._replace(left=box.left + 2), ink)
        case "output":
            pen.text(part.value, box, ink, right=True)
        case "field" | "ghost" | "choice":
            _field(pen, part, hovered)
        case "color" | "component" | "curve" | "gradient":
            paint_control(pen, part, hovered)
        case "code":
            pen.box(box, colors.FIELD_HOVER if hovered else colors.FIELD, 4)
            inner = Box(box.left + 6, box.top + 2, box.right, box.bottom)
            pen.lines(part.value.splitlines(), inner, colors.TEXT, SMALL, LINE, "mono")
        case "check":
            _check(pen, part, hovered)
        case "preview" if summary.preview:
            pen.box(box, colors.WELL, 4)
            thumbnails.draw(summary.preview, pen.parent, pen.pixels(box.grown(-2)), pen.scale)
            if summary.stale:
                pen.box(box, faded(colors.NODE, 0.6), 4)
        case "caption":
            used = pen.text(part.text, box, colors.MUTED, TINY)
            color = colors.WARNING if summary.stale else colors.FAINT
            pen.text(part.value, box._replace(left=box.left + used + 8), color, TINY, right=True)
        case "footer":
            pen.box(box._replace(bottom=card.height), colors.FOOTER, ROUNDING)
            if pen.rounds(ROUNDING):
                pen.box(box._replace(bottom=box.top + ROUNDING), colors.FOOTER)
        case "figure":
            color = colors.FAINT if summary.stale else colors.GOOD
            used = pen.text(part.value, box, color, SMALL, right=True)
            pen.text(part.text, box._replace(right=box.right - used - 6), colors.MUTED, SMALL)
        case "error" | "warning":
            failed = part.style == "error"
            pen.box(box, colors.ERROR_FILL if failed else colors.WARNING_FILL, 4)
            color = colors.ERROR_TEXT if failed else colors.WARNING
            pen.lines(part.text.splitlines(), box.grown(-4).moved((2, 0)), color, TINY, LINE)


def _field(pen: Pen, part: Part, hovered: bool) -> None:
    box = part.box
    fill = colors.ERROR_FILL if part.bad else colors.FIELD_HOVER if hovered else colors.FIELD
    pen.box(box, fill, 4, colors.ERROR if part.bad else colors.CLEAR)
    if part.share:
        pen.box(
            box._replace(right=box.left + max(box.width * part.share, 4)), colors.ACCENT_FILL, 4
        )
    room = Box(box.left + 6, box.top, box.right - 6, box.bottom)
    if part.style == "choice":
        pen.chevron((box.right - 9, box.middle[1]), colors.MUTED)
        room = room._replace(right=box.right - 17)
    ink = faded(colors.TEXT, 0.8) if part.unset else colors.TEXT
    size = NORMAL if part.row else SMALL
    if not part.text:
        pen.text(part.value, room, ink, size)
        return
    # The value matters more than its label, which on a parameter keeps at least a third.
    least = min(pen.metrics.width(part.text, size) + 8, room.width / 3) if part.row else 0
    used = pen.text(part.value, room._replace(left=room.left + least), ink, size, right=True)
    label = room._replace(right=room.right - used - 4)
    if part.row or pen.metrics.width(part.text, size) <= label.width:
        pen.text(part.text, label, colors.TEXT if part.share else colors.MUTED, size)


def _check(pen: Pen, part: Part, hovered: bool) -> None:
    x, y = part.box.right - 7, part.box.middle[1]
    on = bool(part.row and part.row.value)
    fill = colors.ACCENT_FILL if on else colors.FIELD_HOVER if hovered else colors.FIELD
    pen.box(Box(x, y, x, y).grown(7), fill, 3)
    if on:
        pen.stroke([(x - 4, y), (x - 1, y + 3), (x + 4, y - 3.5)], colors.TEXT, 1.6)
    pen.text(part.text, Box(part.box.left + 6, part.box.top, x - 12, part.box.bottom), colors.MUTED)
