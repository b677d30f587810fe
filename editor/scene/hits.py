"""What lies under the pointer."""

from dataclasses import dataclass
from math import dist

from ..model.geometry import Box, Point, distance, minus
from .cards import Pin
from .parts import Part
from .paths import WirePath
from .scene import Scene

NOTE_GRIP = 16


@dataclass(frozen=True)
class HitTarget:
    """What is at a point: a node and perhaps a pin or part of it, a wire, a note, a reroute
    point, the title of a frame, or nothing.
    """

    node: str | None = None
    pin: Pin | None = None
    part: Part | None = None
    link: WirePath | None = None
    note: str | None = None
    grip: bool = False
    reroute: str | None = None
    frame: str | None = None


def hit_at(scene: Scene, point: Point, reach: float) -> HitTarget:
    """What is on top at a point. Pins and wires are caught from `reach` away."""
    near = Box(*point, *point).grown(reach)
    for id, place in scene.reroutes.items():
        if dist(place, point) <= max(reach * 0.8, 7):
            return HitTarget(reroute=id)
    for id, box in reversed(scene.boxes.items()):
        if not box.meets(near):
            continue
        card, local = scene.cards[id], minus(point, box.corner)
        pin = min(card.pins, key=lambda pin: dist(pin.at, local), default=None)
        # Zoomed far out, the reach is most of a card, and the card is what is meant.
        if pin and dist(pin.at, local) <= (min(reach, 10) if box.holds(point) else reach):
            return HitTarget(id, pin)
        if box.holds(point):
            return HitTarget(
                id, part=next((p for p in card.parts[::-1] if p.box.holds(local)), None)
            )
    gaps = {
        link: distance(point, link.line) for link in scene.links.values() if link.box.meets(near)
    }
    if gaps and min(gaps.values()) <= reach * 0.6:
        return HitTarget(link=min(gaps, key=gaps.__getitem__))
    for id, box in reversed(scene.notes.items()):
        if box.holds(point):
            return HitTarget(note=id, grip=dist(point, box[2:]) < max(NOTE_GRIP, reach))
    return HitTarget()
