"""`Workbench`: the window's panels, and the actions that involve more than one of them."""

from bisect import bisect_left
from dataclasses import replace

import dearpygui.dearpygui as dpg

from .canvas import Canvas
from .client.client import WorkerClient
from .context import Context, Messages
from .debug.panels import DebugPanels
from .desktop import desktop
from .desktop.screen import largest_scale
from .dialogs.dialog import Dialog, Dialogs
from .documents import Documents
from .model import edits
from .model.geometry import MARGIN
from .model.state import EditorState
from .panels import templates
from .panels.dock import Dock
from .panels.inspector import Inspector
from .panels.parameters import choose_file, node_help
from .panels.start import StartPage
from .present import Presenter
from .storage.settings import SCALES, Settings
from .viewer.viewer import Viewer
from .widgets.menu import ContextMenu
from .widgets.toolkit import Toolkit
from .window.layout import Layout


def window_size() -> tuple[int, int]:
    return dpg.get_viewport_client_width(), dpg.get_viewport_client_height()


class Workbench:
    """Builds the panels. Commands act on it, and `App` adds the bars and the frame loop."""

    def __init__(self, device: int | None) -> None:
        state, messages, self.settings = EditorState(), Messages(), Settings.load()
        client = WorkerClient(state, device, messages.show_error)
        self.desktop = desktop()
        # The worker starts while the window does.
        client.send()
        dpg.create_context()
        dpg.configure_app(manual_callback_management=True)
        toolkit = Toolkit(self.scale_in(*self.desktop.screen.window[2:]))
        self.root = dpg.add_window()
        self.context = context = Context(toolkit, state, client, messages, Dialogs(toolkit))
        self.layout, self.documents = Layout(), Documents(context, self.settings, self.show_canvas)
        self.canvas = Canvas(
            toolkit,
            self.root,
            state,
            client,
            say=messages.say,
            on_open=self.open_param,
            palette_items=templates.palette_items(),
        )
        self.inspector = Inspector(context, self.root, self.canvas)
        self.viewer = Viewer(context, self.root)
        self.dock = Dock(context, self.root, self.canvas.actions.reveal, self.new_kernel)
        self.debug = DebugPanels(context, self.root, self.dock, self._show_node)
        self.menu = ContextMenu(toolkit)
        self.start = StartPage(toolkit, self.root, self.documents, self.toggle_start)
        self.presenter = Presenter(context, self.root, self.layout, self.viewer, self.canvas)
        self.at_start, self.is_open = True, True

    @property
    def shows_canvas(self) -> bool:
        return self.shows_dock and not self.layout.hides_canvas

    @property
    def shows_dock(self) -> bool:
        return not (self.at_start or self.layout.viewer_fills or self.layout.presenting)

    def show_canvas(self) -> None:
        self.at_start = self.layout.viewer_fills = self.layout.presenting = False
        self.layout.viewer_leads = self.context.state.root.view.node is not None

    def _show_node(self, id: str) -> None:
        self.layout.viewer_fills = False
        self.canvas.actions.reveal(id)

    def keep_view(self) -> None:
        """Have the graph open as the canvas and the viewer now show it."""
        board = self.canvas.board
        area = board.view.seen.grown(-MARGIN / board.view.zoom)
        kept = {"area": tuple(map(round, area)), "play": self.context.client.playing}
        view = self.viewer.current_view().model_copy(update=kept)
        board.apply(replace(board.document, view=view), "Open on this view")
        self.context.messages.say("Once it is saved, the graph opens on this view.")

    def undo(self) -> None:
        if label := self.context.state.undo_label:
            self.context.state.undo()
            self.context.messages.say(f"Undo: {label}.")

    def redo(self) -> None:
        if label := self.context.state.redo_label:
            self.context.state.redo()
            self.context.messages.say(f"Redo: {label}.")

    def quit(self) -> None:
        def close() -> None:
            self.documents.close()
            self.is_open = False

        self.dock.code.flush()
        self.documents.leave(close)

    def leave(self) -> None:
        """Go out of Present, the large viewer or the debugger, or else of the entered body."""
        if self.layout.presenting:
            self.presenter.toggle()
        elif self.layout.viewer_fills:
            self.layout.viewer_fills = False
        elif self.layout.debugging:
            self.debug.debugger.stop()
        else:
            self.canvas.actions.leave()

    def toggle_start(self) -> None:
        self.at_start = not (self.at_start and self.documents.is_open)
        self.context.client.playing = False

    def scale_in(self, width: int, height: int) -> float:
        """The display's scale times the user's, as far as a window has room."""
        return min(self.desktop.screen.scale * self.settings.scale, largest_scale(width, height))

    def rescale(self, steps: int) -> None:
        """Go so many sizes up or down, or with 0 to the display's own."""
        most = largest_scale(*window_size()) / self.desktop.screen.scale
        scales = [scale for scale in SCALES if scale <= most] or [SCALES[0]]
        index = bisect_left(scales, min(self.settings.scale, most)) + steps
        self.settings.scale = scales[min(max(index, 0), len(scales) - 1)] if steps else 1.0
        self.settings.save()
        limit = ", the most that this window has room for" if index >= len(scales) else ""
        self.context.messages.say(f"The interface is at {self.settings.scale:.0%}{limit}.")

    def open_param(self, id: str, name: str | None) -> None:
        """Edit a node's code or choose its file. With no name, show whatever code it has."""
        state = self.context.state
        state.select([id])
        params = kind.params if (kind := state.info(id).type) else {}
        if name in params and params[name].widget == "file":
            choose_file(self.context, id, params[name].name)
        elif any(param.widget == "code" for param in params.values()):
            self.dock.page = "Code"
        elif self.context.client.snapshot.launches(state.prefix + id):
            self.dock.page = "GLSL"

    def new_kernel(self, template: str) -> None:
        """Add a kernel, or fill in the active one if it is empty."""
        state, params = self.context.state, templates.template(template)
        node = state.current.nodes.get(state.active or "")
        if state.active and node and node.type == "kernel" and not node.params:
            filled = node.model_copy(update={"params": params})
            state.apply(edits.put(state.current, state.active, filled), "Start from a template")
        else:
            self.canvas.actions.add("kernel", params)
        self.dock.page = "Code"

    def explain_node(self) -> None:
        state = self.context.state
        if state.active:
            info = state.info(state.active)
            self.context.dialogs.show(Dialog(info.node.type, node_help(info), {"Close": None}))
