"""`Scene`: the current document laid out as cards and wires.

`sync` rebuilds only the cards whose node or run has changed. The others stay the same objects, so
painters find what to redraw by comparing them.
"""

from collections.abc import Iterator
from dataclasses import replace
from operator import is_
from typing import Any

from ..colors import ColorKey
from ..engine import ARRAY_INPUTS, Document, Form, Socket, Wire, top_level
from ..model import annotations, edits
from ..model.geometry import Box, Point, plus
from ..model.ports import NodeInfo
from ..model.state import EditorState
from ..snapshot import Snapshot
from . import paths
from .arrange import arranged
from .cards import LINE, PREVIEWS, WIDTH, Card, Pin, card_of, output_color_key
from .parts import ROW
from .paths import WirePath
from .summary import RunSummary, summary_of


def _outline(card: Card) -> object:
    """What the places of cards and wires depend on."""
    return card.height, [(pin.name, pin.at, pin.color_key) for pin in card.pins]


class Scene:
    """`sync` follows the state and the last run. What has not changed stays the same object."""

    def __init__(self, state: EditorState) -> None:
        self.state, self.snapshot = state, Snapshot()
        self.cards: dict[str, Card] = {}
        # From the back to the front.
        self.boxes: dict[str, Box] = {}
        self.links: dict[tuple[str, Socket], WirePath] = {}
        self.notes: dict[str, Box] = {}
        self.frames: dict[str, Box] = {}
        self.reroutes: dict[str, Point] = {}
        self.bounds: Box | None = None
        self.revision = 0
        self._unfolded: set[str] = set()
        self._made_from: dict[str, tuple[Any, ...]] = {}
        self._found_places: dict[str, Point] = {}
        self._guessed_at: int | None = None
        self._wires: dict[str, list[tuple[Socket, Wire]]] = {}
        # For each input that is fed, the output that feeds it.
        self._feeders: dict[str, str] = {}
        self._summarised: dict[str, tuple[object, ...]] = {}
        self._arranged: Document | None = None
        self._place: object = None
        self._shown: Document | None = None
        self._selection: tuple[str, ...] = ()

    @property
    def document(self) -> Document:
        """The current document with a place for every node: the one to edit."""
        current = self.state.current
        unplaced = {id: at for id, at in self._found_places.items() if id in current.nodes}
        unplaced = {id: at for id, at in unplaced.items() if id not in current.layout}
        return edits.move(current, unplaced) if unplaced else current

    def sync(self, snapshot: Snapshot | None = None) -> None:
        state, shown, current = self.state, self._shown, self.state.current
        if self._place != (place := (state.opened, state.path)):
            self._place, self._found_places, self.boxes, shown = place, {}, {}, None
        has_run = snapshot is not None and snapshot is not self.snapshot
        if snapshot and has_run:
            self.snapshot = snapshot
            state.ports.recheck_files()
            if self._guessed_at == state.revision and self._has_results:
                # Nothing has been edited, and the cards' real heights are now known.
                self._found_places, self._guessed_at, shown = {}, None, None
        is_reshaped = shown is None
        if shown is None or has_run or shown.nodes is not current.nodes:
            is_reshaped |= self._make_cards(shown is not None)
        elif shown is current and state.selection == self._selection:
            return
        # A new value or preview, as in each frame of a playing graph, mostly moves nothing.
        if is_reshaped or replace(current, nodes={}) != self._arranged:
            self._place_cards(is_reshaped)
            self._arranged = replace(current, nodes={})
        for id in state.selection:
            self.boxes[id] = self.boxes.pop(id)
        self._shown, self._selection = current, state.selection
        self.revision += 1

    def toggle_fold(self, id: str) -> None:
        self._unfolded ^= {self.state.prefix + id}
        self._shown = None

    def _summary(self, id: str, info: NodeInfo) -> RunSummary:
        """The card's own, unless there is news of its node."""
        snapshot, full = self.snapshot, self.state.prefix + id
        parts = snapshot.nodes, snapshot.previews, snapshot.errors
        sources = info, snapshot.limits, full in snapshot.stale, *(part.get(full) for part in parts)
        last, self._summarised[id] = self._summarised.get(id), sources
        if id in self.cards and last and all(map(is_, sources, last)) and full in snapshot.previews:
            return self.cards[id].summary
        summary, card = summary_of(snapshot, self.state.prefix, id, info), self.cards.get(id)
        return card.summary if card and card.summary == summary else summary

    def _renewed(self, info: dict[str, NodeInfo], summaries: dict[str, RunSummary]) -> bool:
        """Make just the cards that have news, unless some of it could matter to other cards."""
        if info.keys() != self.cards.keys():
            return False
        made = {}
        for id, card in self.cards.items():
            own, summary, last = info[id], summaries[id], card.info
            if own is last and summary is card.summary:
                continue
            joins = [
                (dict(one.node.wires()), annotations.fed_input(one.node)) for one in (own, last)
            ]
            if joins[0] != joins[1] or own.node.type != last.node.type:
                return False
            parts: tuple[Any, ...] = (own, summary, *self._made_from[id][2:])
            made[id] = card_of(id, *parts), parts
            if _outline(made[id][0]) != _outline(card):
                return False
        self.cards = self.cards | {id: card for id, (card, _) in made.items()}
        self._made_from |= {id: parts for id, (_, parts) in made.items()}
        return True

    def _make_cards(self, may_renew: bool) -> bool:
        """Whether any wire or pin has changed, or the size of a card."""
        state, prefix, nodes = self.state, self.state.prefix, self.state.current.nodes
        old, old_wires = self.cards, (self._wires, self._feeders)
        info = {id: state.info(id) for id in nodes}
        summaries = {id: self._summary(id, info[id]) for id in nodes}
        if may_renew and self._renewed(info, summaries):
            return False
        self._wires = {id: list(node.wires()) for id, node in nodes.items()}
        self._feeders = {
            fed: id
            for id, node in nodes.items()
            if (fed := annotations.fed_input(node))
            and fed in nodes
            and nodes[fed].type in ARRAY_INPUTS
        }
        read: dict[str, set[str | None]] = {}
        for wires in self._wires.values():
            for _, wire in wires:
                read.setdefault(wire.node, set()).add(wire.port)

        def color_key(wire: Wire) -> ColorKey:
            ports = info[wire.node].ports.outputs if wire.node in nodes else ()
            port = next((port for port in ports if wire.port in (None, port.name)), None)
            return (
                output_color_key(port, summaries[wire.node], port is ports[0])
                if port
                else "unknown"
            )

        cards, made_from = {}, {}
        for id in nodes:
            incoming = {socket: color_key(wire) for socket, wire in self._wires[id]}
            if id in self._feeders:
                incoming[edits.FED] = "feedback"
            parts = (
                info[id],
                summaries[id],
                incoming,
                read.get(id, ()),
                prefix + id in self._unfolded,
                bool(prefix),
            )
            same = self._made_from.get(id) == parts and self.cards[id].info.node is nodes[id]
            cards[id], made_from[id] = self.cards[id] if same else card_of(id, *parts), parts
        self.cards, self._made_from = cards, dict(made_from)
        self._summarised = {id: self._summarised[id] for id in cards}
        return old_wires != (self._wires, self._feeders) or any(
            card is not old[id] and _outline(card) != _outline(old[id])
            for id, card in cards.items()
        )

    def _place_cards(self, new_cards: bool) -> None:
        document, old = self.document, self.boxes
        if unplaced := self.cards.keys() - document.layout.keys():
            placed = [self._box(document, id) for id in self.cards if id not in unplaced]
            below = Box.union(placed) if placed else Box(0, 0, 0, -80)
            heights = {id: self.room_for(id) for id in unplaced}
            self._found_places |= arranged(document, heights, (below.left, below.bottom + 80))
            self._guessed_at = None if self._has_results else self.state.revision
            document = self.document
        order = [id for id in {**old, **self.cards} if id in self.cards]
        self.boxes = {id: self._box(document, id) for id in order}
        moved = {id for id, box in self.boxes.items() if new_cards or box != old.get(id)}
        self.notes = {
            id: Box.at(note.position, *(max(side, 40) for side in note.size))
            for id, note in document.notes.items()
        }
        self.frames = {}
        for id, frame in document.frames.items():
            members = [*map(self.boxes.get, frame.nodes), *map(self.notes.get, frame.notes)]
            if boxes := [box for box in members if box]:
                self.frames[id] = paths.frame_around(boxes)
        self._place_wires(document, moved)
        detours = [link.box for link in self.links.values() if len(link.curves) > 1]
        everything = [*self.boxes.values(), *self.notes.values(), *self.frames.values(), *detours]
        self.bounds = Box.union(everything) if everything else None

    def _place_wires(self, document: Document, moved: set[str]) -> None:
        """Wires between cards that have not `moved` stay the same objects."""
        last_points: dict[str, list[str]] = {}
        for point, reroute in document.reroutes.items():
            for reader in reroute.readers:
                last_points.setdefault(reader, []).append(point)
        links = {}
        for id, wires in self._wires.items():
            for socket, wire in wires:
                link = self.links.get((id, socket))
                is_rerouted = id in last_points or (link and link.reroutes)
                if id in moved or wire.node in moved or is_rerouted:
                    link = self._link(wire, id, socket, last_points.get(id, []))
                if link:
                    links[id, socket] = link
        lanes: list[float] = []
        titles = [paths.title_box(box, 1) for box in self.frames.values()]
        obstacles = [*self.boxes.values(), *titles]
        for input, output in sorted(self._feeders.items()):
            start, end = self.place_of(output, "feeds"), self.place_of(input, "fed")
            lanes.append(paths.free_lane(start, end, obstacles, self.notes.values(), lanes))
            curves = paths.running_back(start, end, lanes[-1])
            box = Box.around(point for curve in curves for point in curve)
            links[input, edits.FED] = WirePath(
                Wire(output), input, edits.FED, "feedback", curves, box
            )
        self.links = links
        self.reroutes = {
            id: document.reroutes[id].position for link in links.values() for id in link.reroutes
        }

    @property
    def _has_results(self) -> bool:
        return not self.snapshot.progress and any(
            self.state.prefix + id in self.snapshot.previews for id in self.state.current.nodes
        )

    def _box(self, document: Document, id: str) -> Box:
        return Box.at(document.layout[id], WIDTH, self.cards[id].height)

    def output_pin(self, wire: Wire) -> Pin | None:
        return self.cards[wire.node].output(wire.port) if wire.node in self.cards else None

    def _link(self, wire: Wire, id: str, socket: Socket, last_points: list[str]) -> WirePath | None:
        """`last_points` are the reroute points, of any source, that lead straight to the node."""
        start, end = self.output_pin(wire), self.cards[id].input(socket)
        if start is None or end is None:
            return None
        reroutes, points = self.state.current.reroutes, list[str]()
        for point in last_points:
            if self.output_pin(Wire.parse(reroutes[point].source)) is start:
                points = annotations.chain(reroutes, point)
        between = (reroutes[point].position for point in points)
        curves = paths.through(
            [self.pin_place(wire.node, start), *between, self.pin_place(id, end)]
        )
        box = Box.around(point for curve in curves for point in curve)
        return WirePath(wire, id, socket, start.color_key, curves, box, tuple(points))

    def room_for(self, id: str) -> float:
        """A card's height, allowing for a picture and a dispatch if the node has not run yet."""
        card = self.cards[id]
        if card.summary.preview or card.info.node.type == "expect":
            return card.height
        is_buffer = card.info.type and card.info.type.family == "buffer"
        dispatch = 2 * (ROW + LINE) if is_buffer and not card.part("footer") else 0
        return card.height + PREVIEWS["picture"] + LINE + 2 + dispatch

    def pin_place(self, id: str, pin: Pin) -> Point:
        return plus(self.boxes[id].corner, pin.at)

    def place_of(self, id: str, name: str) -> Point:
        """The middle of a card's part or pin."""
        card = self.cards[id]
        places = {part.name: part.box.middle for part in reversed(card.parts)}
        places |= {pin.name: pin.at for pin in reversed(card.pins)}
        return plus(self.boxes[id].corner, places[name])

    def value_on(self, wire: Wire) -> tuple[ColorKey, Form | None]:
        """What a wire carries, as far as the last run tells."""
        if (pin := self.output_pin(wire)) and pin.port:
            return pin.color_key, dict(self.cards[wire.node].summary.forms).get(pin.port.name)
        return "unknown", None

    def fused(self) -> Iterator[list[str]]:
        """The nodes here of each launch that fusing would make. A subgraph stands for its own."""
        prefix = self.state.prefix
        for group in self.snapshot.fused:
            here = {top_level(id.removeprefix(prefix)) for id in group if id.startswith(prefix)}
            if len(members := sorted(here & self.boxes.keys())) > 1:
                yield members
