"""Graphs as nodes: those that ship and the user's own, in the add menu and as a group's body."""

from collections.abc import Iterator
from functools import cache, partial

from kernelwire.errors import KernelwireError

from ..engine import LIBRARY, Node, library_graphs, load_graph
from ..model import saved_nodes
from ..model.bodies import has_body
from ..model.geometry import Box
from ..scene.rows import Row
from .board import Board
from .controls import set_row
from .palette import PaletteItem
from .popups import Chooser, Item


@cache
def shipped() -> tuple[PaletteItem, ...]:
    return tuple(
        PaletteItem(
            LIBRARY + name,
            "Library",
            load_graph(path).description,
            Node(type="subgraph", params={"graph": LIBRARY + name}),
        )
        for name, path in library_graphs().items()
    )


def users(board: Board) -> Iterator[PaletteItem]:
    """They are read each time, since another window may have saved one."""
    for name, path in saved_nodes.saved().items():
        try:
            node, description = saved_nodes.load(path, board.document.folder)
        except KernelwireError as error:
            board.window.say(f"Left out of your library: {error}")
            continue
        kind = {"subgraph": "group", "repeat": "loop"}.get(node.type, node.type)
        yield PaletteItem(name, "Your library", description or f"A {kind} that you saved.", node)


def can_be_saved(node: Node) -> bool:
    return has_body(node) or node.type == "kernel"


def save_as_node(board: Board) -> None:
    """Ask for a name, and put the active group or kernel in the user's library."""
    id = board.state.active
    if id is None or not can_be_saved(board.document.nodes[id]):
        board.refuse("select a group or a kernel first. Ctrl+G makes a group of any nodes.")
        return

    def save(name: str) -> None:
        path = saved_nodes.save(board.document, id, name)
        board.window.say(f"{name} is now in the add menu. Its file is {path}.")

    def find(text: str) -> list[Item]:
        name = text.strip() or id
        exists = saved_nodes.path_for(name) in saved_nodes.saved().values()
        return [Item(f"{'Replace' if exists else 'Save as'} “{name}”", partial(save, name))]

    board.popup = Chooser(board.view, board.here, find, "Type another name", 280)


def choose_body(board: Board, id: str, row: Row, box: Box) -> None:
    """Offer what a subgraph or a loop can hold: a file, or a graph of either library."""
    items = [Item("A graph file…", partial(board.window.open, id, row.name))]
    for group, graphs in (("Your library", users(board)), ("Library", shipped())):
        bodies = {o.name: o.node.params["graph"] for o in graphs if o.node.type == "subgraph"}
        if bodies:
            items.append(Item(group))
        items += [
            Item(name, partial(set_row, board, id, row, body), chosen=body == row.value)
            for name, body in bodies.items()
        ]
    board.popup = Chooser(board.view, (box.left, box.bottom), lambda _: items, width=260)
