"""Drags. Each lasts from a press to its release, and is at most one step of undo."""

from dataclasses import dataclass

from ..model import annotations, edits
from ..model.geometry import Box, Point, distance, minus, plus, whole
from ..scene import wiring
from ..scene.parts import Part
from ..scene.paths import WirePath
from .board import Board
from .chrome import Minimap
from .controls import Scrub, knot_mover

REACH = 11
SNAP = 20


@dataclass(frozen=True)
class Pointer:
    """The mouse in one frame. `covered` says that a menu or a panel has it, not the canvas."""

    at: Point = (0, 0)
    left: bool = False
    middle: bool = False
    right: bool = False
    wheel: float = 0
    shift: bool = False
    ctrl: bool = False
    alt: bool = False
    covered: bool = False
    time: float = 0


class Gesture:
    def __init__(self, board: Board, start: Point) -> None:
        self.board, self.start = board, start
        self.origin = board.view.to_graph(start)

    def move(self, pointer: Pointer) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """The button is released."""

    def travel(self, pointer: Pointer) -> Point:
        """How far the pointer has gone in the graph, which may have been zoomed meanwhile."""
        return minus(self.board.view.to_graph(pointer.at), self.origin)


class Pan(Gesture):
    def move(self, pointer: Pointer) -> None:
        self.board.view.hold(self.origin, pointer.at)


class MinimapDrag(Gesture):
    """Pans the view by dragging in the minimap."""

    def __init__(self, board: Board, start: Point, map: Minimap) -> None:
        super().__init__(board, start)
        self.map = map

    def move(self, pointer: Pointer) -> None:
        pixel = Box(*pointer.at, *pointer.at).within(self.map.box).corner
        self.board.view.hold(self.map.view.to_graph(pixel), self.board.view.screen.middle)


class BoxSelect(Gesture):
    def __init__(self, board: Board, start: Point) -> None:
        super().__init__(board, start)
        self.box = Box(*self.origin, *self.origin)
        self._nodes, self._notes = board.state.selection, board.state.selected_notes
        self._points = board.state.selected_reroutes

    def move(self, pointer: Pointer) -> None:
        scene = self.board.scene
        self.box = Box.around([self.origin, self.board.view.to_graph(pointer.at)])
        nodes = sorted(id for id, box in scene.boxes.items() if box.meets(self.box))
        notes = [id for id, box in scene.notes.items() if box.meets(self.box)]
        points = [id for id, place in scene.reroutes.items() if self.box.holds(place)]
        self.board.state.select(
            [*self._nodes, *nodes], [*self._notes, *notes], [*self._points, *points]
        )


class MoveSelection(Gesture):
    """Moves the selection, and the reroute points of the wires that lie within it.

    It joins the `frame` that it is dropped on, and a lone unwired node the `link`.
    """

    def __init__(self, board: Board, start: Point) -> None:
        super().__init__(board, start)
        state, document = board.state, board.document
        self._places = {id: document.layout[id] for id in state.selection}
        self._notes = {id: document.notes[id] for id in state.selected_notes}
        wired = {id for link in board.scene.links.values() for id in (link.node, link.source.node)}
        self._loose = state.active if len(self._places) == 1 and state.active not in wired else None
        self.link: WirePath | None = None
        self.frame: str | None = None
        inner, outer = set[str](), set[str]()
        for link in board.scene.links.values():
            moves = link.node in self._places and link.source.node in self._places
            (inner if moves else outer).update(link.reroutes)
        points = (inner - outer) | state.selected_reroutes
        self._points = {id: document.reroutes[id].position for id in points}
        # Frames do not nest, so one that moves as a whole joins no other.
        carries = annotations.whole_frames(document, self._places, self._notes)
        self._targets = [
            id
            for id, frame in document.frames.items()
            if id in board.scene.frames and (self._places or self._notes) and not carries
            if self._places.keys().isdisjoint(frame.nodes)
            and self._notes.keys().isdisjoint(frame.notes)
        ]

    def move(self, pointer: Pointer) -> None:
        def moved(place: Point) -> Point:
            x, y = plus(place, self.travel(pointer))
            return (
                (round(x / SNAP) * SNAP, round(y / SNAP) * SNAP) if pointer.ctrl else whole((x, y))
            )

        board = self.board
        document = edits.move(board.document, {id: moved(at) for id, at in self._places.items()})
        for id, note in self._notes.items():
            there = note.model_copy(update={"position": moved(note.position)})
            document = edits.set_note(document, id, there)
        for id, place in self._points.items():
            document = annotations.set_reroute(document, id, position=moved(place))
        board.apply(document, "Move", self)
        at = board.view.to_graph(pointer.at)
        self.frame = next((id for id in self._targets if board.scene.frames[id].holds(at)), None)
        if self._loose:
            self.link = self._under(self._loose, at)

    def _under(self, id: str, pointer: Point) -> WirePath | None:
        scene = self.board.scene
        box = scene.boxes[id]
        lines = {link: link.line for link in scene.links.values() if link.box.meets(box)}
        under = [link for link, line in lines.items() if any(map(box.holds, line))]
        under.sort(key=lambda link: distance(pointer, lines[link]))
        return next((link for link in under if wiring.insertion(scene, id, link)), None)

    def finish(self) -> None:
        board, id, link = self.board, self._loose, self.link
        if id and link and (way := wiring.insertion(board.scene, id, link)):
            board.apply(wiring.inserted(board.document, id, link, *way), "Move", self)
        if self.frame:
            joined = annotations.into_frame(board.document, self.frame, self._places, self._notes)
            board.apply(joined, "Move", self)


class Resize(Gesture):
    """Resizes a note by its corner."""

    def __init__(self, board: Board, start: Point, id: str) -> None:
        super().__init__(board, start)
        self._id, self._note = id, board.document.notes[id]

    def move(self, pointer: Pointer) -> None:
        width, height = whole(plus(self._note.size, self.travel(pointer)))
        note = self._note.model_copy(update={"size": (max(width, 80), max(height, 40))})
        self.board.apply(edits.set_note(self.board.document, self._id, note), "Resize", self)


class Slide(Gesture):
    """Changes a number by dragging across it. With Shift it goes a tenth as fast."""

    def __init__(self, board: Board, start: Point, scrub: Scrub) -> None:
        super().__init__(board, start)
        self._scrub, self._last, self._pixels = scrub, start[0], 0.0

    def move(self, pointer: Pointer) -> None:
        if step := (pointer.at[0] - self._last) / self.board.view.ui:
            self._last = pointer.at[0]
            self._pixels += step / 10 if pointer.shift else step
            self._scrub(self._pixels, self)


class KnotDrag(Gesture):
    """Moves a point of a curve or a stop of a gradient."""

    def __init__(self, board: Board, start: Point, id: str, part: Part) -> None:
        super().__init__(board, start)
        self._start = minus(self.origin, board.scene.boxes[id].corner)
        self._move = knot_mover(board, id, part, self._start)

    def move(self, pointer: Pointer) -> None:
        self._move(plus(self._start, self.travel(pointer)), self)
