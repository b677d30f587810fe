"""`EditorState`: the open document, the entered body, the selection, and undo.

Documents are immutable and share what an edit leaves alone, so undo is a stack of whole states. An
edit inside a body is written back through each enclosing level at once. Nothing is notified: views
compare counters in each frame.
"""

from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from kernelwire.errors import KernelwireError

from ..engine import Document, relocated
from .annotations import pruned
from .bodies import body_of, embedded, with_body
from .ports import NodeInfo, PortCache

UNDO_STEPS = 500


@dataclass(frozen=True)
class UndoState:
    """All that undo restores. `levels` is the root document and then each entered body."""

    levels: tuple[Document, ...]
    path: tuple[str, ...] = ()
    selection: tuple[str, ...] = ()
    notes: frozenset[str] = frozenset()
    reroutes: frozenset[str] = frozenset()
    # The same for any two states whose graphs compute the same.
    meaning: int = 0
    # The edit that leads from this state to the one that follows it.
    label: str = ""


class EditorState:
    """Views poll it: each counter only grows.

    `revision` counts every change to the document or the path, `meaning` those that call for a
    run, and `opened` the documents that were loaded.
    """

    def __init__(self, document: Document | None = None) -> None:
        self.revision = self.meaning = self.opened = 0
        self._undo: deque[UndoState] = deque(maxlen=UNDO_STEPS)
        self._redo: list[UndoState] = []
        self._gesture: Hashable | None = None
        self.load(document or Document())

    def load(self, document: Document, *, dirty: bool = False) -> None:
        """Start on another document, with no history. A recovered one is `dirty`."""
        self._undo.clear()
        self._redo.clear()
        self.ports = PortCache()
        self.opened += 1
        self.meaning += 1
        self._now = UndoState((document,), meaning=self.meaning)
        self._saved = None if dirty else document
        self._go(self._now)

    def mark_saved(self, saved: Document) -> None:
        """Take what `graph.save` gave back. History follows the document to its new place."""
        if saved.path != self.root.path:
            moved = saved.folder != self.root.folder
            self._undo = deque((_moved(one, saved) for one in self._undo), UNDO_STEPS)
            self._redo = [_moved(one, saved) for one in self._redo]
            self.meaning += moved
            self._go(_moved(self._now, saved))
        self._saved, self._gesture = self.root, None

    @property
    def root(self) -> Document:
        """What is run and saved."""
        return self._now.levels[0]

    @property
    def current(self) -> Document:
        """What is shown and edited: the root, or the entered body."""
        return self._now.levels[-1]

    @property
    def path(self) -> tuple[str, ...]:
        return self._now.path

    @property
    def prefix(self) -> str:
        """What reports put before the ids of the current document, such as "outer."."""
        return "".join(f"{id}." for id in self.path)

    @property
    def dirty(self) -> bool:
        return self.root is not self._saved

    @property
    def selection(self) -> tuple[str, ...]:
        """The selected nodes of the current document, the latest last."""
        return self._now.selection

    @property
    def selected_notes(self) -> frozenset[str]:
        return self._now.notes

    @property
    def selected_reroutes(self) -> frozenset[str]:
        return self._now.reroutes

    @property
    def has_selection(self) -> bool:
        return bool(self.selection or self.selected_notes or self.selected_reroutes)

    @property
    def enclosing_type(self) -> str | None:
        """The type of the node whose body is entered."""
        return self._now.levels[-2].nodes[self.path[-1]].type if self.path else None

    @property
    def active(self) -> str | None:
        """The node for the inspector and the viewer."""
        return self.selection[-1] if self.selection else None

    def info(self, id: str) -> NodeInfo:
        """The type and ports of a node of the current document."""
        return self.ports.get(self.current, id, self.prefix)

    def select(
        self, ids: Iterable[str] = (), notes: Iterable[str] = (), reroutes: Iterable[str] = ()
    ) -> None:
        self._now = _selecting(self._now, ids, notes, reroutes)

    def apply(self, edited: Document, label: str, gesture: Hashable | None = None) -> None:
        """Replace the current document, as one step of undo.

        Edits in a row with the same `gesture`, such as a drag, are one step until `end_gesture`.
        """
        before, current = self._now, self.current
        if same(edited, current):
            return
        edited, means = pruned(edited), _differ(edited, current)
        if gesture is None or gesture != self._gesture:
            self._undo.append(replace(before, label=label))
        self._redo.clear()
        self.meaning += means
        levels = _written(before, edited, means)
        self._go(replace(before, levels=levels, meaning=self.meaning if means else before.meaning))
        self._gesture = gesture

    def end_gesture(self) -> None:
        self._gesture = None

    def cancel_gesture(self, gesture: Hashable) -> None:
        """Take back what a gesture in progress has done, leaving nothing to redo."""
        if self._gesture == gesture:
            self._return_to(self._undo.pop())

    @property
    def undo_label(self) -> str | None:
        """What undo would take back, or None."""
        return self._undo[-1].label if self._undo else None

    @property
    def redo_label(self) -> str | None:
        return self._redo[-1].label if self._redo else None

    def undo(self) -> None:
        if self._undo:
            self._redo.append(replace(self._now, label=self._undo[-1].label))
            self._return_to(self._undo.pop())

    def redo(self) -> None:
        if self._redo:
            self._undo.append(replace(self._now, label=self._redo[-1].label))
            self._return_to(self._redo.pop())

    def enter(self, id: str) -> None:
        """Show the body of a subgraph or loop. Raises if it has none that can be read."""
        levels = (*self._now.levels, body_of(self.current, id))
        self._go(UndoState(levels, (*self.path, id), meaning=self._now.meaning))

    def leave(self, depth: int | None = None) -> None:
        """Go out by one level, or until `depth` bodies are entered."""
        depth = len(self.path) - 1 if depth is None else depth
        if 0 <= depth < len(self.path):
            now = self._now
            path, left = now.path[:depth], now.path[depth]
            self._go(UndoState(now.levels[: depth + 1], path, (left,), meaning=now.meaning))

    def reveal(self, report_id: str) -> str | None:
        """Go to the node that a report calls "outer.inner", or as near as can be, and select it."""
        *outer, id = report_id.split(".")
        if tuple(outer) != self.path:
            self.leave(0)
            for step in outer:
                try:
                    self.enter(step)
                except KernelwireError:
                    id = step
                    break
        self.select([id])
        return self.active

    def _return_to(self, state: UndoState) -> None:
        self.meaning += state.meaning != self._now.meaning
        self._go(state)

    def _go(self, state: UndoState) -> None:
        self._now = _selecting(state, state.selection, state.notes, state.reroutes)
        self._gesture = None
        self.revision += 1
        self.ports.keep_only(self.current, self.prefix)


def same(one: Document, other: Document) -> bool:
    return one == other and not _differ(one, other)


def _differ(one: Document, other: Document) -> bool:
    """Whether the nodes differ. Python holds 1, 1.0 and True equal, and a graph does not."""
    if one.nodes is other.nodes:
        return False
    return one.nodes.keys() != other.nodes.keys() or any(
        node is not other.nodes[id] and repr(node) != repr(other.nodes[id])
        for id, node in one.nodes.items()
    )


def _selecting(
    state: UndoState, ids: Iterable[str], notes: Iterable[str], reroutes: Iterable[str]
) -> UndoState:
    document = state.levels[-1]
    kept = tuple(id for id in dict.fromkeys(ids) if id in document.nodes)
    return replace(
        state,
        selection=kept,
        notes=frozenset(notes).intersection(document.notes),
        reroutes=frozenset(reroutes).intersection(document.reroutes),
    )


def _written(state: UndoState, edited: Document, means: bool) -> tuple[Document, ...]:
    """The levels with the innermost one edited.

    A body from a file may be shared with other graphs, so it is never written: an edit of its
    meaning puts a copy in this graph, and a mere move lasts only while it is entered.
    """
    levels = [*state.levels[:-1], edited]
    for depth in reversed(range(len(state.path))):
        outer, inner = levels[depth], levels[depth + 1]
        if inner.path and not means:
            break
        levels[depth + 1] = embedded(inner, outer)
        old = state.levels[depth + 1]
        levels[depth] = with_body(outer, state.path[depth], old, levels[depth + 1])
    return tuple(levels)


def _moved(state: UndoState, saved: Document) -> UndoState:
    assert saved.path
    # Bodies in place find their files from the root, as far in as the first body from a file.
    own = next((i for i, one in enumerate(state.levels) if i and one.path), len(state.levels))
    root, *bodies = (relocated(level, saved.path) for level in state.levels[:own])
    levels = (root, *(replace(body, path=None) for body in bodies), *state.levels[own:])
    return replace(state, levels=levels)
