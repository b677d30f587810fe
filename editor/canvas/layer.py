"""Drawings that are kept from frame to frame.

Making a Dear PyGui item costs far more than showing it. So each thing is drawn once, at the
present zoom, into a node of its own, and a pan or a move only changes a transform.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import Generic, TypeVar

import dearpygui.dearpygui as dpg

from ..model.geometry import Point, whole

K = TypeVar("K", bound=Hashable)
Look = TypeVar("Look")

# Dear PyGui keeps an item's drawings in this slot of its children.
DRAWINGS = 2


def place(item: int, at: Point) -> None:
    dpg.apply_transform(item, dpg.create_translation_matrix(whole(at)))


class Layer(Generic[K, Look]):
    """`draw` gets a parent item and a look, which holds all that the drawing depends on."""

    def __init__(self, parent: int, draw: Callable[[int, Look], None]) -> None:
        self.item: int = dpg.add_draw_node(parent=parent)
        self._draw = draw
        self._drawn: dict[K, tuple[int, Look]] = {}
        self._places: dict[K, Point] = {}

    def show(self, looks: Mapping[K, Look], places: Mapping[K, Point] | None = None) -> None:
        """Show these and no others, from the back to the front."""
        for key, (item, look) in list(self._drawn.items()):
            if key not in looks or looks[key] != look:
                dpg.delete_item(item)
                del self._drawn[key]
                self._places.pop(key, None)
        for key, look in looks.items():
            if key not in self._drawn:
                self._drawn[key] = dpg.add_draw_node(parent=self.item), look
                self._draw(*self._drawn[key])
            if places and self._places.get(key) != places[key]:
                self._places[key] = places[key]
                place(self._drawn[key][0], places[key])
        if places and list(self._drawn) != list(looks):
            self._drawn = {key: self._drawn[key] for key in looks}
            dpg.reorder_items(self.item, DRAWINGS, [item for item, _ in self._drawn.values()])

    def clear(self) -> None:
        dpg.delete_item(self.item, children_only=True)
        self._drawn.clear()
        self._places.clear()
