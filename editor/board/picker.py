"""The colour picker: a square of saturation and value, with bars for hue, alpha and gain.

Places are pixels. It keeps its own hue, which a gray does not have.
"""

from collections.abc import Callable
from colorsys import hsv_to_rgb, rgb_to_hsv
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..model.geometry import Box, Point, View

Area: TypeAlias = Literal["square", "hue", "alpha", "gain", "text"]

MARGIN, GAP = 8, 6
HEIGHTS: dict[Area, float] = {"square": 130, "hue": 16, "alpha": 16, "gain": 19, "text": 22}
# The gain's bar runs from 1 to so many doublings.
GAIN_STOPS = 5


@dataclass(eq=False)
class ColorPicker:
    """`change` gets each new colour, and `type` the box of the text when that is clicked.

    `gain` makes light brighter than white. A colour `with_alpha` gets one only when that is set.
    """

    view: View
    corner: Point
    color: list[float]
    change: Callable[[list[float], "ColorPicker"], None]
    type: Callable[[Box, list[float]], None]
    with_alpha: bool = False
    width: float = 200
    is_typed = False
    text = ""

    def __post_init__(self) -> None:
        self.gain = max(*self.color[:3], 1.0)
        self.hsv = rgb_to_hsv(*(max(number, 0) / self.gain for number in self.color[:3]))
        self.with_alpha |= len(self.color) == 4
        self._held: Area | None = None
        self.corner = self.box.within(self.view.screen.grown(-6 * self.view.ui)).corner

    @property
    def areas(self) -> dict[Area, Box]:
        ui, top, areas = self.view.ui, float(MARGIN), {}
        for name, height in HEIGHTS.items():
            if name != "alpha" or self.with_alpha:
                box = Box.at((MARGIN * ui, top * ui), self.width * ui, height * ui)
                areas[name], top = box.moved(self.corner), top + height + GAP
        return areas

    @property
    def box(self) -> Box:
        return Box.union(self.areas.values()).grown(MARGIN * self.view.ui)

    def point(self, pixel: Point, pressed: bool, down: bool) -> None:
        """Follow the left button. A drag stays with the area in which it began."""
        if pressed:
            self._held = next((name for name, box in self.areas.items() if box.holds(pixel)), None)
        if self._held == "text":
            if not down:
                self.type(self.areas["text"], self.color)
        elif self._held:
            self._drag(self._held, pixel)
        self._held = self._held if down else None

    def _drag(self, area: Area, pixel: Point) -> None:
        box, (hue, saturation, value) = self.areas[area], self.hsv
        across = min(max((pixel[0] - box.left) / box.width, 0), 1)
        up = min(max((box.bottom - pixel[1]) / box.height, 0), 1)
        if area == "alpha":
            self.color = [*self.color[:3], round(float(across), 3)]
        else:
            if area == "gain":
                self.gain = round(2 ** (GAIN_STOPS * across), 1)
            else:
                self.hsv = (hue, across, up) if area == "square" else (across, saturation, value)
            rgb = [round(number * self.gain, 3) for number in hsv_to_rgb(*self.hsv)]
            self.color = [*rgb, *self.color[3:]]
        self.change(self.color, self)
