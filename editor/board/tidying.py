"""`Tidying`: the commands that make a graph easier to read, and change nothing that it computes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, TypeAlias, get_args

from kernelwire.errors import KernelwireError

from ..engine import Document, FrameColor, NodeFrame
from ..model import annotations, edits
from ..model.bodies import body_of, has_body
from ..model.geometry import Box, Point, whole
from ..scene.arrange import COLUMN, GAP, TITLE_ROOM, rearranged, with_reroutes_placed
from ..scene.cards import WIDTH
from ..scene.paths import title_box
from .actions import Actions
from .board import Board
from .popups import Chooser, Item, TextEntry

Axis: TypeAlias = Literal[0, 1]

COLORS: tuple[FrameColor, ...] = get_args(FrameColor)
# Between nodes in a row, and in a column.
GAPS = COLUMN - WIDTH, GAP
# A graph that includes itself has no bottom.
DEEPEST_SEARCH = 4


class Tidying:
    def __init__(self, board: Board) -> None:
        self._board, self._state = board, board.state

    def add_frame(self) -> None:
        """Put the selection in a new frame, and ask for its title."""
        board, state, document = self._board, self._state, self._board.document
        if not (state.selection or state.selected_notes):
            board.refuse("select the nodes to put in a frame.")
            return
        id = edits.fresh_id("frame", document.frames)
        # Each new frame takes the next colour, and gray is left for the user to choose.
        frame = NodeFrame(title="Frame", color=COLORS[1 + len(document.frames) % (len(COLORS) - 1)])
        document = annotations.set_frame(document, id, frame)
        document = annotations.into_frame(document, id, state.selection, state.selected_notes)
        board.apply(document, "Add a frame", ("frame", id))
        self.rename_frame(id)

    def rename_frame(self, id: str) -> None:
        board, view = self._board, self._board.view

        def commit(text: str) -> None:
            # Naming a new frame is part of adding it.
            self._change(id, "Rename a frame", ("frame", id), title=text.strip())
            self._state.end_gesture()

        title = view.box_on_screen(title_box(board.scene.frames[id], view.zoom))
        box = Box.at(title.corner, 220 * view.ui, 22 * view.ui).within(view.screen)
        board.popup = TextEntry(box, board.document.frames[id].title, commit)

    def color_frame(self, id: str, color: FrameColor) -> None:
        self._change(id, "Colour a frame", None, color=color)

    def _change(self, id: str, label: str, gesture: tuple[str, str] | None, **changes: str) -> None:
        document = self._board.document
        frame = document.frames[id].model_copy(update=changes)
        self._board.apply(annotations.set_frame(document, id, frame), label, gesture)

    def remove_frame(self, id: str) -> None:
        self._board.apply(annotations.set_frame(self._board.document, id, None), "Remove a frame")

    def leave_frame(self) -> None:
        state, document = self._state, self._board.document
        loose = annotations.into_frame(document, None, state.selection, state.selected_notes)
        self._board.apply(loose, "Take out of the frame")

    def select_frame(self, id: str, adds: bool = False) -> None:
        """Select a frame's members. The rightmost node becomes active, unless one of them is."""
        state, frame = self._state, self._board.document.frames[id]
        boxes = self._board.scene.boxes
        inside = [node for node in frame.nodes if node in boxes]
        inside.sort(key=lambda node: (node == state.active, boxes[node]))
        others = [node for node in state.selection if adds and node not in inside]
        state.select([*others, *inside], [*frame.notes, *(state.selected_notes if adds else ())])
        self._board.scene.sync()

    def arrange(self) -> None:
        """Lay out the selection where it is, or with fewer than two selected, everything.

        Frames keep their members together, and reroute points follow their wires.
        """
        board, document, scene = self._board, self._board.document, self._board.scene
        some = len(self._state.selection) > 1
        if ids := set(self._state.selection if some else document.nodes):
            notes = self._state.selected_notes if some else frozenset(document.notes)
            frames = annotations.whole_frames(document, ids, notes).keys() & scene.frames.keys()
            boxes = [*(scene.boxes[id] for id in ids), *(scene.notes[id] for id in notes)]
            left, top, _, _ = Box.union([*boxes, *(scene.frames[id] for id in frames)])
            if any(scene.frames[id].top == top for id in frames):
                # A frame is placed with some room above it.
                top -= TITLE_ROOM
            heights = {id: scene.room_for(id) for id in ids}
            document = rearranged(document, heights, notes, (left, top))
            view = document.view if some else document.view.model_copy(update={"area": None})
            board.apply(replace(document, view=view), "Arrange", gesture := object())
            links = [link for link in scene.links.values() if {link.node, link.source.node} <= ids]
            board.apply(with_reroutes_placed(board.document, links), "Arrange", gesture)
        if not some:
            board.frame()

    def _selected_along(self, axis: Axis) -> list[tuple[str, Box]]:
        scene = self._board.scene
        scene.sync()
        boxes = [(id, scene.boxes[id]) for id in self._state.selection]
        return sorted(boxes, key=lambda item: (item[1][axis], item[1][1 - axis]))

    def align(self, axis: Axis) -> None:
        """Line the selected nodes up with the first: in a row for axis 0, else in a column.

        Those that would then overlap move along.
        """
        if len(boxes := self._selected_along(axis)) < 2:
            self._board.refuse("select two or more nodes to align.")
            return
        places: dict[str, Point] = {}
        level, free = boxes[0][1][1 - axis], boxes[0][1][axis]
        for id, box in boxes:
            start = max(box[axis], free)
            free = start + box[axis + 2] - box[axis] + GAPS[axis]
            places[id] = whole((level, start) if axis else (start, level))
        self._board.apply(edits.move(self._board.document, places), "Align")

    def space_evenly(self) -> None:
        """Equal gaps between the selected nodes, in the direction in which they are most spread."""
        if len(boxes := self._selected_along(0)) < 3:
            self._board.refuse("select three or more nodes to space evenly.")
            return
        spread = Box.around(box.corner for _, box in boxes)
        axis: Axis = 0 if spread.width >= spread.height else 1
        boxes = self._selected_along(axis)
        lengths = [box[axis + 2] - box[axis] for _, box in boxes]
        start = boxes[0][1][axis]
        gap = max((boxes[-1][1][axis + 2] - start - sum(lengths)) / (len(boxes) - 1), GAPS[axis])
        places: dict[str, Point] = {}
        for (id, box), length in zip(boxes, lengths, strict=True):
            places[id] = whole((box.left, start) if axis else (start, box.top))
            start += length + gap
        self._board.apply(edits.move(self._board.document, places), "Space evenly")

    def find(self) -> None:
        """Search the nodes by name or type, also inside subgraphs and loops, and the frames."""
        board, reveal = self._board, Actions(self._board).reveal
        items = [
            Item(id, partial(reveal, id), type) for id, type in _all_nodes(self._state.root, "")
        ]
        items += [
            Item(frame.title, partial(self._show_frame, id), "a frame")
            for id, frame in board.document.frames.items()
            if id in board.scene.frames
        ]

        def matching(text: str) -> list[Item]:
            wanted = text.strip().lower()

            def rank(item: Item) -> tuple[object, ...]:
                label = item.label.lower()
                name, is_here = label.rpartition(".")[2], item.label.startswith(self._state.prefix)
                misses = name != wanted, not name.startswith(wanted), wanted not in name
                return *misses, not is_here, label.count("."), label

            found = [item for item in items if wanted in f"{item.label} {item.detail}".lower()]
            return sorted(found, key=rank)

        board.popup = Chooser(board.view, board.here, matching, "Find a node", 360)

    def _show_frame(self, id: str) -> None:
        self.select_frame(id)
        self._board.frame(self._board.scene.frames[id])


def _all_nodes(document: Document, prefix: str) -> Iterator[tuple[str, str]]:
    """Each node at any depth, by the name that reports give it, with its type."""
    for id, node in document.nodes.items():
        yield prefix + id, node.type
        if has_body(node) and prefix.count(".") < DEEPEST_SEARCH:
            with suppress(KernelwireError):  # Its card says why it cannot be read.
                yield from _all_nodes(body_of(document, id), f"{prefix}{id}.")
