"""How much of each card is shown: less as the view zooms out, and sooner in a crowded graph."""

from enum import IntEnum
from math import sqrt

from ..model.geometry import View

# About the room that a card takes in a tidy graph, with its share of the gaps.
CARD_AREA = 284 * 300


class Detail(IntEnum):
    BOXES = 0
    TITLES = 1
    PREVIEWS = 2
    FIELDS = 3
    # Below this, a launch is one line in large letters, in place of the fields that set it.
    DISPATCH = 4


# For each: the zoom below which it cannot be made out, and the most cards that a frame can afford
# at it. That goes by the cards that could be in view, so that a pan changes nothing.
_LIMITS = {
    Detail.DISPATCH: (0.65, 30),
    Detail.FIELDS: (0.4, 30),
    Detail.PREVIEWS: (0.16, 100),
    Detail.TITLES: (0.16, 300),
}
# From this zoom on everything shows, however large the screen.
FULL_ZOOM = 0.9


def detail_at(view: View, cards: int) -> Detail:
    room = view.size[0] * view.size[1] / view.ui**2 / CARD_AREA
    for detail, (least, most) in _LIMITS.items():
        affordable = min(sqrt(room / most), FULL_ZOOM) if cards > 2 * most else 0
        if view.zoom >= max(least, affordable):
            return detail
    return Detail.BOXES
