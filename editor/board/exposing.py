"""Turning a parameter into a slider, or into a control on the group that holds its node.

Numbers become an `input` node, so that they can be wired from outside too. A choice, a file or a
text cannot travel on a wire, so its name goes into the node's `exposed`, and the group edits it in
place.
"""

import re
from functools import partial
from typing import Any

from ..engine import Node, Wire
from ..model import edits
from ..model.geometry import Point, whole
from ..model.hints import input_hints
from ..scene.cards import WIDTH
from ..scene.rows import Row
from .board import Board
from .controls import set_row
from .placing import free_place
from .popups import Item

# About the size of an input's card.
CARD = (WIDTH, 130)


def can_be_input(row: Row) -> bool:
    is_numeric = isinstance(row.value, int | float) or row.is_drawn
    return row.has_pin and is_numeric and not (row.wire or row.stray)


def input_for(row: Row) -> Node:
    """An input with the row's value, range and control."""
    value, hints, params = row.value, row.hints, dict[str, Any]()
    if row.widget == "choice":
        params["choices"] = [label for label, _ in hints.options]
    elif row.widget in ("color", "curve", "gradient"):
        params["control"] = row.widget
    elif row.widget in ("number", "vector"):
        numbers = list(value) if row.widget == "vector" else [value]
        numbers = numbers if row.is_whole else [float(number) for number in numbers]
        value, reach = numbers if row.widget == "vector" else numbers[0], 10 if row.is_whole else 1
        guess = [min(0, 2 * min(numbers)), max(reach, 2 * max(numbers))]
        params["range"] = [hints.ends.low, hints.ends.high] if hints.ends else guess
        if row.is_whole:
            params["dtype"] = "int32" if max(map(abs, numbers)) < 2**31 else "int64"
    return Node(type="input", inputs={"default": value}, params=params)


def make_input(board: Board, id: str, row: Row, near: Point | None = None) -> None:
    """Feed a row from a new input that is named after it. The selection stays."""
    document, box = board.document, board.scene.boxes[id]
    name = re.sub(r"\W+", "_", row.label)
    name = edits.fresh_id(f"{id}_{name}" if name in document.nodes else name, document.nodes)
    place = free_place(board, near or (box.left - WIDTH - 60, box.bottom - CARD[1]), CARD)
    document = edits.add(document, name, input_for(row), whole(place))
    label = "Expose" if board.state.path else "Make a slider of"
    board.apply(edits.wire(document, Wire(name), id, row.socket), f"{label} {row.label}")
    board.view.include(board.scene.boxes[name])


def _own_input(board: Board, row: Row) -> str | None:
    """The input with a default that feeds this row and nothing else."""
    source = board.document.nodes.get(row.wire.node) if row.wire else None
    if not (row.wire and source) or input_hints(source).default is None:
        return None
    readers = sum(link.source.node == row.wire.node for link in board.scene.links.values())
    return row.wire.node if readers == 1 else None


def _take_back(board: Board, id: str, row: Row, source: str) -> None:
    """Put an input's default back in the row that it feeds, and remove the input."""
    value = input_hints(board.document.nodes[source]).default
    set_row(board, id, row, value, gesture := object())
    board.apply(edits.delete(board.document, [source]), "", gesture)


def _mark(board: Board, id: str, row: Row, exposed: bool) -> None:
    node = board.document.nodes[id]
    others = tuple(name for name in node.exposed if name != row.name)
    names = (*others, row.name) if exposed else others
    document = edits.put(board.document, id, node.model_copy(update={"exposed": names}))
    board.apply(document, f"{'Expose' if exposed else 'Unexpose'} {row.label}")


def menu_items(board: Board, id: str, row: Row) -> list[Item]:
    node, inside = board.document.nodes[id], bool(board.state.path)
    if row.stray or (node.type == "input" and row.port):
        return []
    if inside and row.name in node.exposed:
        return [Item("Unexpose", partial(_mark, board, id, row, False))]
    if inside and (source := _own_input(board, row)):
        return [Item("Unexpose", partial(_take_back, board, id, row, source))]
    if can_be_input(row):
        outside = "Make a slider" if row.widget == "number" else "Make an input"
        return [Item("Expose" if inside else outside, partial(make_input, board, id, row))]
    if inside and row.widget != "define" and not row.wire:
        return [Item("Expose", partial(_mark, board, id, row, True))]
    return []
