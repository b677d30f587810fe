"""Present: one output fills the window, with the graph's own sliders over a corner of it."""

from collections.abc import Sequence

import dearpygui.dearpygui as dpg

from .canvas import Canvas
from .context import Context
from .model.geometry import Box
from .panels.parameters import ParametersPage
from .viewer.viewer import Viewer
from .widgets.form import Field
from .widgets.style import FIELD, GAP, MARGIN
from .widgets.toolkit import place
from .window.command import Command
from .window.layout import Layout

WIDTH = 340
# The commands that have a button, with its label.
BUTTONS = {
    "Play": "Play",
    "Reset": "Reset",
    "Record…": "Record",
    "Sliders in Present": "Hide",
    "Present": "Leave",
}


class _Sliders(ParametersPage):
    beside_canvas = False

    def _graph_fields(self) -> list[Field]:
        return [one for one in super()._graph_fields() if one.label not in ("title", "description")]


class Presenter:
    def __init__(
        self, context: Context, parent: int, layout: Layout, viewer: Viewer, canvas: Canvas
    ) -> None:
        self.context, self._layout, self._viewer = context, layout, viewer
        self.shows_sliders = True
        self.region = context.toolkit.region(parent)
        self._row = dpg.add_group(horizontal=True, parent=self.region)
        self.buttons: dict[str, int] = {}
        self.sliders = _Sliders(context, self.region, canvas)

    def add_buttons(self, commands: Sequence[Command]) -> None:
        by_label = {one.label: one for one in commands}
        for one in map(by_label.__getitem__, BUTTONS):
            help = f"{one.label}  ({one.keys[0]})"
            button = self.context.toolkit.button(self._row, BUTTONS[one.label], one.run, help)
            self.buttons[one.label] = button

    def toggle(self) -> None:
        """It shows the viewer's node if that is an output or pinned, and else the main output."""
        state, viewer = self.context.state, self._viewer
        self._layout.presenting = not self._layout.presenting
        if self._layout.presenting:
            state.leave(0)
            node = state.root.nodes.get(viewer.id or "")
            if not (node and (node.type == "output" or viewer.pinned)):
                viewer.show_first()
            self.context.client.play_if_animated()

    def update(self, box: Box | None) -> None:
        """`box` is the window's, while it presents."""
        if box is None or not self.shows_sliders:
            place(self.region, None)
            return
        toolkit, client, form = self.context.toolkit, self.context.client, self.sliders.form
        width, margin, top = toolkit.px(WIDTH), toolkit.px(MARGIN), toolkit.px(FIELD + MARGIN)
        fields = dpg.get_item_rect_size(form.item)[1] + 2 * margin if form.widgets else 0
        height = min(top + fields + margin, box.bottom - 2 * margin - top)
        place(
            self.region, (box.right - margin - width, margin, box.right - margin, margin + height)
        )
        self.sliders.update(Box(0, top, width, height), None)
        dpg.hide_item(self.sliders.help)
        dpg.configure_item(self.sliders.region, show=bool(form.widgets))
        dpg.configure_item(self._row, pos=(margin, margin))
        share = (width - 2 * margin + toolkit.px(GAP)) // len(BUTTONS) - toolkit.px(GAP)
        for button in self.buttons.values():
            dpg.configure_item(button, width=share)
        dpg.configure_item(self.buttons["Play"], label="Pause" if client.playing else "Play")
        dpg.bind_item_theme(
            self.buttons["Record…"], toolkit.styles.alarm if client.recording else 0
        )
