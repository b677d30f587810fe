"""Drawings that are kept from frame to frame.

Making a Dear PyGui item costs far more than showing it. So each thing is drawn once, at the
present zoom, when it comes near the view, and a pan only changes the transform above them all.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import Generic, TypeVar

import dearpygui.dearpygui as dpg
import numpy as np

from ..model.geometry import Box, Point, whole

K = TypeVar("K", bound=Hashable)
Appearance = TypeVar("Appearance")

# Dear PyGui keeps an item's drawings in this slot of its children.
DRAWINGS = 2


def place(item: int, at: Point) -> None:
    dpg.apply_transform(item, dpg.create_translation_matrix(whole(at)))


class Layer(Generic[K, Appearance]):
    """Keeps a drawing for each key, and draws it again when its appearance changes.

    `appearance` gives all that a key's drawing depends on, and `draw` makes one item of that.
    """

    def __init__(
        self,
        parent: int,
        appearance: Callable[[K], Appearance],
        draw: Callable[[int, Appearance], int],
        corner: Callable[[K], Point | None] = lambda _: None,
    ) -> None:
        self._item: int = dpg.add_draw_node(parent=parent)
        self._appearance, self._draw, self._corner = appearance, draw, corner
        self._drawn: dict[K, tuple[int, Appearance, Point | None]] = {}
        self._keys: list[K] = []
        self._edges = np.zeros((4, 0))
        self._shown = np.zeros(0, bool)

    def hold(self, boxes: Mapping[K, Box]) -> None:
        """Take these things, from the back to the front, and forget the others."""
        self._keys = list(boxes)
        self._edges = np.array([edge for box in boxes.values() for edge in box]).reshape(-1, 4).T
        for key in self._drawn.keys() - boxes.keys():
            dpg.delete_item(self._drawn.pop(key)[0])
        self._shown = np.array([key in self._drawn for key in self._keys], bool)

    def show(self, region: Box, changed: bool) -> None:
        """Show what meets a region. Unless something has `changed`, what is drawn stays."""
        left, top, right, bottom = self._edges
        wanted = (left <= region.right) & (right >= region.left)
        wanted &= (top <= region.bottom) & (bottom >= region.top)
        for index in np.flatnonzero(self._shown & ~wanted).tolist():
            dpg.delete_item(self._drawn.pop(self._keys[index])[0])
        due = np.flatnonzero(wanted if changed else wanted & ~self._shown).tolist()
        for index in due:
            self._update(self._keys[index])
        self._shown = wanted
        if due:
            items = [self._drawn[self._keys[n]][0] for n in np.flatnonzero(wanted).tolist()]
            if items != dpg.get_item_children(self._item, DRAWINGS):
                dpg.reorder_items(self._item, DRAWINGS, items)

    def _update(self, key: K) -> None:
        appearance, corner, old = self._appearance(key), self._corner(key), self._drawn.get(key)
        if old and old[1] != appearance:
            dpg.delete_item(old[0])
            old = None
        item = old[0] if old else self._draw(self._item, appearance)
        if corner and not (old and old[2] == corner):
            place(item, corner)
        self._drawn[key] = item, appearance, corner

    def clear(self) -> None:
        dpg.delete_item(self._item, children_only=True)
        self._drawn.clear()
        self._shown = np.zeros_like(self._shown)
