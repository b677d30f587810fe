"""Painting the minimap. Its nodes are one picture, which costs a frame the same however many."""

import dearpygui.dearpygui as dpg
import numpy as np

from .. import colors
from ..board import chrome
from ..board.board import Board
from ..colors import faded
from ..engine import Array
from ..model.geometry import Box
from ..widgets.thumbnails import TextureRegistry
from .pen import Pen


class MinimapPainter:
    def __init__(self, parent: int, board: Board, textures: TextureRegistry) -> None:
        self._board, self._textures = board, textures
        self._item: int = dpg.add_draw_node(parent=parent)
        self._texture: int | None = None
        self._mapped: object = None

    def paint(self, under: Pen, over: Pen) -> None:
        board, map = self._board, chrome.minimap(self._board)
        if self._mapped != (mapped := map and (map, board.scene.revision)):
            self._mapped = mapped
            dpg.delete_item(self._item, children_only=True)
            if self._texture:
                dpg.delete_item(self._texture)
            self._texture = self._textures.add(self._picture(map)) if map else None
            if map:
                dpg.draw_image(self._texture, map.box[:2], map.box[2:], parent=self._item)
        if map:
            under.box(under.unscaled(map.box), colors.WELL, 6, colors.EDGE)
            seen, room = map.view.box_on_screen(board.view.seen), map.box.grown(-3)
            corners = (Box(*point, *point).within(room).corner for point in (seen[:2], seen[2:]))
            frame = over.unscaled(Box.around(corners).grown(1))
            over.box(frame, faded(colors.TEXT, 0.06), 0, faded(colors.TEXT, 0.7))

    def _picture(self, map: chrome.Minimap) -> Array:
        scene, selection = self._board.scene, set(self._board.state.selection)
        pixels = np.zeros((round(map.box.height), round(map.box.width), 4), np.uint8)
        edges = np.reshape([*scene.notes.values(), *scene.boxes.values()], (-1, 2, 2))
        edges = (edges * map.view.scale + map.view.offset - map.box.corner).round().astype(int)
        fills = [colors.NOTE] * len(scene.notes)
        for id in scene.boxes:
            info, failed = scene.cards[id].info, scene.cards[id].summary.error
            own = colors.header(info.node.type, info.type.family if info.type else None)
            fills.append(colors.SELECTED if id in selection else colors.ERROR if failed else own)
        for ((left, top), (right, bottom)), fill in zip(edges.tolist(), fills, strict=True):
            pixels[top : max(bottom, top + 1), left : max(right, left + 1)] = fill
        return pixels
