"""What a click, a drag or a right click does to a colour, a vector, a curve or a gradient.

A card and the inspector both come here. `point` is in the units of the part's box, and `anchor` is
the box on the canvas, in pixels, by which a popup opens.
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeAlias

from kernelwire.errors import GraphError

from ..engine import Document
from ..model import edits
from ..model.bodies import body_of, embedded, with_body
from ..model.geometry import Box, Point, minus, plus
from ..model.hints import MOST_KNOTS, suits
from ..model.shader_settings import macro_value
from ..model.values import format_value, is_number, parsed, parsed_color, scrubbed
from ..scene.parts import PLOTS, Part
from ..scene.rows import Row
from .board import Board
from .picker import ColorPicker
from .popups import Item, TextEntry

# These take the pixels that a drag has gone, or the point that it has reached, and its gesture.
Scrub: TypeAlias = Callable[[float, Hashable], None]
Move: TypeAlias = Callable[[Point, Hashable], None]


def with_row(document: Document, id: str, row: Row, value: Any) -> Document:
    """The document with a row's value written, through any groups that expose it."""
    if row.inner is None:
        return edits.set_value(document, id, row.socket, value)
    body = embedded(body_of(document, id), document)
    return with_body(document, id, body, with_row(body, *row.inner, value))


def set_row(board: Board, id: str, row: Row, value: Any, gesture: Hashable | None = None) -> None:
    board.apply(with_row(board.document, id, row, value), f"Set {row.label}", gesture)


def typed(row: Row, text: str) -> Any:
    """The value that was typed for a row."""
    if row.widget == "color" and text.strip():
        return parsed_color(text, row.value)
    if row.inner:
        return typed(row.inner[1], text)
    if row.name.startswith("defines.") and text.strip():
        return macro_value(text)
    return parsed(text, row.param)


def with_component(row: Row, component: int | None, number: Any) -> Any:
    """The row's value with this number in it. Raises if the parameter does not allow that."""
    value = number
    if component is not None:
        value = [*row.value[:component], number, *row.value[component + 1 :]]
    # A macro that the shader leaves open may be any text, or a number.
    if row.param and row.param.widget != "text":
        row.param.validate(value)
    return value


def scrubber(board: Board, id: str, row: Row, component: int | None) -> Scrub | None:
    """For a number, a vector's component, or a slider that has no value yet."""
    start, ends = row.value if component is None else row.value[component], row.hints.ends
    if start is None and ends and not row.wire:
        start = min(max(1.0, ends.low), ends.high)
    elif row.widget not in ("number", "vector") or not is_number(start) or not abs(start) < 1e300:
        return None

    def slide(pixels: float, gesture: Hashable) -> None:
        try:
            value = with_component(row, component, scrubbed(start, pixels, row.is_whole, ends))
        except GraphError:
            # The number waits at the last value that the parameter allowed.
            return
        set_row(board, id, row, value, gesture)

    return slide


def knot_mover(board: Board, id: str, part: Part, start: Point) -> Move:
    """For a drag that takes the knot at `start`, or makes one if none is there."""
    knots, row = part.knots, part.row
    index = knots.index_at(start)
    grip = (0, 0) if index is None else minus(knots.place(knots.rows[index]), start)

    def move(point: Point, gesture: Hashable) -> None:
        if row and (index is not None or len(knots.rows) < MOST_KNOTS):
            set_row(board, id, row, knots.moved(index, plus(point, grip)), gesture)

    return move


def click(board: Board, id: str, part: Part, point: Point, anchor: Box) -> None:
    row = part.row
    assert row
    if part.style == "color":
        pick_color(board, id, row, anchor)
    elif part.component is not None:
        _type_component(board, id, row, part.component, anchor)
    elif (index := part.knots.index_at(point)) is None:
        knot_mover(board, id, part, point)(point, None)
    elif part.style == "gradient":
        position, *color = part.knots.rows[index]

        def recolor(color: list[float], gesture: Hashable) -> None:
            set_row(board, id, row, part.knots.replaced(index, [position, *color]), gesture)

        _open_picker(board, anchor, color, recolor, with_alpha=True)


def could_be_color(row: Row) -> bool:
    """Whether a row that does not show a colour could take one."""
    if row.widget == "vector":
        return suits("color", row.value) and not row.is_whole
    return row.hints.control == "color" and row.value is None and not row.wire


def pick_color(board: Board, id: str, row: Row, anchor: Box) -> None:
    _open_picker(board, anchor, list(row.value or [1.0] * 3), partial(set_row, board, id, row))


def _open_picker(
    board: Board,
    anchor: Box,
    color: list[float],
    write: Callable[[list[float], Hashable], None],
    with_alpha: bool = False,
) -> None:
    """All that is done before it closes is one step of undo."""

    def change(color: list[float], picker: ColorPicker) -> None:
        write(color, picker)
        board.keep_popup()

    def type(box: Box, old: list[float]) -> None:
        def commit(text: str) -> None:
            write(parsed_color(text, old, with_alpha), None)

        board.popup = TextEntry(box, format_value(old), commit)

    corner = anchor.left, anchor.bottom + 2 * board.view.ui
    board.popup = picker = ColorPicker(board.view, corner, color, change, type, with_alpha)
    beside = picker.box.moved((anchor.right + 16 * board.view.ui - picker.box.left, 0))
    if picker.box.meets(anchor) and beside.right <= board.view.size[0]:
        # There is no room below, and it would hide what it changes.
        picker.corner = beside.corner


def _type_component(board: Board, id: str, row: Row, component: int, box: Box) -> None:
    def commit(text: str) -> None:
        # Several numbers are the whole vector, which is how its length changes.
        number = parsed(text)
        value = with_component(row, component, number) if is_number(number) else typed(row, text)
        set_row(board, id, row, value)

    board.popup = TextEntry(box, format_value(row.value[component]), commit)


def knot_items(board: Board, id: str, part: Part, point: Point, anchor: Box) -> list[Item]:
    """The lines of a menu for the knot at a point."""
    row = part.row
    if row is None or part.style not in PLOTS or (index := part.knots.index_at(point)) is None:
        return []
    knots, noun = part.knots, "point" if part.style == "curve" else "stop"
    own, count = knots.rows[index], 1 + knots.is_curve

    def commit(text: str) -> None:
        given = parsed(text)
        numbers = given if isinstance(given, list) else [given]
        if len(numbers) != count or not all(is_number(n) and abs(n) < 1e38 for n in numbers):
            raise GraphError("give two numbers." if knots.is_curve else "give one number.")
        set_row(board, id, row, knots.replaced(index, [*numbers, *own[count:]]))

    entry = TextEntry(anchor, ", ".join(map(format_value, own[:count])), commit)
    remove = Item(f"Remove the {noun}", partial(set_row, board, id, row, knots.without(index)))
    place = Item("Type its position", partial(setattr, board, "popup", entry))
    return [remove, place] if len(knots.rows) > 1 else [place]
