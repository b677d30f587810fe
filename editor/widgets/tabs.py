"""`Tabs`: the strip at the top of a panel."""

from collections.abc import Mapping, Sequence

from .. import colors
from ..colors import Color
from ..model.geometry import Box
from .surface import Surface
from .toolkit import Toolkit

HEIGHT = 32


class Tabs:
    """With a title the tabs stand at the right, and otherwise at the left."""

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.surface = Surface(toolkit, parent)
        self.boxes: dict[str, Box] = {}

    def update(
        self,
        width: float,
        names: Sequence[str],
        chosen: str | None,
        title: tuple[str, str] | None = None,
        badges: Mapping[str, tuple[str, Color]] | None = None,
        remark: str = "",
    ) -> str | None:
        """Draw the strip, and give the tab that was just clicked."""
        surface, toolkit = self.surface, self.surface.toolkit
        mouse = surface.mouse
        over = next((name for name, box in self.boxes.items() if box.holds(mouse)), None)
        if surface.fresh(width, toolkit.px(HEIGHT), names, chosen, title, badges, over, remark):
            self._draw(names, chosen, title, badges or {}, over)
            room = (
                width - max((box.right for box in self.boxes.values()), default=0) - toolkit.px(20)
            )
            if remark and room > toolkit.px(60):
                at = width - toolkit.px(10), surface.height / 2
                surface.text(
                    at, remark, colors.MUTED, toolkit.theme.small, width=room, align="right"
                )
        return over if toolkit.input.clicked and over in names else None

    def _draw(
        self,
        names: Sequence[str],
        chosen: str | None,
        title: tuple[str, str] | None,
        badges: Mapping[str, tuple[str, Color]],
        over: str | None,
    ) -> None:
        surface, toolkit = self.surface, self.surface.toolkit
        font = toolkit.theme.small if title else toolkit.theme.text
        pad, bottom, middle = toolkit.px(7 if title else 10), surface.height, surface.height / 2
        labels = {name: f"{name}  {badges[name][0]}" if name in badges else name for name in names}
        widths = {name: toolkit.measure(label, font)[0] + 2 * pad for name, label in labels.items()}
        x = surface.width - sum(widths.values()) - toolkit.px(4) if title else 0
        surface.box((0, bottom - 1, surface.width, bottom), colors.BORDER)
        if title:
            left: float = toolkit.px(10)
            left += (
                surface.text((left, middle), title[0], font=toolkit.theme.bold, width=x - left)
                + pad
            )
            if x - left > toolkit.px(36):
                surface.text((left, middle + 1), title[1], colors.FAINT, font, width=x - left)
        self.boxes = {}
        for name, width in widths.items():
            self.boxes[name] = Box(x, 0, x + width, bottom)
            color = colors.TEXT if name in (chosen, over) else colors.MUTED
            surface.text((x + pad, middle), name, color, font)
            if name in badges:
                surface.text((x + width - pad, middle), *badges[name], font, align="right")
            if name == chosen:
                surface.box(
                    (x + pad, bottom - toolkit.px(2), x + width - pad, bottom), colors.ACCENT
                )
            x += width
