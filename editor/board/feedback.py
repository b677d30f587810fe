"""Turning a wire that would close a cycle into a feedback loop.

The wire is replaced by an `output` that `feeds` a new `input`, whose default is the first value.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import networkx as nx

from ..engine import Document, Form, Node, Socket, Wire, affected, dependencies
from ..model import annotations, edits
from ..model.geometry import Box, whole
from ..model.values import is_number
from ..scene import wiring
from ..scene.arrange import COLUMN, GAP
from ..scene.cards import WIDTH
from .board import Board
from .popups import Chooser, Item

# The room for a new card once it has run.
NEW_HEIGHT = 280
# What a loop can start from when nothing is known of its value yet.
BLANKS = {"Zeros, 256×256": ((256, 256), False), "A black picture, 360×640": ((360, 640, 4), True)}


def feeding(document: Document, output: str, input: str) -> Document:
    """The output feeds the input, in place of any other that did."""
    document = edits.unwire(document, input, edits.FED)
    return edits.set_param(document, output, "feeds", input)


class LoopOffer:
    """Asks for the first value of a loop from `source` back to a socket of node `id`.

    `document` is the one to edit, in which a wire that was being moved is already gone.
    """

    def __init__(
        self, board: Board, document: Document, source: Wire, id: str, socket: Socket
    ) -> None:
        self._board, self._document = board, document
        self._source, self._id, self._socket = source, id, socket
        self._color_key, self._form = board.scene.value_on(source)

    def show(self) -> None:
        items = [Item("Make a feedback loop that starts from"), *self._first_values()]
        self._board.popup = Chooser(self._board.view, self._board.here, lambda _: items, width=380)

    def _first_values(self) -> Iterator[Item]:
        form, node = self._form, self._document.nodes[self._id]
        is_plain = self._color_key not in ("queue", "table")
        if wire := dict(node.wires()).get(self._socket):
            yield Item(str(wire), partial(self._make_from, wire), "What is wired here now")
        rows = self._board.scene.cards[self._id].rows
        written: Any = next((row.value for row in rows if row.socket == self._socket), None)
        if is_plain:
            number = written if is_number(written) else 0
            number = number if form and form.dtype.kind in "iu" else float(number)
            by_number = Item(f"The number {number:g}", partial(self._make, number))
            zeros, is_scalar = self._zeros(form), is_number(written) or (form and not form.shape)
            yield from [by_number, *zeros] if is_scalar else [*zeros, by_number]
        yield Item("Another node…", self._choose_node)

    def _zeros(self, form: Form | None) -> Iterator[Item]:
        if form is None:
            for label, (shape, channels) in BLANKS.items():
                yield Item(label, partial(self._make_zeros, shape, "float32", channels))
        elif form.shape:
            make = partial(self._make_zeros, form.shape, form.dtype.name, form.channels)
            yield Item("Zeros", make, form.describe())

    def _choose_node(self) -> None:
        board, cards = self._board, self._board.scene.cards
        # A first value cannot come from what the loop computes.
        usable = sorted(cards.keys() - affected(self._document, [self._id]))
        items = [
            Item(
                card.id,
                partial(self._make_from, wiring.spelled(card, pin.port.name)),
                card.info.node.type,
            )
            for card in map(cards.__getitem__, usable)
            if (pin := card.output(None)) and pin.port
        ]

        def find(text: str) -> list[Item]:
            return [item for item in items if text.strip().lower() in item.label.lower()]

        board.popup = Chooser(board.view, board.here, find, "The node of the first value", 320)

    def _add(self, name: str, node: Node, beside: str, columns: int) -> str:
        """Add a node so many columns from another, in that one's frame, below whatever is there.

        The edits are one step of undo.
        """
        board = self._board
        board.apply(self._document, "Make a feedback loop", self)
        scene, (x, y) = board.scene, board.document.layout[beside]
        box = Box.at((x + columns * COLUMN, y), WIDTH, NEW_HEIGHT)
        others = [Box.at(at.corner, WIDTH, scene.room_for(id)) for id, at in scene.boxes.items()]
        for other in sorted([*others, *scene.notes.values()], key=lambda other: other.top):
            if other.meets(box):
                box = Box.at((box.left, other.bottom + GAP), WIDTH, NEW_HEIGHT)
        id = edits.fresh_id(name, board.document.nodes)
        added = edits.add(board.document, id, node, whole(box.corner))
        self._document = annotations.into_frame(added, annotations.frame_of(added, beside), [id])
        board.view.include(box)
        return id

    def _make_zeros(self, shape: tuple[int, ...], dtype: str, channels: bool) -> None:
        fill = Node(type="fill", params={"shape": list(shape), "dtype": dtype})
        self._make(self._add("first", fill, self._id, -2), channels)

    def _make_from(self, first: Wire) -> None:
        """Start from a node, which moves left with all before it if that clears a column."""
        document, boxes = self._document, self._board.scene.boxes
        if first.node in boxes:
            short = boxes[first.node].left + 2 * COLUMN - boxes[self._id].left
            before = {first.node, *nx.descendants(dependencies(document), first.node)}
            moved = {id: boxes[id].moved((-short, 0)) for id in before}
            others = [box for id, box in boxes.items() if id not in before]
            if 0 < short <= 2 * COLUMN and not any(
                a.meets(b) for a in moved.values() for b in others
            ):
                self._document = edits.move(document, {id: b.corner for id, b in moved.items()})
        self._make(str(first))

    def _make(self, first: object, channels: bool = False) -> None:
        params = {"channels": True} if channels else {}
        input = Node(type="input", inputs={"default": first}, params=params)
        previous = self._add("previous", input, self._id, -1)
        output = Node(type="output", inputs={"x": str(self._source)}, params={"feeds": previous})
        self._add("next", output, self._source.node, 1)
        looped = edits.wire(self._document, Wire(previous), self._id, self._socket)
        self._board.apply(looped, "Make a feedback loop", self)
        self._board.state.end_gesture()
        if not self._board.state.path:
            self._board.window.say("Play or Step runs the loop.")
