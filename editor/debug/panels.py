"""`DebugPanels`: the debugger's place in the window.

While a kernel is being debugged and is the active node, it takes a strip below the code for the
buttons, and puts tabs above the inspector and the viewer, whose places its own pages can take.
"""

from collections.abc import Callable
from functools import partial

import dearpygui.dearpygui as dpg

from .. import colors
from ..context import Context
from ..model.geometry import Box
from ..panels.dock import Dock
from ..widgets import tabs
from ..widgets.code_overlay import Overlay
from ..widgets.tabs import Tabs
from ..widgets.toolkit import place
from . import annotations, bar, variables
from .debugger import Debugger, Motion, Watch, spell_thread
from .grid_view import GridView
from .shared_panel import SharedPanel
from .stepping import Direction, Line, renumbering
from .thread_panel import ThreadPanel

VARIABLES, NODE = "Variables", "Node"
OUTPUT, THREADS, LOOPS, SHARED = "Output", "Threads", "Loops", "Shared"


class TabbedPanel:
    """A panel with tabs, of which one leaves the rest of its box to the panel that it covers."""

    def __init__(self, context: Context, parent: int, covered: str) -> None:
        self.region = context.toolkit.region(parent)
        self.tabs, self._covered = Tabs(context.toolkit, self.region), covered
        self._height = partial(context.toolkit.px, tabs.HEIGHT)

    def take(self, boxes: dict[str, Box], whole: bool) -> Box:
        """Take the covered panel's box, or the top of it, and give the room below the tabs."""
        left, top, right, bottom = boxes.pop(self._covered)
        place(self.region, (left, top, right, bottom if whole else top + self._height()))
        if not whole:
            boxes[self._covered] = Box(left, top + self._height(), right, bottom)
        return Box(0, self._height(), right - left, bottom - top)


class DebugPanels:
    """`page` is the tab that is chosen above the inspector, and `view` that above the viewer."""

    def __init__(
        self, context: Context, parent: int, dock: Dock, reveal: Callable[[str], object]
    ) -> None:
        self.context, self._dock, self._reveal, toolkit = context, dock, reveal, context.toolkit
        self.debugger = debugger = Debugger(
            context.state, context.client, context.messages.show_error
        )
        self.bar = bar.StepBar(toolkit, parent, debugger, self.move)
        self.upper = TabbedPanel(context, parent, "inspector")
        self.lower = TabbedPanel(context, parent, "viewer")
        self.thread = ThreadPanel(toolkit, self.upper.region, debugger)
        self.shared = SharedPanel(toolkit, self.lower.region, debugger)
        self.threads = GridView(toolkit, self.lower.region)
        self.page, self.view = VARIABLES, OUTPUT
        self._starts = self._shows = 0
        self._followed: object = None
        # The node and the file on show, and its lines as they ran.
        self._ran: tuple[object, list[str]] | None = None
        self._overlay: tuple[object, Overlay] = None, Overlay()
        help = "Step through a thread. To choose which, right-click a pixel in the viewer."
        self.button = toolkit.button(dock.code.extra_buttons, "Debug", self.start, help)
        dock.code.annotate = self._annotate
        dock.debug = debugger.open_finding

    @property
    def is_shown(self) -> bool:
        return self.debugger.node is not None and self.debugger.node == self.context.active

    @property
    def pointed(self) -> tuple[str, Line, str | None] | None:
        """In the code under the mouse: the part of the line, the line, and any name."""
        code = self._dock.code
        pointed = code.view.pointed if self._dock.page == "Code" else None
        if not (pointed and code.shown):
            return None
        (part, at), file = pointed, code.shown.file
        buffer = code.view.editor.buffer
        kinds = [kind for column, _, kind in buffer.tokens(at.line) if column <= at.column]
        is_name = part == "text" and kinds and kinds[-1] in ("name", "operator")
        name = variables.path_at(buffer.lines[at.line], at.column) if is_name else None
        return part, Line(file.name if file else None, at.line + 1), name

    @property
    def can_start(self) -> bool:
        state = self.context.state
        return bool(state.active and state.current.nodes[state.active].type == "kernel")

    def start(self) -> None:
        if node := self.context.active:
            self.debugger.start(node)

    def move(self, motion: Motion, direction: Direction) -> None:
        self._dock.code.view.release_keys()
        self.debugger.move(motion, direction)
        self._followed = None

    def toggle_breakpoint(self) -> None:
        """On the line that has the caret."""
        if shown := self._dock.code.shown:
            number = self._dock.code.view.editor.buffer.caret.line + 1
            self.debugger.toggle_breakpoint(Line(shown.file.name if shown.file else None, number))

    def follow(self) -> None:
        """Bring the window to what the debugger was asked for. Call it before the layout."""
        debugger, stepper = self.debugger, self.debugger.stepper
        if debugger.starts != self._starts and debugger.node:
            self._starts, self.page, self._followed = debugger.starts, VARIABLES, None
            self._dock.code.view.release_keys()
            self._reveal(debugger.node)
            self._dock.page = "Code"
        if debugger.shows != self._shows:
            self._shows = debugger.shows
            self.view = LOOPS if debugger.watch == Watch() else THREADS
        debugger.update(self.is_shown)
        if stepper and self.is_shown and (at := (debugger.starts, stepper.line)) != self._followed:
            self._followed = at
            # An edit moves the lines, and the caret must stay with the user.
            if not self._dock.code.view.typing:
                self._dock.page = "Code"
                self._dock.code.go_to(*stepper.line)

    def update(self, boxes: dict[str, Box]) -> None:
        """Draw the panels, and take their room out of the `boxes` of the others."""
        shown = boxes if self.is_shown else {}
        dpg.configure_item(self._dock.code.extra_buttons, show=self.can_start and not self.is_shown)
        if "dock" in shown and self._dock.page == "Code":
            left, top, right, bottom = boxes["dock"]
            edge = max(bottom - self.context.toolkit.px(bar.HEIGHT), top)
            boxes["dock"] = Box(left, top, right, edge)
            self.bar.update(Box(left, edge, right, bottom), self._follow_mouse())
        else:
            place(self.bar.region, None)
        if "inspector" in shown:
            self._update_upper(boxes)
        else:
            place(self.upper.region, None)
        if "viewer" in shown and "top" in shown:
            self._update_lower(boxes)
        else:
            place(self.lower.region, None)

    @property
    def _is_edited(self) -> bool:
        """Whether the code on show is not yet what runs."""
        code = self._dock.code
        return code.pending or bool(code.shown and code.shown.file in self.context.drafts.unsaved)

    def _annotate(self, file: str | None) -> Overlay | None:
        if not self.is_shown:
            self._ran = None
            return None
        debugger, buffer = self.debugger, self._dock.code.view.editor.buffer
        if self._ran is None or self._ran[0] != (debugger.node, file):
            self._ran = (debugger.node, file), list(buffer.lines)
        # A file that another program is saving may be empty for a moment.
        elif self._ran[1] != buffer.lines and any(buffer.lines) and not self._is_edited:
            debugger.follow_edit(renumbering(file, self._ran[1], buffer.lines))
            self._ran = self._ran[0], list(buffer.lines)
        at = debugger.stepper, debugger.stepper and debugger.stepper.index
        key = at, debugger.breakpoints, debugger.counts, buffer, buffer.version, self._is_edited
        if key != self._overlay[0]:
            if self._is_edited:
                moved = map(renumbering(file, self._ran[1], buffer.lines), debugger.breakpoints)
                made = Overlay(breakpoints=frozenset(n for own, n in moved if own == file))
            else:
                made = annotations.overlay(debugger, file, buffer.lines)
            self._overlay = key, made
        return self._overlay[1]

    def _follow_mouse(self) -> str:
        """Act on a click in the code, and say what is under the mouse."""
        debugger, input, stepper = self.debugger, self.context.toolkit.input, self.debugger.stepper
        if self._is_edited:
            return "" if self._dock.code.pending else "Save the file to go on.  (Ctrl+S)"
        if self.context.client.playing:
            return "Pause to trace the pass on show."
        if (pointed := self.pointed) is None:
            return ""
        part, line, name = pointed
        if part == "number":
            if input.clicked:
                debugger.toggle_breakpoint(line)
            return "Click to set or clear a breakpoint."
        if part == "count":
            if input.clicked and line in debugger.counts:
                debugger.show(Watch(line))
            return annotations.describe_count(debugger, line)
        if name and input.double_clicked:
            debugger.show(Watch(line, name))
        return variables.describe(name, stepper.step) if name and stepper else ""

    def _update_upper(self, boxes: dict[str, Box]) -> None:
        debugger, is_own = self.debugger, self.page == VARIABLES
        body = self.upper.take(boxes, is_own)
        title = spell_thread(debugger.thread).capitalize(), debugger.group
        self.page = (
            self.upper.tabs.update(body.width, (VARIABLES, NODE), self.page, title) or self.page
        )
        if is_own:
            self.thread.update(body)
        else:
            place(self.thread.region, None)

    def _update_lower(self, boxes: dict[str, Box]) -> None:
        debugger, stepper, watch = self.debugger, self.debugger.stepper, self.debugger.watch
        names = [OUTPUT, THREADS, LOOPS] if debugger.selected else [OUTPUT, LOOPS]
        if stepper and stepper.barriers:
            names.append(SHARED)
        view = self.view if self.view in names else OUTPUT
        body, grid = self.lower.take(boxes, view != OUTPUT), debugger.grid
        is_watched = view in (THREADS, LOOPS)
        hint = "" if debugger.selected else "Double-click a variable"
        title = watch.title if watch and is_watched else ("", hint)
        title = ("Shared memory", "") if view == SHARED else title
        if clicked := self.lower.tabs.update(body.width, names, view, title):
            self.view = clicked
            debugger.show({THREADS: debugger.selected, LOOPS: Watch()}.get(clicked))
            self._shows = debugger.shows
        if view == SHARED:
            self.shared.update(body)
        else:
            place(self.shared.region, None)
        if is_watched and watch and grid:
            cell = grid.cell_of(debugger.thread) if debugger.thread else None
            outlines = {} if cell is None else {cell: colors.ERROR if watch.path else colors.GOOD}
            color_map = "viridis" if watch.path else "plasma"

            def name(cell: int) -> str:
                return spell_thread(grid.thread(cell))

            self.threads.update(body, grid, color_map, outlines, name, "never came here")
        else:
            place(self.threads.region, None)
            self.threads.hovered = None
