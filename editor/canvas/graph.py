"""Painting all that pans and zooms: the grid, notes, fused outlines, wires and cards."""

from math import ceil, log2

import dearpygui.dearpygui as dpg

from .. import theme
from ..model.board import Board
from ..model.geometry import Box, Curve
from ..model.gestures import Connect, Move, Slide
from ..model.mouse import FIELDS_ZOOM, TITLES_ZOOM, Mouse
from ..theme import Color, faded
from ..thumbnails import Thumbnails
from . import colors, node
from .layer import Layer, place
from .pen import SMALL, Pen, Ruler

GRID_STEP = 40
# Things this many pixels out of view are drawn too, so that most frames of a pan add none.
MARGIN = 48
FUSED_FILL: Color = (50, 41, 74, 255)

WireLook = tuple[Curve, Color, float]
NoteLook = tuple[str, float, float, bool]
FusedLook = tuple[tuple[Box, ...], tuple[Curve, ...]]


class GraphPainter:
    def __init__(self, parent: int, board: Board, ruler: Ruler, thumbnails: Thumbnails) -> None:
        self._board, self._ruler, self._thumbnails = board, ruler, thumbnails
        self._grid: int = dpg.add_draw_node(parent=parent)
        self._world: int = dpg.add_draw_node(parent=parent)
        self._notes: Layer[str, NoteLook] = Layer(self._world, self._note)
        self._fused: Layer[int, FusedLook] = Layer(self._world, self._outline)
        self._wires: Layer[object, WireLook] = Layer(self._world, self._wire)
        self._cards: Layer[str, node.Look] = Layer(self._world, self._card)
        self._lens: object = None
        self._shown: object = None
        self._region = Box(0, 0, 0, 0)
        self._step = 1

    def paint(self, mouse: Mouse, running: str | None) -> None:
        board, view = self._board, self._board.view
        if self._lens != (lens := (view.zoom, view.ui, view.size)):
            self._lens, self._shown = lens, None
            self._draw_grid()
            for layer in (self._notes, self._fused, self._wires, self._cards):
                layer.clear()
        place(self._world, view.offset)
        place(self._grid, (round(view.offset[0]) % self._step, round(view.offset[1]) % self._step))
        gesture = mouse.gesture
        lifted = gesture.lifted if isinstance(gesture, Connect) else None
        target = gesture.link if isinstance(gesture, Move) else None
        hover = None if gesture and not isinstance(gesture, Slide) else mouse.hover
        shown = board.scene.revision, board.state.selected_notes, hover, lifted, target, running
        if shown == self._shown and Box.union([self._region, view.seen]) == self._region:
            return
        self._shown, self._region = shown, view.seen.grown(MARGIN / view.scale)
        lit = target or (hover.link if hover else None)
        selection, region = set(board.state.selection), self._region
        wires: dict[object, WireLook] = {}
        for key, link in board.scene.links.items():
            if link.box.meets(region) and link is not lifted:
                color = theme.TEXT if link is lit else colors.TONES[link.tone]
                bright = link is lit or link.node in selection or link.source.node in selection
                wires[key] = link.curve, color if bright else faded(color, 0.72), 2 + 0.6 * bright
        self._wires.show(wires)
        boxes = {id: box for id, box in board.scene.boxes.items() if box.meets(region.grown(8))}
        looks = {
            id: node.Look(
                board.scene.cards[id],
                id in selection,
                id == board.state.active,
                f"{running}.".startswith(f"{board.state.prefix}{id}.") if running else False,
                (hover.pin or hover.part) if hover and hover.node == id else None,
            )
            for id in boxes
        }
        pen = self._pen(0)
        self._cards.show(looks, {id: pen.at(box.corner) for id, box in boxes.items()})
        self._show_notes()
        self._show_fused()

    def _show_notes(self) -> None:
        state, pen = self._board.state, self._pen(0)
        boxes = {id: box for id, box in self._board.scene.notes.items() if box.meets(self._region)}
        looks = {
            id: (state.current.notes[id].text, box.width, box.height, id in state.selected_notes)
            for id, box in boxes.items()
        }
        self._notes.show(looks, {id: pen.at(box.corner) for id, box in boxes.items()})

    def _show_fused(self) -> None:
        scene = self._board.scene
        groups = list(scene.fused())
        number = {id: n for n, members in enumerate(groups) for id in members}
        curves: list[list[Curve]] = [[] for _ in groups]
        for link in scene.links.values() if groups else ():
            if number.get(link.node, -1) == number.get(link.source.node):
                curves[number[link.node]].append(link.curve)
        looks = {
            n: (boxes, tuple(curves[n]))
            for n, members in enumerate(groups)
            if Box.union(boxes := tuple(scene.boxes[id] for id in members)).meets(self._region)
        }
        self._fused.show(looks)

    def _pen(self, parent: int) -> Pen:
        return Pen(parent, self._ruler, self._board.view.scale)

    def _draw_grid(self) -> None:
        """Lines a whole number of pixels apart, which thin out as the view zooms out."""
        view = self._board.view
        step = GRID_STEP * view.scale * 2 ** max(ceil(log2(0.7 / view.zoom)), 0)
        self._step = max(round(step), 8)
        dpg.delete_item(self._grid, children_only=True)
        pen, color = Pen(self._grid, self._ruler, 1), faded(theme.GRID, 0.55)
        for x in range(0, int(view.size[0]), self._step):
            pen.box(Box(x, -self._step, x + 1, view.size[1]), color)
        for y in range(0, int(view.size[1]), self._step):
            pen.box(Box(-self._step, y, view.size[0], y + 1), color)

    def _card(self, parent: int, look: node.Look) -> None:
        node.paint(self._pen(parent), look, self._board.view.zoom, self._thumbnails)

    def _wire(self, parent: int, look: WireLook) -> None:
        (curve, color, thick), pen = look, self._pen(parent)
        if self._board.view.zoom < TITLES_ZOOM:
            pen.stroke([curve[0], curve[-1]], color)
            return
        if self._board.view.zoom >= FIELDS_ZOOM:
            # The dark edge tells which of two wires passes over the other.
            pen.curve(curve, faded(theme.CANVAS, 0.8), thick + 2.5)
        pen.curve(curve, color, thick)

    def _note(self, parent: int, look: NoteLook) -> None:
        (text, width, height, selected), pen = look, self._pen(parent)
        box = Box(0, 0, width, height)
        pen.box(box, colors.NOTE, 6, theme.SELECTED if selected else colors.NOTE_EDGE)
        if self._board.view.zoom >= TITLES_ZOOM:
            inner = box.grown(-10)
            lines = self._ruler.wrapped(
                text, inner.width * 0.98, 15, max(int(inner.height // 18), 1)
            )
            pen.lines(lines, inner, colors.NOTE_TEXT, 15, 18)
            for inset in (8, 12):
                pen.stroke(
                    [(width - inset, height - 4), (width - 4, height - inset)], colors.NOTE_EDGE
                )

    def _outline(self, parent: int, look: FusedLook) -> None:
        """One shape around the cards and their wires: all in the edge's colour, then within it."""
        (boxes, curves), pen = look, self._pen(parent)
        first = min(boxes)
        label = Box.at((first.left, first.top - 22), 150, 22)
        for color, margin in ((theme.FUSED, 9 + max(1.5, 1 / pen.scale)), (FUSED_FILL, 9)):
            for box in (*boxes, label._replace(top=label.top + 7)):
                pen.box(box.grown(margin), color, margin + 3)
            for curve in curves:
                pen.curve(curve, color, 2 * margin)
        if self._board.view.zoom >= FIELDS_ZOOM:
            pen.text(
                f"{len(boxes)} nodes, one launch", label.moved((3, -2)), theme.FUSED, SMALL, "bold"
            )
