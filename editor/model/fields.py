"""Editing in place: what a click on a part of a card opens, and what a drag across it does."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from kernelwire.errors import GraphError

from ..engine import trimmed, triple
from . import dispatch, edits
from .board import Board
from .cards import Part
from .geometry import Box
from .popups import Chooser, Item, TextEntry
from .rows import Row, is_whole
from .values import format_value, parsed, scrubbed

# A list with more choices than this has a search field.
FEW_CHOICES = 12
PIXELS_A_DOUBLING = 28

Scrub = Callable[[float, Hashable], None]


def entry_box(board: Board, id: str, box: Box) -> Box:
    """Where to type over a part of a card: large enough to read at any zoom, and in view."""
    view = board.view
    on_screen = view.box_on_screen(box.moved(board.scene.boxes[id].corner))
    width, height = max(on_screen.width, 90 * view.ui), 22 * view.ui
    top = on_screen.middle[1] - height / 2
    return Box.at((on_screen.left, top), width, height).within(view.screen)


def set_row(board: Board, id: str, row: Row, value: Any, gesture: Hashable | None = None) -> None:
    board.apply(edits.set_value(board.document, id, row.socket, value), f"Set {row.label}", gesture)


def set_dispatch(
    board: Board, id: str, setting: dispatch.Setting, gesture: Hashable | None = None
) -> None:
    board.apply(edits.set_dispatch(board.document, id, setting), "Set dispatch", gesture)


def click(board: Board, id: str, part: Part) -> None:
    row, box = part.row, entry_box(board, id, part.box)
    if part.name == "fold":
        board.scene.toggle_fold(id)
    elif part.name == "mode":
        _choose_mode(board, id, box)
    elif part.name in ("local", "groups"):
        _type_sizes(board, id, part.name, box)
    elif row is None or row.widget == "none":
        return
    elif row.widget == "bool":
        set_row(board, id, row, not row.value)
    elif row.widget == "choice":
        _choose(board, id, row, box)
    elif row.widget == "elsewhere":
        board.host.open(id, row.name)
    else:
        type_value(board, id, row, box)


def type_value(board: Board, id: str, row: Row, box: Box) -> None:
    def commit(text: str) -> None:
        set_row(board, id, row, parsed(text, row.param))

    text = format_value(row.value)
    wide = min(max(box.width, (len(text) * 8 + 40) * board.view.ui), 520 * board.view.ui)
    board.popup = TextEntry(
        Box.at(box.corner, wide, box.height).within(board.view.screen), text, commit
    )


def _choose(board: Board, id: str, row: Row, box: Box) -> None:
    assert row.param
    choices = [None] * row.param.nullable + list(row.param.choices)
    every = [
        Item(
            format_value(choice) or "auto",
            partial(set_row, board, id, row, choice),
            "",
            choice == row.value,
        )
        for choice in choices
    ]

    def find(text: str) -> list[Item]:
        word = text.strip().lower()
        found = [item for item in every if word in item.label.lower()]
        return sorted(found, key=lambda i: (i.label.lower().find(word), len(i.label) * bool(word)))

    prompt = f"Search {row.label}" * (len(choices) > FEW_CHOICES)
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
    if row is None or row.widget != "number" or not abs(row.value) < float("inf"):
        return None
    whole = is_whole(row, card.info.node)

    def slide(pixels: float, gesture: Hashable) -> None:
        value = scrubbed(row.value, pixels, whole, row.ends)
        try:
            if row.param:
                row.param.validate(value)
        except GraphError:
            # The number waits at the last value that the parameter allowed.
            return
        set_row(board, id, row, value, gesture)

    return slide
