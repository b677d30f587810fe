"""Adding nodes from the palette: alone, at the end of a dropped wire, or into a wire."""

import re
from collections.abc import Callable
from functools import partial
from itertools import groupby

from ..engine import Node, Socket, Wire
from ..model import edits
from ..model.formatting import plain
from ..model.geometry import Box, Point, whole
from ..scene import wiring
from ..scene.cards import HEADER, WIDTH
from ..scene.paths import WirePath
from ..scene.summary import color_key_of, describe
from . import exposing, libraries
from .board import Board
from .palette import PaletteItem, built_in, search
from .placing import free_place
from .popups import Chooser, Item


def add(board: Board, name: str, node: Node, place: Point, gesture: object = None) -> str:
    """Add a node, select it, and bring it into view."""
    id = edits.fresh_id(re.sub(r"\W+", "_", re.split(r"[.:] ?", name)[-1]), board.document.nodes)
    board.apply(edits.add(board.document, id, node, whole(place)), f"Add {name}", gesture)
    board.select(id)
    board.view.include(Box.at(place, WIDTH, board.scene.room_for(id)))
    return id


def _open(
    board: Board,
    prompt: str,
    fits: Callable[[PaletteItem], bool],
    take: Callable[[PaletteItem], object],
) -> None:
    every = [*built_in(), *libraries.shipped(), *libraries.users(board), *board.more_items]

    def find(text: str) -> list[Item]:
        items = []
        for group, found in groupby(search(every, text, fits), lambda item: item.group):
            items += [
                Item(group),
                *(Item(o.name, partial(take, o), plain(o.summary)) for o in found),
            ]
        return items

    board.popup = Chooser(board.view, board.here, find, prompt, 400, explains=True)


def palette(board: Board) -> None:
    place = board.view.to_graph(board.here)

    def take(item: PaletteItem) -> None:
        add(board, item.name, item.node, free_place(board, place))

    _open(board, "Search nodes and operations", lambda _: True, take)


def _takers(board: Board, source: Wire) -> Callable[[PaletteItem], bool]:
    color_key, form = board.scene.value_on(source)
    return lambda item: any(
        not wiring.mismatch(color_key, form, r, item.family) for r in item.inputs
    )


def palette_after(board: Board, source: Wire) -> None:
    """Offer the nodes that can read a wire."""
    x, y = board.view.to_graph(board.here)

    def take(item: PaletteItem) -> None:
        id = add(board, item.name, item.node, free_place(board, (x, y - HEADER - 14)), take)
        if socket := wiring.free_input(board.scene, source, id):
            board.apply(edits.wire(board.document, source, id, socket), "", take)

    color_key, form = board.scene.value_on(source)
    what = describe(color_key, form) if form else str(source)
    _open(board, f"Search what takes {what}", _takers(board, source), take)


def palette_before(board: Board, id: str, socket: Socket) -> None:
    """Offer the nodes that can feed a socket."""
    x, y = board.view.to_graph(board.here)
    row = next((row for row in board.scene.cards[id].rows if row.socket == socket), None)
    wanted = color_key_of(row.port.kind, None) if row and row.port else "unknown"

    def outputs(item: PaletteItem) -> list[str]:
        ports = item.info.ports.outputs
        return [port.name for port in ports if (port.kind == "queue") == (wanted == "queue")]

    def take(item: PaletteItem) -> None:
        place = free_place(board, (x - WIDTH, y - HEADER - 14))
        if item.name in ("slider", "color picker") and row and exposing.can_be_input(row):
            exposing.make_input(board, id, row, place)
            return
        new = add(board, item.name, item.node, place, take)
        source = wiring.spelled(board.scene.cards[new], outputs(item)[0])
        board.apply(edits.wire(board.document, source, id, socket), "", take)

    name = row.label if row else "the dispatch"
    _open(board, f"Search what feeds {name}", lambda item: bool(outputs(item)), take)


def palette_into(board: Board, link: WirePath) -> None:
    """Offer the nodes that can sit in a wire."""
    x, y = board.view.to_graph(board.here)
    takes = _takers(board, link.source)

    def fits(item: PaletteItem) -> bool:
        gives = (port.kind == "queue" for port in item.info.ports.outputs)
        return takes(item) and (link.color_key == "queue") in gives

    def take(item: PaletteItem) -> None:
        id = add(board, item.name, item.node, (x - WIDTH / 2, y - HEADER - 14), take)
        if way := wiring.insertion(board.scene, id, link):
            board.apply(wiring.inserted(board.document, id, link, *way), "", take)

    _open(board, "Search what fits in this wire", fits, take)
