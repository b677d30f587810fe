"""`Toolkit`: the theme, styles and input that all widgets share, and helpers that make them."""

from bisect import bisect_right
from collections.abc import Callable, Collection
from typing import Any

import dearpygui.dearpygui as dpg

from ..engine import LruCache
from ..model.formatting import plain, showable
from ..model.geometry import Rect
from .input import Input
from .style import Styles
from .theme import Theme
from .thumbnails import Thumbnails

HELP_WIDTH = 360
_KEPT_WIDTHS = 4096


class Toolkit:
    def __init__(self, scale: float) -> None:
        self.theme = Theme(scale)
        self.styles = Styles(self.theme)
        self.thumbnails = Thumbnails(self.theme)
        self.input = Input()
        self.px = self.theme.px
        self._sizes: LruCache[tuple[str, int], tuple[float, float]] = LruCache(_KEPT_WIDTHS)

    def rescale(self, scale: float) -> None:
        """Text is measured at the new size only after the next frame."""
        self.theme.rescale(scale)
        self.styles.rescale()
        self._sizes.clear()

    def measure(self, text: str, font: int) -> tuple[float, float]:
        return self._sizes.get((text, font)) or self._sizes.put(
            (text, font), tuple(dpg.get_text_size(showable(text), font=font))
        )

    def elided(self, text: str, font: int, width: float) -> str:
        """As much of the text as fits on one line."""
        text = text.replace("\n", "  ")
        if self.measure(text, font)[0] <= width:
            return text
        lengths = range(1, min(len(text), int(width)) + 1)
        most = bisect_right(lengths, width, key=lambda n: self.measure(f"{text[:n]}…", font)[0])
        return f"{text[:most].rstrip()}…"

    def region(self, parent: int, *, padded: bool = False, scrolls: bool = False) -> int:
        """A child window, to be given its box with `place`. One in a window is a filled panel."""
        region = dpg.add_child_window(
            parent=parent,
            border=False,
            always_use_window_padding=padded,
            no_scrollbar=not scrolls,
            no_scroll_with_mouse=not scrolls,
        )
        is_panel = dpg.get_item_parent(parent) is None
        dpg.bind_item_theme(region, self.styles.panel if is_panel else self.styles.clear)
        return int(region)

    def button(
        self, parent: int, label: str, action: Callable[[], object], help: str = "", **more: Any
    ) -> int:
        item = dpg.add_button(label=label, callback=lambda: action(), parent=parent, **more)
        if help:
            self.explain(item, help)
        return int(item)

    def plot(self, parent: int) -> int:
        """An empty plot that fills what is left of its parent."""
        plot = dpg.add_plot(
            width=-1, height=-1, no_menus=True, no_box_select=True, no_mouse_pos=True, parent=parent
        )
        dpg.bind_item_font(plot, self.theme.small)
        return int(plot)

    def explain(self, item: int, help: str) -> None:
        with dpg.tooltip(item, delay=0.45):
            dpg.add_text(showable(plain(help)), wrap=self.px(HELP_WIDTH))


def place(region: int, box: Rect | None) -> None:
    """Put a region at (left, top, right, bottom) in its parent, or hide it."""
    if box is None:
        dpg.hide_item(region)
        return
    left, top, right, bottom = map(round, box)
    width, height = max(right - left, 1), max(bottom - top, 1)
    dpg.configure_item(region, pos=(left, top), width=width, height=height, show=True)


def set_text(field: int, text: str) -> None:
    """Show a value in a field, unless the user is typing there."""
    if not dpg.is_item_active(field):
        dpg.set_value(field, showable(text))


def offer(combo: int, options: Collection[str], **settings: Any) -> str:
    """Give a combo box these options, and tell which is chosen: the first, unless another is."""
    chosen = str(dpg.get_value(combo))
    chosen = chosen if chosen in options else next(iter(options), "")
    dpg.configure_item(combo, items=list(options), default_value=chosen, **settings)
    return chosen
