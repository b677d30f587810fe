"""`Board`: the canvas's state, shared by its actions and gestures: scene, view and popup."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kernelwire.errors import KernelwireError

from ..engine import Document
from ..model import annotations
from ..model.formatting import sentence
from ..model.geometry import MARGIN, Box, Point, View
from ..model.shaders import is_animated
from ..model.state import EditorState, same
from ..scene.detail import Detail, detail_at
from ..scene.scene import Scene
from ..snapshot import Snapshot
from .palette import PaletteItem
from .picker import ColorPicker
from .popups import Chooser, TextEntry

# How far down the canvas the breadcrumb and the line under it reach.
BREADCRUMB = 68


@dataclass
class WindowServices:
    """What the board asks of the window. `open` shows a node, its code or its file dialog."""

    say: Callable[[str], None]
    open: Callable[[str, str | None], None]
    read_clipboard: Callable[[], str]
    write_clipboard: Callable[[str], None]
    play: Callable[[], None] = lambda: None


@dataclass
class Board:
    """`pointer` is in pixels, and None while it is elsewhere. `refused` is shown beside it."""

    state: EditorState
    window: WindowServices
    view: View = field(default_factory=View)
    pointer: Point | None = None
    popup: Chooser | TextEntry | ColorPicker | None = None
    minimap: bool = True
    refused: str = ""
    # What the window adds to the palette, such as its kernel templates.
    more_items: list[PaletteItem] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.scene = Scene(self.state)
        self._place: tuple[int, tuple[str, ...]] | None = None
        self._popup_revision: tuple[object, int] = None, 0
        self._left_views: dict[tuple[str, ...], tuple[Point, float]] = {}
        # The view as it was framed. Until the user changes it, it follows cards that grow
        # and a canvas that is resized.
        self._framed: tuple[Point, float, int] | None = None
        # The part that the graph asks to be shown first, until the user frames something else.
        self._area: Box | None = None

    def follow(self, snapshot: Snapshot | None = None) -> bool:
        """Catch up with the state and the last run, and tell whether another graph is now shown.

        A graph is framed when it is first shown, and later comes back as it was left.
        """
        state, view, before = self.state, self.view, self._place
        self.scene.sync(snapshot)
        self._place = state.opened, state.path
        if self._popup_revision[0] is self.popup and self._popup_revision[1] != state.revision:
            # A command has changed the document that the popup was about.
            self.popup = None
        self._popup_revision = self.popup, state.revision
        if before != self._place:
            if before and before[0] == state.opened:
                self._left_views[before[1]] = view.offset, view.zoom
            else:
                self._left_views.clear()
            self.popup = self._framed = None
            if state.path in self._left_views:
                view.offset, view.zoom = self._left_views[state.path]
            else:
                self._area = self._opening_area()
                self._fit(self._area)
        elif self.is_framed and not self.popup:
            self._fit(self._area)
        return before != self._place

    def _opening_area(self) -> Box | None:
        """The part that the graph asks to be shown, unless there is nothing in it."""
        area = Box(*self.state.current.view.area or (0, 0, 0, 0))
        return (
            area if min(area.size) > 0 and any(map(area.meets, self.scene.boxes.values())) else None
        )

    @property
    def is_framed(self) -> bool:
        """Whether the view is as the editor chose it, and the user has done nothing since."""
        return self._framed == (self.view.offset, self.view.zoom, self.state.revision)

    def frame(self, box: Box | None = None) -> None:
        """Show a box, or else everything, clear of the breadcrumb."""
        self._area = None
        self._fit(box)
        if box:
            self.settle()

    def _fit(self, box: Box | None) -> None:
        view, top = self.view, BREADCRUMB if self.state.path else MARGIN
        view.frame(box or self.scene.bounds or Box(0, 0, 600, 400), top)
        self._framed = view.offset, view.zoom, self.state.revision

    def keep_popup(self) -> None:
        """The popup itself has changed the document, so it stays open."""
        self._popup_revision = self.popup, self.state.revision

    def settle(self) -> None:
        """Stop reframing the view automatically, since the user has begun to work."""
        self._framed = None

    @property
    def document(self) -> Document:
        self.scene.sync()
        return self.scene.document

    @property
    def detail(self) -> Detail:
        return detail_at(self.view, len(self.scene.cards))

    @property
    def here(self) -> Point:
        """The pixel at which things appear: the pointer, else near the middle."""
        return self.pointer or (self.view.size[0] * 0.35, self.view.size[1] * 0.25)

    def apply(self, edited: Document, label: str, gesture: Hashable | None = None) -> None:
        # Places that were only worked out for show are no edit by themselves.
        if not same(edited, self.scene.document):
            added = edited.nodes.keys() - self.scene.document.nodes.keys()
            self.state.apply(self._with_new_members(edited), label, gesture)
            self.refused = ""
            if any(is_animated(edited.nodes[id], edited.folder) for id in added):
                self.window.play()
        self.scene.sync()

    def _with_new_members(self, edited: Document) -> Document:
        """A node or a note that is added inside a frame joins it, unless it brings its own."""
        scene = self.scene
        if not scene.frames:
            return edited
        new_nodes = (edited.nodes.keys() & edited.layout.keys()) - scene.boxes.keys()
        new_notes = edited.notes.keys() - scene.notes.keys()
        for frame in edited.frames.values():
            new_nodes.difference_update(frame.nodes)
            new_notes.difference_update(frame.notes)
        for id, box in scene.frames.items():
            nodes = [node for node in new_nodes if box.holds(edited.layout[node])]
            notes = [note for note in new_notes if box.holds(edited.notes[note].position)]
            if (nodes or notes) and id in edited.frames:
                edited = annotations.into_frame(edited, id, nodes, notes)
        return edited

    def select(self, *ids: str) -> None:
        self.state.select(ids)
        self.scene.sync()

    def refuse(self, reason: str) -> None:
        self.refused = sentence(reason)
        self.window.say(self.refused)

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Show an error that the block raises as a message, instead of raising it."""
        try:
            yield
        except KernelwireError as error:
            self.refuse(str(error))

    def accept(self) -> None:
        """Close the popup and act on it. An entry whose text will not do stays open."""
        popup, self.popup = self.popup, None
        if isinstance(popup, Chooser):
            with self.refusing():
                if popup.current and popup.current.run:
                    popup.current.run()
        elif isinstance(popup, TextEntry) and popup.text != popup.start:
            try:
                popup.commit(popup.text)
            except KernelwireError as error:
                popup.problem, self.popup = sentence(error.reason), popup

    def dismiss(self) -> None:
        """Close the popup because the user has turned to something else. What was typed counts."""
        if isinstance(popup := self.popup, TextEntry):
            self.accept()
            if self.popup is popup:
                self.refuse(popup.problem)
        self.popup = None
