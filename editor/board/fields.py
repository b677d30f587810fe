"""Editing in place: what a click on a part of a card opens, and what a drag across it does."""

from collections.abc import Hashable
from functools import partial

from kernelwire.errors import GraphError

from ..engine import trimmed, triple
from ..model import dispatch, edits
from ..model.geometry import Box, Point, minus
from ..model.shader_settings import parsed_define
from ..model.values import format_value
from ..scene.parts import ROW, Part
from ..scene.rows import Row
from . import controls, libraries
from .board import Board
from .controls import Scrub, set_row
from .popups import Chooser, Item, TextEntry

# A list with more choices than this has a search field.
FEW_CHOICES = 12
PIXELS_A_DOUBLING = 28


def entry_box(board: Board, id: str, box: Box) -> Box:
    """Where to type over a part of a card: large enough to read at any zoom, and in view."""
    view = board.view
    on_screen = view.box_on_screen(box.moved(board.scene.boxes[id].corner))
    width, height = max(on_screen.width, 90 * view.ui), 22 * view.ui
    top = on_screen.middle[1] - height / 2
    return Box.at((on_screen.left, top), width, height).within(view.screen)


def set_dispatch(
    board: Board, id: str, setting: dispatch.Setting, gesture: Hashable | None = None
) -> None:
    board.apply(edits.set_dispatch(board.document, id, setting), "Set dispatch", gesture)


def click(board: Board, id: str, part: Part, pixel: Point) -> None:
    row, box = part.row, entry_box(board, id, part.box)
    if part.name == "fold":
        board.scene.toggle_fold(id)
    elif part.name == "mode":
        _choose_mode(board, id, box)
    elif part.name in ("local", "groups"):
        _type_sizes(board, id, part.name, box)
    elif row and row.is_drawn:
        controls.click(board, id, part, on_card(board, id, pixel), last_line(board, id, part))
    elif row:
        activate(board, id, row, box)


def on_card(board: Board, id: str, pixel: Point) -> Point:
    return minus(board.view.to_graph(pixel), board.scene.boxes[id].corner)


def last_line(board: Board, id: str, part: Part) -> Box:
    """A popup below this leaves the whole of a tall part in view."""
    return entry_box(board, id, part.box._replace(top=part.box.bottom - ROW + 2))


def activate(board: Board, id: str, row: Row, box: Box) -> None:
    """Do what a click on a row's one field does."""
    if row.widget == "bool":
        set_row(board, id, row, toggled(row))
    elif row.widget == "choice":
        _choose(board, id, row, box)
    elif row.widget == "define":
        board.popup = TextEntry(box, "NAME = 1", partial(add_define, board, id))
    elif row.widget == "elsewhere" and row.inner:
        board.state.enter(id)
        board.follow()
        activate(board, *row.inner, box)
    elif row.widget == "elsewhere" and row.name == "graph":
        libraries.choose_body(board, id, row, box)
    elif row.widget == "elsewhere":
        board.window.open(id, row.name)
    elif row.widget != "none":
        type_value(board, id, row, box)


def toggled(row: Row) -> bool | None:
    """A macro that is defined as false would still be defined."""
    return None if row.value and row.hints.control == "flag" else not row.value


def add_define(board: Board, id: str, text: str) -> None:
    name, value = parsed_define(text)
    socket = ("params", "defines", name)
    board.apply(edits.set_value(board.document, id, socket, value), f"Define {name}")


def type_value(board: Board, id: str, row: Row, box: Box) -> None:
    def commit(text: str) -> None:
        set_row(board, id, row, controls.typed(row, text))

    text = format_value(row.value)
    wide = min(max(box.width, (len(text) * 8 + 40) * board.view.ui), 520 * board.view.ui)
    board.popup = TextEntry(
        Box.at(box.corner, wide, box.height).within(board.view.screen), text, commit
    )


def _choose(board: Board, id: str, row: Row, box: Box) -> None:
    every = [
        Item(label, partial(set_row, board, id, row, value), "", value == row.value)
        for label, value in row.hints.options
    ]

    def find(text: str) -> list[Item]:
        word = text.strip().lower()
        found = [item for item in every if word in item.label.lower()]
        if word:
            found.sort(key=lambda item: (item.label.lower().find(word), len(item.label)))
        return found

    prompt = f"Search {row.label}" if len(every) > FEW_CHOICES else ""
    board.popup = Chooser(board.view, (box.left, box.bottom), find, prompt, 200)


def _choose_mode(board: Board, id: str, box: Box) -> None:
    card = board.scene.cards[id]
    setting = card.info.node.dispatch or {}

    def choose(mode: str) -> None:
        if mode == "indirect" and "from" not in setting:
            raise GraphError("Wire a count, or three group counts, to the pin beside the mode.")
        set_dispatch(board, id, dispatch.with_mode(setting, mode, card.summary.launch))

    items = [
        Item(
            mode,
            partial(choose, mode),
            dispatch.MODE_HELP[mode],
            mode == setting.get("mode", "auto"),
        )
        for mode in dispatch.MODES
        if mode != "indirect" or card.input(edits.DISPATCH)
    ]
    board.popup = Chooser(board.view, (box.left, box.bottom), lambda _: items, width=320)


def _type_sizes(board: Board, id: str, name: str, box: Box) -> None:
    card = board.scene.cards[id]
    setting, launch = card.info.node.dispatch or {}, card.summary.launch

    def commit(text: str) -> None:
        if name == "groups":
            set_dispatch(board, id, dispatch.with_groups(setting, text, launch))
        else:
            sizes = dispatch.parse_sizes(text) if text.strip() else None
            set_dispatch(board, id, dispatch.with_local(setting, sizes))

    sizes = setting.get(name) or (trimmed(getattr(launch, name)) if launch else [])
    text = ", ".join(map(str, sizes if isinstance(sizes, list) else [sizes]))
    wide = max(box.width, (len(text) * 7 + 30) * board.view.ui)
    box = Box.at(box.corner, wide, box.height).within(board.view.screen)
    board.popup = TextEntry(box, text, commit)


def scrubber(board: Board, id: str, part: Part) -> Scrub | None:
    """What to call with the pixels that a drag has gone, if the part can be dragged."""
    card, row = board.scene.cards[id], part.row
    setting, launch = card.info.node.dispatch or {}, card.summary.launch
    if part.name == "local" and not dispatch.problem(setting, None):
        start = triple(setting.get("local") or (launch.local if launch else 256))

        def double(pixels: float, gesture: Hashable) -> None:
            sizes = dispatch.doubled(start, min(int(pixels / PIXELS_A_DOUBLING), 16))
            set_dispatch(board, id, dispatch.with_local(setting, sizes), gesture)

        return double
    is_label = part.style == "label"
    return controls.scrubber(board, id, row, part.component) if row and not is_label else None
