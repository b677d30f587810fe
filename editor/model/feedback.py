"""Turning a wire that would close a cycle into a feedback loop.

The wire is replaced by an `output` that `feeds` a new `input`, whose default is the first value.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..engine import Document, Form, Node, Socket, Wire, affected
from . import annotations, edits, wiring
from .arrange import COLUMN
from .board import Board
from .geometry import Point, whole
from .placing import free_place
from .popups import Chooser, Item
from .values import is_number

INPUT_TYPES = ("input", "image")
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
            yield Item(str(wire), partial(self._make, str(wire)), "What is wired here now")
        rows = self._board.scene.cards[self._id].rows
        written: Any = next((row.value for row in rows if row.socket == self._socket), None)
        if is_plain:
            number = written if is_number(written) else 0
            number = number if form and form.dtype.kind in "iu" else float(number)
            by_number = Item(f"The number {number:g}", partial(self._make, number))
            if is_number(written) or (form and not form.shape):
                yield by_number
            yield from self._zeros(form)
            if not is_number(written) and not (form and not form.shape):
                yield by_number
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
            Item(id, partial(self._make, str(wiring.spelled(cards[id], pin.port.name))), type)
            for id in usable
            for type in [cards[id].info.node.type]
            if (pin := cards[id].output(None)) and pin.port
        ]

        def find(text: str) -> list[Item]:
            return [item for item in items if text.strip().lower() in item.label.lower()]

        board.popup = Chooser(board.view, board.here, find, "The node of the first value", 320)

    def _add(self, name: str, node: Node, beside: str, shift: Point) -> str:
        """Add a node near another, in that one's frame. The edits are one step of undo."""
        board = self._board
        board.apply(self._document, "Make a feedback loop", self)
        x, y = board.document.layout[beside]
        id = edits.fresh_id(name, board.document.nodes)
        place = whole(free_place(board, (x + shift[0], y + shift[1])))
        added = edits.add(board.document, id, node, place)
        self._document = annotations.into_frame(added, annotations.frame_of(added, beside), [id])
        return id

    def _make_zeros(self, shape: tuple[int, ...], dtype: str, channels: bool) -> None:
        fill = Node(type="fill", params={"shape": list(shape), "dtype": dtype})
        self._make(self._add("first", fill, self._id, (-2 * COLUMN, 0)), channels)

    def _make(self, first: object, channels: bool = False) -> None:
        params = {"channels": True} if channels else {}
        input = Node(type="input", inputs={"default": first}, params=params)
        previous = self._add("previous", input, self._id, (-COLUMN, 0))
        output = Node(type="output", inputs={"x": str(self._source)}, params={"feeds": previous})
        self._add("next", output, self._source.node, (COLUMN, 0))
        looped = edits.wire(self._document, Wire(previous), self._id, self._socket)
        self._board.apply(looped, "Make a feedback loop", self)
        self._board.state.end_gesture()
        if not self._board.state.path:
            self._board.host.say("Play or Step runs the loop.")
