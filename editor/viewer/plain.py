"""What the viewer shows when no mode applies: a number, a queue, or why there is nothing."""

from ..model.geometry import Box
from ..snapshot import Preview
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit


class PlainView:
    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self._toolkit, self.region = toolkit, toolkit.region(parent)
        self._surface = Surface(toolkit, self.region)

    def update(self, box: Box, preview: Preview | None, has_node: bool) -> None:
        surface, toolkit = self._surface, self._toolkit
        if not surface.fresh(*box.size, preview, has_node):
            return
        if preview:
            inner = Box(0, 0, surface.width, surface.height).grown(-toolkit.px(24))
            toolkit.thumbnails.draw(preview, surface.item, inner, toolkit.theme.scale)
        else:
            surface.notice(
                "It has no value yet." if has_node else "Select a node to see its value."
            )
