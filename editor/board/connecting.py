"""The drags that make, cut and reroute wires."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from math import dist

from ..colors import ColorKey
from ..engine import ARRAY_INPUTS, Document, Socket, Wire
from ..model import annotations, edits
from ..model.geometry import Box, Curve, Point, along, cross, curve, distance
from ..scene import wiring
from ..scene.cards import Pin
from ..scene.hits import hit_at
from ..scene.paths import WirePath
from . import adding, feedback
from .board import Board
from .gestures import REACH, Gesture, Pointer
from .popups import Chooser, Item


class Stroke(Gesture):
    """A line that is drawn across wires."""

    def __init__(self, board: Board, start: Point) -> None:
        super().__init__(board, start)
        self.stroke = [self.origin]

    def move(self, pointer: Pointer) -> None:
        if dist(place := self.board.view.to_graph(pointer.at), self.stroke[-1]) > 3:
            self.stroke.append(place)

    def crossed(self) -> Iterator[tuple[WirePath, Point]]:
        """Each wire that it crosses, and where."""
        bounds = Box.around(self.stroke)
        for link in self.board.scene.links.values():
            pieces = pairwise(link.line) if link.box.meets(bounds) else ()
            if piece := next((one for one in pieces if cross(self.stroke, one)), None):
                yield link, Box.around(piece).middle


class Cut(Stroke):
    """Removes the wires that it crosses."""

    def finish(self) -> None:
        document = self.board.document
        for link, _ in self.crossed():
            document = edits.unwire(document, link.node, link.socket)
        self.board.apply(document, "Cut wires")


class Gather(Stroke):
    """Leads the wires that it crosses through new reroute points, one for each source."""

    def finish(self) -> None:
        add_reroutes(self.board, list(self.crossed()))


def add_reroutes(board: Board, crossings: list[tuple[WirePath, Point]]) -> None:
    """Add a point to each wire at its place. Wires that come from one place share a point."""
    bundles: dict[object, list[tuple[WirePath, Point, int]]] = {}
    for link, place in crossings:
        gaps = [distance(place, along(stretch)) for stretch in link.curves]
        stretch = gaps.index(min(gaps))
        if not link.is_feedback:
            bundles.setdefault(link.curves[stretch][0], []).append((link, place, stretch))
    document, added = board.document, []
    for bundle in bundles.values():
        (first, _, stretch), id = bundle[0], edits.fresh_id("reroute", document.reroutes)
        after = first.reroutes[stretch - 1] if stretch else None
        middle = Box.around(place for _, place, _ in bundle).middle
        document = annotations.add_reroute(document, id, first.source, middle, after)
        for link, _, _ in bundle:
            if stretch < len(link.reroutes):
                document = annotations.set_reroute(document, link.reroutes[stretch], after=id)
            else:
                document = annotations.lead_through(document, id, link.node, after)
        added.append(id)
    if added:
        board.apply(document, "Reroute")
        board.state.select(reroutes=added)


class WireDrag(Gesture):
    """A wire in the user's hand, drawn as `curve`. It was `lifted` from its place, or is new.

    `reason` is what speaks against releasing it here, and `hint` what a release would do.
    """

    def __init__(self, board: Board, start: Point, fixed: Point, color_key: ColorKey) -> None:
        super().__init__(board, start)
        self.color_key, self._fixed = color_key, fixed
        self.curve: Curve = curve(fixed, fixed)
        self.lifted: WirePath | None = None
        self.reason: str | None = None
        self.hint = ""


class FeedbackDrag(WireDrag):
    """Drags a feedback wire from an output to an input, or off the input that it feeds."""

    def __init__(self, board: Board, start: Point, id: str, pin: Pin) -> None:
        lifted = board.scene.links.get((id, edits.FED)) if pin.socket else None
        self._output = lifted.source.node if lifted else id
        super().__init__(board, start, board.scene.place_of(self._output, "feeds"), "feedback")
        self.lifted, self._over = lifted, ""

    def move(self, pointer: Pointer) -> None:
        view, scene = self.board.view, self.board.scene
        loose = view.to_graph(pointer.at)
        over = hit_at(scene, loose, 1.5 * REACH * view.ui / view.scale).node
        self._over, self.reason = over if over and over != self._output else "", None
        self.hint = "Drop it on the input that is to take this value on the next pass."
        if self._over and scene.cards[self._over].info.node.type not in ARRAY_INPUTS:
            self.reason = "Only an input or an image node can be fed."
        elif self._over:
            self.reason = wiring.loop_refusal(scene)
        self.curve = curve(self._fixed, loose)

    def finish(self) -> None:
        board = self.board
        if self.reason:
            board.refuse(self.reason)
        elif self._over:
            board.apply(feedback.feeding(board.document, self._output, self._over), "Feed")
        elif self.lifted:
            board.apply(edits.unwire(board.document, self.lifted.node, edits.FED), "Remove a wire")


class Connect(WireDrag):
    """Drags a wire from an output or an empty input, or off the input that it was in.

    One from an output may start at one of that output's reroute points, `via`.
    """

    def __init__(
        self, board: Board, start: Point, id: str, pin: Pin, via: str | None = None
    ) -> None:
        scene = board.scene
        fixed = scene.reroutes[via] if via else scene.pin_place(id, pin)
        super().__init__(board, start, fixed, pin.color_key)
        self.lifted = scene.links.get((id, pin.socket)) if pin.socket else None
        self._source = wiring.spelled(scene.cards[id], pin.port.name) if pin.port else None
        self._id, self._socket, self._via = id, pin.socket, via
        if self.lifted:
            self._source, self._fixed = self.lifted.source, self.lifted.curve[0]
            self._via = next(reversed(self.lifted.reroutes), None)
        self.ends: tuple[Wire, str, Socket] | None = None
        self._over: str | None = None
        self._outside = False

    def move(self, pointer: Pointer) -> None:
        view, scene = self.board.view, self.board.scene
        loose = view.to_graph(pointer.at)
        hit = hit_at(scene, loose, 1.5 * REACH * view.ui / view.scale)
        self._over, self._outside, ends = hit.node, not view.screen.holds(pointer.at), None
        if hit.node and self._source:
            row = hit.part.row if hit.part else None
            socket = hit.pin.socket if hit.pin else row.socket if row else None
            socket = None if socket == edits.FED else socket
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
            ring = ends and wiring.cycle(scene, ends[0], ends[1])
            self.hint = f"A cycle: {ring}. Release to make it a feedback loop." if ring else ""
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
        if wiring.cycle(self.board.scene, source, id):
            feedback.LoopOffer(self.board, document, source, id, socket).show()
        else:
            self.board.apply(self._led(edits.wire(document, source, id, socket), id), "Wire")

    def _led(self, document: Document, reader: str) -> Document:
        """The new wire goes through the point that it was dragged from."""
        return (
            annotations.lead_through(document, self._via, reader, None) if self._via else document
        )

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
