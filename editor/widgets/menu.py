"""`ContextMenu`: the choices that a right click offers in a panel."""

from collections.abc import Callable, Mapping
from math import dist
from typing import TypeAlias

import dearpygui.dearpygui as dpg

from ..model.formatting import showable
from .toolkit import Toolkit

# What each label does. One that does nothing is greyed.
Choices: TypeAlias = Mapping[str, Callable[[], object] | None]

# Pixels that the mouse may move in a click, before that is a drag.
SLACK = 4


class ContextMenu:
    """It is no popup of the toolkit's, which would swallow the second half of a double click."""

    def __init__(self, toolkit: Toolkit) -> None:
        self.toolkit = toolkit
        self._window = dpg.add_window(
            show=False, no_title_bar=True, no_move=True, autosize=True, min_size=(1, 1)
        )
        dpg.bind_item_theme(self._window, toolkit.styles.popup)
        self.items: dict[str, int] = {}
        self._pressed_at: tuple[float, float] | None = None

    def update(self, choices: Callable[[], Choices]) -> None:
        """Call it once a frame. At the end of a right click it offers the choices, if any."""
        input, right = self.toolkit.input, dpg.mvMouseButton_Right
        is_over = any(map(dpg.is_item_hovered, (self._window, *self.items.values())))
        if self.items and (input.has_keys or input.wheel or (input.any_clicked and not is_over)):
            self.close()
        if dpg.is_mouse_button_clicked(right):
            self._pressed_at = None if dpg.is_mouse_button_double_clicked(right) else input.position
        elif self._pressed_at and dist(self._pressed_at, input.position) > self.toolkit.px(SLACK):
            self._pressed_at = None
        elif self._pressed_at and not dpg.is_mouse_button_down(right):
            self._pressed_at = None
            self._open(choices())

    def close(self) -> None:
        self.items = {}
        dpg.delete_item(self._window, children_only=True)
        dpg.hide_item(self._window)

    def _choose(self, _: int, __: bool, action: Callable[[], object]) -> None:
        self.close()
        action()

    def _open(self, choices: Choices) -> None:
        if not choices:
            return
        toolkit, px, (x, y) = self.toolkit, self.toolkit.px, self.toolkit.input.position
        for label, action in choices.items():
            self.items[label] = dpg.add_selectable(
                label=showable(label),
                enabled=action is not None,
                callback=self._choose,
                user_data=action,
                parent=self._window,
            )
        width = max(toolkit.measure(label, toolkit.theme.text)[0] for label in choices) + px(24)
        height = len(choices) * px(22) + px(14)
        x = x + px(2) if x + width < dpg.get_viewport_client_width() else x - width
        y = y + px(2) if y + height < dpg.get_viewport_client_height() else y - height
        dpg.configure_item(self._window, pos=(int(x), int(y)), show=True)
        dpg.focus_item(self._window)
