"""`Surface`: a drawlist that is redrawn only when what it shows has changed."""

from typing import Literal, TypeAlias

import dearpygui.dearpygui as dpg

from .. import colors
from ..colors import Color
from ..engine import Array
from ..model.formatting import showable
from ..model.geometry import Point, Rect
from .toolkit import Toolkit

Align: TypeAlias = Literal["left", "middle", "right"]


class Surface:
    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.item = toolkit, dpg.add_drawlist(1, 1, parent=parent)
        self.width = self.height = 1
        self._key: object = None
        self._textures: list[int] = []
        self._grabbed = False

    def fresh(self, width: float, height: float, *shown: object) -> bool:
        """Whether the surface must be redrawn. If so, it has been cleared and given this size."""
        key = width, height, self.toolkit.theme.scale, shown
        if key == self._key:
            return False
        self._key, self.width, self.height = key, max(int(width), 1), max(int(height), 1)
        self.clear()
        dpg.configure_item(self.item, width=self.width, height=self.height)
        return True

    def clear(self) -> None:
        dpg.delete_item(self.item, children_only=True)
        while self._textures:
            dpg.delete_item(self._textures.pop())

    @property
    def pointer(self) -> Point:
        """Where the mouse is from the top left corner, even outside."""
        (x, y), (left, top) = self.toolkit.input.position, dpg.get_item_rect_min(self.item)
        return x - left, y - top

    @property
    def mouse(self) -> Point | None:
        """Where the mouse is, if it is over the surface and nothing covers that."""
        return self.pointer if dpg.is_item_hovered(self.item) else None

    def dragged(self) -> Point | None:
        """How far a drag that began here has just moved. Call it once a frame."""
        was, input = self._grabbed, self.toolkit.input
        pressed = any(dpg.is_mouse_button_clicked(button) for button in range(3))
        self._grabbed = input.down and (was or (pressed and self.mouse is not None))
        return (input.moved if was else (0, 0)) if self._grabbed else None

    def text(
        self,
        at: Point,
        text: str,
        color: Color = colors.TEXT,
        font: int | None = None,
        *,
        width: float | None = None,
        align: Align = "left",
    ) -> float:
        """Draw one line with its middle at the height of `at`, and give its width."""
        font = font or self.toolkit.theme.text
        text = self.toolkit.elided(text, font, 10**4 if width is None else width)
        length, height = self.toolkit.measure(text, font)
        x = at[0] - length * ("left", "middle", "right").index(align) / 2
        corner = round(x), round(at[1] - height / 2)
        item = dpg.draw_text(corner, showable(text), color=color, size=height, parent=self.item)
        dpg.bind_item_font(item, font)
        return length

    def notice(self, text: str) -> None:
        """Draw a message in the middle of an otherwise empty surface."""
        middle, room = (self.width / 2, self.height / 2), self.width - self.toolkit.px(20)
        self.text(middle, text, colors.FAINT, width=room, align="middle")

    def box(
        self, box: Rect, fill: Color = colors.CLEAR, edge: Color = colors.CLEAR, round: float = 0
    ) -> None:
        corners, rounding = (box[:2], box[2:]), self.toolkit.px(round)
        dpg.draw_rectangle(*corners, fill=fill, color=edge, rounding=rounding, parent=self.item)

    def picture(self, pixels: Array, box: Rect) -> None:
        """Draw H×W×4 bytes."""
        self._textures.append(self.toolkit.thumbnails.textures.add(pixels))
        dpg.draw_image(self._textures[-1], box[:2], box[2:], parent=self.item)
