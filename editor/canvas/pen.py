"""Drawing into a drawlist in the graph's units, and measuring text to make it fit."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import dearpygui.dearpygui as dpg

from ..colors import CLEAR, Color
from ..model.formatting import showable
from ..model.geometry import Box, Curve, Point
from ..widgets.theme import MONO_SIZE, TEXT_SIZE, Theme

Face: TypeAlias = Literal["text", "bold", "mono"]

TINY, SMALL, NORMAL, LARGE = 13, 14, 15, 16
# Dear PyGui gives whole pixels, so a letter is measured as a run of this many.
RUN = 32


class TextMetrics:
    """The widths of letters, for each unit of a line's height."""

    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self._widths: dict[tuple[Face, str], float] = {}

    def width(self, text: str, size: float, face: Face = "text") -> float:
        widths = self._widths
        return size * sum(widths.get((face, c)) or self._measure(c, face) for c in text)

    @property
    def is_ready(self) -> bool:
        """There are no fonts until the first frame is drawn."""
        return self.width("m", 1) > 0

    def crumb(self, text: str) -> float:
        """The pixels that a label of the breadcrumb takes."""
        return self.width(text, NORMAL * self.theme.scale)

    def _measure(self, letter: str, face: Face) -> float:
        found = dpg.get_text_size(showable(letter) * RUN, font=getattr(self.theme, face))
        if not found:
            return 0
        height = self.theme.px(MONO_SIZE if face == "mono" else TEXT_SIZE)
        self._widths[face, letter] = width = float(found[0]) / RUN / height
        return width

    def fitted(self, text: str, room: float, size: float, face: Face = "text") -> str:
        """The text, cut short with an ellipsis if it is wider than `room`."""
        text = showable(text[:300])
        if self.width(text, size, face) <= room + 0.5:
            return text
        room -= self.width("…", size, face)
        for count, letter in enumerate(text):
            if (room := room - self.width(letter, size, face)) < 0:
                return f"{text[:count].rstrip()}…" if count else ""
        return text

    def wrapped(self, text: str, room: float, size: float, most: int) -> list[str]:
        """At most so many lines that fit. A word longer than a line is broken."""
        lines: list[str] = []
        for paragraph in text[: 200 * most].splitlines():
            line = ""
            for letter in paragraph:
                if line and letter != " " and self.width(line + letter, size) > room:
                    head, space, tail = line.rpartition(" ")
                    lines.append(head if space else line)
                    line = tail if space else ""
                line += letter
            lines.append(line)
        if len(lines) > most:
            lines[most - 1 :] = [self.fitted(f"{lines[most - 1]} …", room, size)]
        return lines


@dataclass
class Pen:
    """Every length is multiplied by `scale`. Edges fall on whole pixels, to be sharp."""

    parent: int
    metrics: TextMetrics
    scale: float

    @property
    def zoom(self) -> float:
        """The scale without that of the interface."""
        return self.scale / self.metrics.theme.scale

    def at(self, point: Point) -> Point:
        return point[0] * self.scale, point[1] * self.scale

    def pixels(self, box: Box) -> Box:
        return Box(*(round(edge * self.scale) for edge in box))

    def unscaled(self, pixels: Box) -> Box:
        return Box(*(edge / self.scale for edge in pixels))

    def rounds(self, radius: float) -> bool:
        """Whether a corner is large enough to be worth the triangles that rounding it takes."""
        return radius * self.scale >= 3 and self.scale >= 0.6

    def width(self, thick: float) -> int:
        """A line's thickness in whole pixels, which takes a third of the triangles of any other."""
        return max(round(thick * self.scale + 0.35), 1)

    def box(
        self,
        box: Box,
        fill: Color = CLEAR,
        rounding: float = 0,
        edge: Color = CLEAR,
        thick: float = 1,
    ) -> int:
        left, top, right, bottom = self.pixels(box)
        item: int = dpg.draw_rectangle(
            (left, top),
            (right, bottom),
            fill=fill,
            color=edge,
            rounding=rounding * self.scale * self.rounds(rounding),
            thickness=self.width(thick),
            parent=self.parent,
        )
        return item

    def text(
        self,
        text: str,
        box: Box,
        color: Color,
        size: float = NORMAL,
        face: Face = "text",
        right: bool = False,
    ) -> float:
        """Write one line, level with the middle of a box and cut to fit it, and give its width."""
        # Each size is another set of glyphs to rasterise, so sizes are whole pixels.
        height = max(int(size * self.scale + 0.3), 1)
        # Zoomed out, text shrinks less than its line does, for as long as it fits.
        roomy = min(
            int(box.height * self.scale * 0.95),
            int(size * 0.8 * self.metrics.theme.scale),
            height + 2,
        )
        if roomy > height and self.metrics.width(text[:300], roomy, face) <= box.width * self.scale:
            height = roomy
        text = self.metrics.fitted(text, box.width * self.scale, height, face)
        if not text:
            return 0
        width = self.metrics.width(text, height, face)
        x = box.right * self.scale - width if right else box.left * self.scale
        y = (box.top + box.bottom) / 2 * self.scale - height / 2
        item = dpg.draw_text(
            (round(x), round(y)), text, color=color, size=height, parent=self.parent
        )
        if face != "text":
            dpg.bind_item_font(item, getattr(self.metrics.theme, face))
        return width / self.scale

    def lines(
        self,
        lines: Iterable[str],
        box: Box,
        color: Color,
        size: float,
        step: float,
        face: Face = "text",
    ) -> None:
        """Lines `step` apart. A box as high as its text keeps them all of one size."""
        for number, line in enumerate(lines):
            top = box.top + number * step + (step - size) / 2
            self.text(line, Box.at((box.left, top), box.width, size), color, size, face)

    def stroke(self, points: Iterable[Point], color: Color, thick: float = 1) -> None:
        scaled = [self.at(point) for point in points]
        dpg.draw_polyline(
            scaled, color=color, thickness=max(thick * self.scale, 1), parent=self.parent
        )

    def line(self, start: Point, end: Point, color: Color) -> int:
        return int(dpg.draw_line(self.at(start), self.at(end), color=color, parent=self.parent))

    def curve(self, curve: Curve, color: Color, thick: float) -> int:
        points = [self.at(point) for point in curve]
        return int(
            dpg.draw_bezier_cubic(
                *points, color=color, thickness=self.width(thick), parent=self.parent
            )
        )

    def dot(
        self, at: Point, radius: float, fill: Color, edge: Color, diamond: bool = False
    ) -> None:
        dpg.draw_circle(
            self.at(at),
            radius * self.scale,
            fill=fill,
            color=edge,
            thickness=self.width(1),
            segments=4 if diamond else round(min(6 + 1.5 * radius * self.scale, 24)),
            parent=self.parent,
        )

    def chevron(self, at: Point, color: Color, towards: Point = (0, 1)) -> None:
        (x, y), (dx, dy) = at, towards
        ends = [(x - 1.7 * dx + side * dy, y - 1.7 * dy + side * dx) for side in (-3.4, 3.4)]
        self.stroke([ends[0], (x + 1.7 * dx, y + 1.7 * dy), ends[1]], color, 1.3)
