"""`Actions`: what the menus and shortcuts ask of the canvas."""

from collections.abc import Mapping
from typing import Any

from kernelwire.errors import GraphError

from ..engine import Node, Note, to_python
from ..model import annotations, clipboard, edits
from ..model.formatting import counted
from ..model.geometry import Box, plus, whole
from ..scene import grouping, wiring
from ..scene.cards import HEADER, WIDTH
from ..scene.detail import Detail
from . import adding
from .board import Board
from .fields import entry_box
from .placing import free_place
from .popups import TextEntry

ZOOM_STEP = 1.2
NOTE_SIZE = (240, 120)


class Actions:
    """Each does nothing, or says why, when it does not apply."""

    def __init__(self, board: Board) -> None:
        self._board, self._state = board, board.state

    def palette(self) -> None:
        adding.palette(self._board)

    def add(self, type: str, params: Mapping[str, Any] | None = None) -> str:
        """Add a node at a free place in view, select it, and give its id."""
        board = self._board
        board.scene.sync()
        place = free_place(board, board.view.to_graph(board.here))
        return adding.add(board, type, Node(type=type, params=dict(params or {})), place)

    def delete(self) -> None:
        state = self._state
        document = annotations.remove_reroutes(self._board.document, state.selected_reroutes)
        document = edits.delete_notes(edits.delete(document, state.selection), state.selected_notes)
        if state.has_selection:
            self._board.apply(document, "Delete")

    def dissolve(self) -> None:
        """Delete, and join the wires that ran through."""
        if ids := self._state.selection:
            self._board.apply(wiring.dissolved(self._board.document, ids), "Dissolve")

    def copy(self) -> None:
        board, state = self._board, self._state
        if count := len(state.selection) + len(state.selected_notes):
            text = clipboard.to_text(board.document, state.selection, state.selected_notes)
            board.window.write_clipboard(text)
            board.window.say(f"Copied {counted(count, 'item')}.")

    def copy_as_python(self) -> None:
        """The whole graph that is shown, since a part has no meaning without its inputs."""
        board = self._board
        with board.refusing():
            board.window.write_clipboard(to_python(board.document))
            board.window.say("Copied the graph as Python.")

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        board = self._board
        with board.refusing():
            part = clipboard.from_text(board.window.read_clipboard(), board.document.folder)
            place = free_place(board, board.view.to_graph(board.here))
            document, names, notes = clipboard.merged(board.document, part, place)
            board.apply(document, "Paste")
            self._state.select(names.values(), notes)
            board.view.include(Box.at(place, WIDTH, WIDTH))

    def duplicate(self) -> None:
        """Copies beside the selection, which read what the originals read."""
        board, state = self._board, self._state
        part = clipboard.piece(board.document, state.selection, state.selected_notes)
        if part.nodes or part.notes:
            place = plus(clipboard.corner_of(part), (36, 36))
            document, names, notes = clipboard.merged(board.document, part, place)
            board.apply(document, "Duplicate")
            state.select(names.values(), notes)

    def bypass(self) -> None:
        document, ids = self._board.document, self._state.selection
        if ids:
            on = not all(document.nodes[id].bypass for id in ids)
            self._board.apply(edits.bypass(document, ids, on), "Bypass" if on else "Restore")

    def rename(self) -> None:
        board, id = self._board, self._state.active
        board.scene.sync()
        if id is None:
            for note in sorted(self._state.selected_notes)[:1]:
                self.edit_note(note)
            return

        def commit(text: str) -> None:
            board.apply(edits.rename(board.document, id, text.strip()), "Rename")
            board.select(text.strip())

        board.popup = TextEntry(entry_box(board, id, Box(3, 0, WIDTH - 3, HEADER)), id, commit)

    def add_note(self) -> None:
        board = self._board
        id = edits.fresh_id("note", board.document.notes)
        place = free_place(board, board.view.to_graph(board.here), NOTE_SIZE)
        note = Note(text="", position=whole(place), size=NOTE_SIZE)
        board.apply(edits.set_note(board.document, id, note), "Add note", ("note", id))
        self._state.select(notes=[id])
        board.view.include(Box.at(place, *NOTE_SIZE))
        self.edit_note(id)

    def edit_note(self, id: str) -> None:
        board, view = self._board, self._board.view

        def commit(text: str) -> None:
            note = board.document.notes[id].model_copy(update={"text": text})
            # Writing in a new note is part of adding it.
            board.apply(edits.set_note(board.document, id, note), "Edit note", ("note", id))
            self._state.end_gesture()

        box = view.box_on_screen(board.scene.notes[id])
        width = min(max(box.width, 240 * view.ui), view.size[0])
        height = min(max(box.height, 100 * view.ui), view.size[1])
        box = Box.at(box.corner, width, height).within(view.screen)
        board.popup = TextEntry(box, board.document.notes[id].text, commit, multiline=True)

    def select_all(self) -> None:
        current = self._state.current
        self._state.select(current.nodes, current.notes, current.reroutes)

    def select_none(self) -> None:
        self._state.select()

    def frame_all(self) -> None:
        self._board.scene.sync()
        self._board.frame()

    def frame_selection(self) -> None:
        scene, state = self._board.scene, self._state
        scene.sync()
        boxes = [*map(scene.boxes.__getitem__, state.selection)]
        boxes += map(scene.notes.__getitem__, state.selected_notes)
        self._board.frame(Box.union(boxes) if boxes else None)

    def zoom_in(self) -> None:
        self._board.view.zoom_at(self._board.view.screen.middle, ZOOM_STEP)

    def zoom_out(self) -> None:
        self._board.view.zoom_at(self._board.view.screen.middle, 1 / ZOOM_STEP)

    def toggle_minimap(self) -> None:
        self._board.minimap = not self._board.minimap

    def group(self) -> None:
        self._group(loop=False)

    def loop(self) -> None:
        self._group(loop=True)

    def _group(self, loop: bool) -> None:
        board = self._board
        board.scene.sync()
        with board.refusing():
            document, id = grouping.grouped(board.scene, self._state.selection, loop)
            board.apply(document, "Make a loop" if loop else "Group")
            board.select(id)

    def ungroup(self) -> None:
        board = self._board
        with board.refusing():
            document, ids = grouping.ungrouped(board.document, self._nesting())
            board.apply(document, "Ungroup")
            board.select(*ids)

    def enter(self) -> None:
        with self._board.refusing():
            self._state.enter(self._nesting())
        self._board.follow()

    def _nesting(self) -> str:
        if self._state.active is None:
            raise GraphError("select a subgraph or a loop first.")
        return self._state.active

    def leave(self, depth: int | None = None) -> None:
        self._state.leave(depth)
        self._board.follow()

    def reveal(self, report_id: str) -> None:
        """Select a node, entering the bodies that hold it, and bring it into view."""
        board = self._board
        id = self._state.reveal(report_id)
        board.follow()
        box = board.scene.boxes[id] if id else None
        if box and (box.within(board.view.seen) != box or board.detail < Detail.FIELDS):
            board.frame(box)
