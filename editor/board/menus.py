"""The menu that a right click opens, for what it was on."""

from functools import partial

from ..model import annotations, edits
from ..model.bodies import has_body
from ..scene.hits import HitTarget
from ..scene.parts import Part
from . import adding, controls, exposing, fields, libraries
from .actions import Actions
from .board import Board
from .connecting import add_reroutes
from .popups import Chooser, Item, TextEntry
from .tidying import COLORS, Tidying


def open_menu(board: Board, hit: HitTarget) -> None:
    actions, state = Actions(board), board.state
    if hit.node:
        if hit.node not in state.selection:
            board.select(hit.node)
        items = [*_part_items(board, hit.node, hit.part), *_node_items(board, hit.node)]
    elif hit.note:
        state.select(notes=[hit.note])
        items = [
            Item("Edit", partial(actions.edit_note, hit.note)),
            Item("Duplicate", actions.duplicate),
            Item("Delete", actions.delete),
        ]
    elif hit.frame:
        items = _frame_items(board, hit.frame)
    elif hit.reroute:
        state.select(reroutes=[hit.reroute])
        items = [Item("Remove the reroute point", actions.delete)]
    elif link := hit.link:
        place = board.view.to_graph(board.here)
        items = (
            []
            if link.is_feedback
            else [
                Item("Insert a node…", partial(adding.palette_into, board, link)),
                Item("Add a reroute point", partial(add_reroutes, board, [(link, place)])),
            ]
        )
        unwired = edits.unwire(board.document, link.node, link.socket)
        items.append(Item("Remove the wire", partial(board.apply, unwired, "Remove a wire")))
    else:
        items = [
            Item("Add a node…", actions.palette),
            Item("Add a note", actions.add_note),
            Item("Paste", actions.paste),
            Item("Find a node…", Tidying(board).find),
            Item("Select all", actions.select_all),
            Item("Arrange", Tidying(board).arrange),
            Item("Frame all", actions.frame_all),
        ]
        if state.path:
            items.append(Item("Leave this graph", actions.leave))
    board.popup = Chooser(board.view, board.here, lambda _: items, width=200)


def _frame_items(board: Board, id: str) -> list[Item]:
    tidying, own = Tidying(board), board.document.frames[id].color
    colors = [Item(c.title(), partial(tidying.color_frame, id, c), chosen=c == own) for c in COLORS]
    return [
        Item("Rename", partial(tidying.rename_frame, id)),
        Item("Remove the frame", partial(tidying.remove_frame, id)),
        Item("Colour"),
        *colors,
    ]


def _tidying_items(board: Board, id: str) -> list[Item]:
    tidying = Tidying(board)
    items = [Item("Put in a new frame", tidying.add_frame)]
    if annotations.frame_of(board.document, id) is not None:
        items.append(Item("Take out of the frame", tidying.leave_frame))
    if len(board.state.selection) > 1:
        items.append(Item("Align in a row", partial(tidying.align, 0)))
        items.append(Item("Align in a column", partial(tidying.align, 1)))
    return items


def _part_items(board: Board, id: str, part: Part | None) -> list[Item]:
    info, row, items = board.scene.cards[id].info, part and part.row, list[Item]()
    if part and part.name in ("mode", "local", "groups") and info.node.dispatch:
        items.append(Item("Reset the dispatch", partial(fields.set_dispatch, board, id, None)))
    if part and row:
        box = fields.entry_box(board, id, part.box)

        def rename(text: str) -> None:
            renamed = edits.rename_input(board.document, id, row.name, text.strip())
            board.apply(renamed, "Rename an input")

        point, anchor = fields.on_card(board, id, board.here), fields.last_line(board, id, part)
        items += controls.knot_items(board, id, part, point, anchor)
        items += exposing.menu_items(board, id, row)
        if controls.could_be_color(row):
            items.append(Item("Pick a colour…", partial(controls.pick_color, board, id, row, box)))
        if row.is_drawn:
            items.append(Item("Type the numbers", partial(fields.type_value, board, id, row, box)))
        if row.param and row.param.widget == "file":
            items.append(Item("Type a path", partial(fields.type_value, board, id, row, box)))
        if row.wire or row.written is not None:
            label = f"{'Unwire' if row.wire else 'Reset'} {row.label}"
            items.append(Item(label, partial(controls.set_row, board, id, row, None)))
            if row.port and info.ports.open:
                entry = TextEntry(box, row.name, rename)
                items.append(Item(f"Rename {row.label}", partial(setattr, board, "popup", entry)))
    return items


def _node_items(board: Board, id: str) -> list[Item]:
    actions, node = Actions(board), board.document.nodes[id]
    board.select(*(other for other in board.state.selection if other != id), id)
    own = [Item("Enter", actions.enter), Item("Ungroup", actions.ungroup)] if has_body(node) else []
    if libraries.can_be_saved(node):
        own.append(Item("Save as node", partial(libraries.save_as_node, board)))
    return [
        *own,
        Item("Rename", actions.rename),
        Item("Duplicate", actions.duplicate),
        Item("Copy", actions.copy),
        Item("Restore" if node.bypass else "Bypass", actions.bypass),
        Item("Group into a subgraph", actions.group),
        Item("Group into a loop", actions.loop),
        *_tidying_items(board, id),
        Item("Delete and reconnect", actions.dissolve),
        Item("Delete", actions.delete),
    ]
