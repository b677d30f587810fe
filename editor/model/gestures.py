"""Drags. Each lasts from a press to its release, and is at most one step of undo."""

from dataclasses import dataclass
from functools import partial
from math import dist

from ..engine import Socket, Wire
from . import adding, edits, wiring
from .board import Board
from .cards import Pin
from .chrome import Minimap
from .fields import Scrub
from .geometry import Box, Curve, Point, along, cross, curve, distance, minus, plus, whole
from .popups import Chooser, Item
from .scene import WirePath
from .summary import ColorKey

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

    def move(self, pointer: Pointer) -> None:
        scene = self.board.scene
        self.box = Box.around([self.origin, self.board.view.to_graph(pointer.at)])
        nodes = sorted(id for id, box in scene.boxes.items() if box.meets(self.box))
        notes = [id for id, box in scene.notes.items() if box.meets(self.box)]
        self.board.state.select([*self._nodes, *nodes], [*self._notes, *notes])


class MoveSelection(Gesture):
    """Moves the selection. A lone unwired node is inserted into the `link` it is dropped on."""

    def __init__(self, board: Board, start: Point) -> None:
        super().__init__(board, start)
        state, document = board.state, board.document
        self._places = {id: document.layout[id] for id in state.selection}
        self._notes = {id: document.notes[id] for id in state.selected_notes}
        wired = {id for link in board.scene.links.values() for id in (link.node, link.source.node)}
        self._loose = state.active if len(self._places) == 1 and state.active not in wired else None
        self.link: WirePath | None = None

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
        board.apply(document, "Move", self)
        if self._loose:
            self.link = self._under(self._loose, board.view.to_graph(pointer.at))

    def _under(self, id: str, pointer: Point) -> WirePath | None:
        scene = self.board.scene
        box = scene.boxes[id]
        lines = {link: along(link.curve) for link in scene.links.values() if link.box.meets(box)}
        under = [link for link, line in lines.items() if any(map(box.holds, line))]
        under.sort(key=lambda link: distance(pointer, lines[link]))
        return next((link for link in under if wiring.insertion(scene, id, link)), None)

    def finish(self) -> None:
        board, id, link = self.board, self._loose, self.link
        if id and link and (way := wiring.insertion(board.scene, id, link)):
            board.apply(wiring.inserted(board.document, id, link, *way), "Move", self)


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
            self._last, self._pixels = pointer.at[0], self._pixels + step / (1 + 9 * pointer.shift)
            self._scrub(self._pixels, self)


class Cut(Gesture):
    """A stroke that removes the wires that it crosses."""

    def __init__(self, board: Board, start: Point) -> None:
        super().__init__(board, start)
        self.stroke = [self.origin]

    def move(self, pointer: Pointer) -> None:
        if dist(place := self.board.view.to_graph(pointer.at), self.stroke[-1]) > 3:
            self.stroke.append(place)

    def finish(self) -> None:
        document, bounds = self.board.document, Box.around(self.stroke)
        for link in self.board.scene.links.values():
            if link.box.meets(bounds) and cross(self.stroke, along(link.curve)):
                document = edits.unwire(document, link.node, link.socket)
        self.board.apply(document, "Cut wires")


class Connect(Gesture):
    """Drags a wire from an output or an empty input, or off the input that it was in."""

    def __init__(self, board: Board, start: Point, id: str, pin: Pin) -> None:
        super().__init__(board, start)
        scene = board.scene
        self.lifted = scene.links.get((id, pin.socket)) if pin.socket else None
        self._source = wiring.spelled(scene.cards[id], pin.port.name) if pin.port else None
        self._id, self._socket, self._fixed = id, pin.socket, scene.pin_place(id, pin)
        if self.lifted:
            self._source, self._fixed = self.lifted.source, self.lifted.curve[0]
        self.color_key: ColorKey = pin.color_key
        self.curve: Curve = curve(self._fixed, self._fixed)
        self.ends: tuple[Wire, str, Socket] | None = None
        self.reason: str | None = None
        self._over: str | None = None
        self._outside = False

    def move(self, pointer: Pointer) -> None:
        view, scene = self.board.view, self.board.scene
        loose = view.to_graph(pointer.at)
        hit = scene.hit(loose, 1.5 * REACH * view.ui / view.scale)
        self._over, self._outside, ends = hit.node, not view.screen.holds(pointer.at), None
        if hit.node and self._source:
            row = hit.part.row if hit.part else None
            socket = hit.pin.socket if hit.pin else row.socket if row else None
            if hit.node != self._source.node:
                socket = socket or wiring.free_input(scene, self._source, hit.node)
            if socket:
                ends, pin = (self._source, hit.node, socket), scene.cards[hit.node].input(socket)
                loose = scene.pin_place(hit.node, pin) if pin else loose
        elif hit.node and self._socket and (hit.node != self._id or (hit.pin and hit.pin.port)):
            card = scene.cards[hit.node]
            pin = hit.pin if hit.pin and hit.pin.port else card.output(None)
            if pin and pin.port:
                ends = wiring.spelled(card, pin.port.name), self._id, self._socket
                loose = scene.pin_place(hit.node, pin)
        if ends != self.ends:
            self.ends, self.reason = ends, ends and wiring.refusal(scene, *ends)
        self.curve = curve(self._fixed, loose) if self._source else curve(loose, self._fixed)

    def finish(self) -> None:
        board = self.board
        if self.reason:
            board.refuse(self.reason)
        elif self.ends:
            self._join(*self.ends)
        elif self._over and self._source and self._over != self._source.node:
            self._offer_sockets(self._source, self._over)
        elif self.lifted:
            unwired = edits.unwire(board.document, self.lifted.node, self.lifted.socket)
            board.apply(unwired, "Remove a wire")
        elif self._over or self._outside:
            return
        elif self._source:
            adding.palette_after(board, self._source)
        elif self._socket:
            adding.palette_before(board, self._id, self._socket)

    def _join(self, source: Wire, id: str, socket: Socket) -> None:
        document = self.board.document
        if self.lifted:
            if (id, socket) == (self.lifted.node, self.lifted.socket):
                return
            document = edits.unwire(document, self.lifted.node, self.lifted.socket)
        self.board.apply(edits.wire(document, source, id, socket), "Wire")

    def _offer_sockets(self, source: Wire, id: str) -> None:
        """The node has no free input, so ask which input or parameter is meant, folded or not."""
        board, rows = self.board, [row for row in self.board.scene.cards[id].rows if row.has_pin]
        reasons = {row: wiring.refusal(board.scene, source, id, row.socket) for row in rows}
        items = [
            Item(row.label, partial(self._join, source, id, row.socket), row.help)
            for row in rows
            if not reasons[row]
        ]
        if items:
            listed = [Item(f"Wire to {id}"), *items]
            board.popup = Chooser(board.view, board.here, lambda _: listed, width=320)
        else:
            board.refuse(next(filter(None, reasons.values()), f"{id} takes no wires."))
