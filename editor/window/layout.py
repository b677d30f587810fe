"""Where the panels are, and the gaps between them that can be dragged."""

from dataclasses import dataclass, field

from ..model.geometry import Box
from ..widgets.input import Input
from ..widgets.style import TOP_BAR
from ..widgets.tabs import HEIGHT as TABS

STATUS_BAR, SPLITTER = 24, 4
LEAST_SIDE, LEAST_PANEL = 340, 90
# The inspector's share of the side column while the viewer leads.
SMALL_INSPECTOR = 0.3
SHARES = {"side": 0.3, "inspector": 0.52, "variables": 0.42, "lists": 0.24, "code": 0.46}


@dataclass
class Layout:
    """`shares` are those of the side column, of the inspector in it, and of the dock, which is
    taller for code. `boxes` has each panel that is shown, and `splitters` the gaps. While
    `viewer_leads`, the inspector has no node to show yet and gives the viewer most of its room.
    While `debugging`, the code takes the canvas's place, and the variables the inspector's.
    """

    shares: dict[str, float] = field(default_factory=SHARES.copy)
    dock: str | None = "lists"
    viewer_fills: bool = False
    viewer_leads: bool = False
    presenting: bool = False
    debugging: bool = False
    dragging: str | None = None
    boxes: dict[str, Box] = field(default_factory=dict)
    splitters: dict[str, Box] = field(default_factory=dict)

    @property
    def hides_canvas(self) -> bool:
        return self.debugging and self.dock == "code"

    def arrange(self, width: int, height: int, scale: float, at_start: bool) -> None:
        def px(length: float) -> int:
            return round(length * scale)

        def within(share: float, room: int, least: int) -> int:
            return max(min(round(share * room), room - px(LEAST_PANEL)), min(least, room // 2))

        gap = px(SPLITTER)
        top, bottom = px(TOP_BAR) + 1, height - px(STATUS_BAR) - 1
        work = Box(0, top, width, bottom)
        self.boxes = {"top": Box(0, 0, width, top - 1), "status": Box(0, bottom + 1, width, height)}
        self.splitters = {}
        if self.presenting and not at_start:
            self.boxes = {"viewer": Box(0, 0, width, height), "status": self.boxes["status"]}
            return
        if at_start or self.viewer_fills:
            self.boxes["start" if at_start else "viewer"] = work
            return
        room = bottom - top
        side = width - within(self.shares["side"], width, px(LEAST_SIDE))
        upper = "variables" if self.debugging else "inspector"
        share = min(self.shares[upper], SMALL_INSPECTOR if self.viewer_leads else 1)
        split = top + within(share, room, px(LEAST_PANEL))
        dock = bottom - px(TABS)
        if self.hides_canvas:
            dock = top
        elif self.dock:
            dock = bottom - within(self.shares[self.dock], room, px(LEAST_PANEL))
            self.splitters[self.dock] = Box(0, dock - gap, side - gap, dock)
        self.splitters["side"] = Box(side - gap, top, side, bottom)
        self.splitters[upper] = Box(side, split, width, split + gap)
        if not self.hides_canvas:
            self.boxes["canvas"] = Box(0, top, side - gap, dock - gap)
        self.boxes |= {
            "dock": Box(0, dock, side - gap, bottom),
            "inspector": Box(side, top, width, split),
            "viewer": Box(side, split + gap, width, bottom),
        }

    def follow(self, input: Input, hovered: bool) -> Box | None:
        """Let the mouse drag a splitter, and give the one that it holds or could."""
        (x, y), boxes = input.position, self.splitters.items()
        over = next((name for name, box in boxes if hovered and box.holds((x, y))), None)
        if input.clicked or not input.down:
            self.dragging = over if input.clicked else None
        if self.dragging:
            self.viewer_leads &= self.dragging != "inspector"
            top, (_, bottom, width, _) = self.boxes["top"].bottom, self.boxes["status"]
            down = (y - top) / (bottom - top)
            shares = {"side": 1 - x / width, "inspector": down, "variables": down}
            self.shares[self.dragging] = shares.get(self.dragging, 1 - down)
        return self.splitters.get((self.dragging if input.down else over) or "")
