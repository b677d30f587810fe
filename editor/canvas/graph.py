"""Painting all that pans and zooms: the grid, frames, notes, fused outlines, wires and cards.

Each kind of thing is a `Layer`, with one method here that gives a thing's appearance and one that
draws that. A frame draws only what has come into view or whose appearance has changed.
"""

from collections.abc import Iterator
from math import ceil, log2
from typing import Any, NamedTuple

import dearpygui.dearpygui as dpg

from .. import colors
from ..board.board import Board
from ..board.connecting import WireDrag
from ..board.gestures import MoveSelection, Slide
from ..board.mouse import Mouse
from ..colors import Color, faded
from ..engine import Socket, top_level
from ..model.annotations import whole_frames
from ..model.geometry import Box, Curve, Point
from ..scene.detail import Detail
from ..scene.hits import HitTarget
from ..scene.paths import WirePath, title_box
from ..widgets.thumbnails import Thumbnails
from . import annotations, card, wires
from .layer import Layer, place
from .pen import SMALL, Pen, TextMetrics

GRID_STEP = 40
# How far pins and outlines reach beyond the box of a card.
MARGIN = 30
FUSED_FILL: Color = (50, 41, 74, 255)

FusedAppearance = tuple[tuple[Box, ...], tuple[Curve, ...]]


class Emphasis(NamedTuple):
    """What is highlighted. A `lifted` wire is being dragged, so it is not drawn in its place."""

    selection: frozenset[str] = frozenset()
    notes: frozenset[str] = frozenset()
    hover: HitTarget = HitTarget()
    lit: WirePath | None = None
    lifted: WirePath | None = None
    running: str | None = None
    reroutes: frozenset[str] = frozenset()
    frames: frozenset[str] = frozenset()


class GraphPainter:
    def __init__(
        self, parent: int, board: Board, metrics: TextMetrics, thumbnails: Thumbnails
    ) -> None:
        self._board, self._scene = board, board.scene
        self._metrics, self._thumbnails = metrics, thumbnails
        self._grid: int = dpg.add_draw_node(parent=parent)
        self._world = world = int(dpg.add_draw_node(parent=parent))
        self._groups: list[FusedAppearance] = []
        self._frames = Layer(world, self._frame_appearance, self._frame)
        self._notes = Layer(world, self._note_appearance, self._note, self._note_corner)
        self._fused: Layer[int, FusedAppearance] = Layer(
            world, lambda n: self._groups[n], self._outline
        )
        self._wires = Layer(world, self._wire_appearance, self._wire)
        self._cards = Layer(world, self._card_appearance, self._card, self._card_corner)
        self._reroutes = Layer(world, self._reroute_appearance, self._reroute)
        self._labelled: tuple[str, Socket] | None = None
        self._reroute_colors: dict[str, Color] = {}
        self._emphasis, self._detail = Emphasis(), Detail.FIELDS
        self._lens: object = None
        self._revision = self._step = -1

    def paint(self, mouse: Mouse, running: str | None) -> None:
        view, scene, layers = self._board.view, self._scene, self._layers
        self._detail = self._board.detail
        if self._lens != (lens := (view.zoom, view.ui, view.size, self._detail)):
            self._lens = lens
            self._draw_grid()
            self._hold_frames()
            for layer in layers:
                layer.clear()
        place(self._world, view.offset)
        place(self._grid, (round(view.offset[0]) % self._step, round(view.offset[1]) % self._step))
        emphasis = self._emphasised(mouse, running)
        changed = (emphasis, scene.revision) != (self._emphasis, self._revision)
        if scene.revision != self._revision:
            self._groups = list(self._outlines())
            self._notes.hold(scene.notes)
            self._fused.hold({n: Box.union(group[0]) for n, group in enumerate(self._groups)})
            self._wires.hold({key: link.box for key, link in scene.links.items()})
            self._cards.hold(scene.boxes)
            back = (key for key, link in scene.links.items() if link.is_feedback)
            self._labelled = max(back, key=lambda key: scene.links[key].box.width, default=None)
            self._hold_frames()
            self._reroutes.hold({id: Box(*at, *at) for id, at in scene.reroutes.items()})
            self._reroute_colors = {
                id: colors.PORT_COLORS[link.color_key]
                for link in scene.links.values()
                for id in link.reroutes
            }
        self._emphasis, self._revision = emphasis, scene.revision
        for layer in layers:
            layer.show(view.seen.grown(MARGIN), changed)

    def _hold_frames(self) -> None:
        zoom, frames = self._board.view.zoom, self._scene.frames
        self._frames.hold(
            {id: Box.union([box, title_box(box, zoom)]) for id, box in frames.items()}
        )

    @property
    def _layers(self) -> tuple[Layer[Any, Any], ...]:
        return self._frames, self._notes, self._fused, self._wires, self._cards, self._reroutes

    def _emphasised(self, mouse: Mouse, running: str | None) -> Emphasis:
        state, gesture = self._board.state, mouse.gesture
        hover = HitTarget() if gesture and not isinstance(gesture, Slide) else mouse.hover
        here = running and running.startswith(state.prefix)
        frames = set(whole_frames(state.current, state.selection, state.selected_notes))
        if isinstance(gesture, MoveSelection) and gesture.frame:
            frames.add(gesture.frame)
        return Emphasis(
            selection=frozenset(state.selection),
            notes=state.selected_notes,
            hover=hover if hover.pin or hover.part else HitTarget(),
            lit=gesture.link if isinstance(gesture, MoveSelection) else hover.link,
            lifted=gesture.lifted if isinstance(gesture, WireDrag) else None,
            running=top_level(running.removeprefix(state.prefix)) if running and here else None,
            reroutes=state.selected_reroutes,
            frames=frozenset(frames),
        )

    def _outlines(self) -> Iterator[FusedAppearance]:
        scene, groups = self._scene, list(self._scene.fused())
        number = {id: n for n, members in enumerate(groups) for id in members}
        curves: list[list[Curve]] = [[] for _ in groups]
        for link in scene.links.values() if groups else ():
            if number.get(link.node, -1) == number.get(link.source.node) and not link.is_feedback:
                curves[number[link.node]] += link.curves
        for members, within in zip(groups, curves, strict=True):
            yield tuple(scene.boxes[id] for id in members), tuple(within)

    def _pen(self, parent: int) -> Pen:
        return Pen(parent, self._metrics, self._board.view.scale)

    def _draw_grid(self) -> None:
        """Lines a whole number of pixels apart, which thin out as the view zooms out."""
        view = self._board.view
        step = GRID_STEP * view.scale * 2 ** max(ceil(log2(0.7 / view.zoom)), 0)
        self._step = max(round(step), 8)
        dpg.delete_item(self._grid, children_only=True)
        pen, color = Pen(self._grid, self._metrics, 1), faded(colors.GRID, 0.55)
        for x in range(0, int(view.size[0]), self._step):
            pen.box(Box(x, -self._step, x + 1, view.size[1]), color)
        for y in range(0, int(view.size[1]), self._step):
            pen.box(Box(-self._step, y, view.size[0], y + 1), color)

    @property
    def _is_far(self) -> bool:
        """Whether a card is one rectangle, which is cheaper to draw again than to transform."""
        return self._detail is Detail.BOXES

    def _card_appearance(self, id: str) -> card.CardAppearance:
        emphasis, hover = self._emphasis, self._emphasis.hover
        return card.CardAppearance(
            self._scene.cards[id],
            selected=id in emphasis.selection,
            active=id == self._board.state.active,
            running=id == emphasis.running,
            hover=(hover.pin or hover.part) if hover.node == id else None,
            far=self._scene.boxes[id] if self._is_far else None,
        )

    def _card_corner(self, id: str) -> Point | None:
        return None if self._is_far else self._pen(0).at(self._scene.boxes[id].corner)

    def _card(self, parent: int, appearance: card.CardAppearance) -> int:
        if appearance.far:
            return card.paint_far(self._pen(parent), appearance.far, appearance)
        pen = self._node_pen(parent)
        card.paint(pen, appearance, self._detail, self._thumbnails)
        return pen.parent

    def _wire_appearance(self, key: tuple[str, Socket]) -> wires.WireAppearance:
        link, emphasis = self._scene.links[key], self._emphasis
        is_lit = link is emphasis.lit
        color = colors.TEXT if is_lit else colors.PORT_COLORS[link.color_key]
        if link is emphasis.lifted:
            color = colors.CLEAR
        elif not is_lit and emphasis.selection.isdisjoint((link.node, link.source.node)):
            color = faded(color, 0.85 if link.is_feedback else 0.7)
        return wires.WireAppearance(
            link.curves, color, 3 if is_lit else 2, link.is_feedback, key == self._labelled
        )

    def _node_pen(self, parent: int) -> Pen:
        """A pen for a drawing of several items."""
        return self._pen(dpg.add_draw_node(parent=parent))

    def _wire(self, parent: int, appearance: wires.WireAppearance) -> int:
        if len(appearance.curves) == 1:
            return wires.paint_plain(self._pen(parent), appearance, self._is_far)
        return wires.paint(self._node_pen(parent), appearance, self._is_far)

    def _frame_appearance(self, id: str) -> annotations.FrameAppearance:
        frame, box = self._board.state.current.frames[id], self._scene.frames[id]
        return annotations.FrameAppearance(
            frame.title, frame.color, box, id in self._emphasis.frames
        )

    def _frame(self, parent: int, appearance: annotations.FrameAppearance) -> int:
        return annotations.paint_frame(self._node_pen(parent), appearance)

    def _reroute_appearance(self, id: str) -> annotations.RerouteAppearance:
        place, color = self._scene.reroutes[id], self._reroute_colors[id]
        return annotations.RerouteAppearance(place, color, id in self._emphasis.reroutes)

    def _reroute(self, parent: int, appearance: annotations.RerouteAppearance) -> int:
        return annotations.paint_reroute(self._node_pen(parent), appearance)

    def _note_appearance(self, id: str) -> annotations.NoteAppearance:
        box, note = self._scene.notes[id], self._board.state.current.notes[id]
        return annotations.NoteAppearance(
            note.text, box.width, box.height, id in self._emphasis.notes
        )

    def _note_corner(self, id: str) -> Point:
        return self._pen(0).at(self._scene.notes[id].corner)

    def _note(self, parent: int, appearance: annotations.NoteAppearance) -> int:
        return annotations.paint_note(self._node_pen(parent), appearance, not self._is_far)

    def _outline(self, parent: int, appearance: FusedAppearance) -> int:
        """One shape around the cards and their wires: all in the edge's colour, then within it."""
        (boxes, curves), pen = appearance, self._node_pen(parent)
        first = min(boxes)
        label = Box.at((first.left, first.top - 22), 150, 22)
        for color, margin in ((colors.FUSED, 9 + max(1.5, 1 / pen.scale)), (FUSED_FILL, 9)):
            for box in (*boxes, label._replace(top=label.top + 7)):
                pen.box(box.grown(margin), color, margin + 3)
            for curve in curves:
                pen.curve(curve, color, 2 * margin)
        if self._detail >= Detail.FIELDS:
            pen.text(
                f"{len(boxes)} nodes, one launch", label.moved((3, -2)), colors.FUSED, SMALL, "bold"
            )
        return pen.parent
