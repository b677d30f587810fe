"""`App`: the window, and the loop that keeps its parts in step.

A frame takes the input, lets it edit the state, takes what the worker has finished, has each panel
draw what has changed, and gives the worker its next job. All of it happens on the main thread.
"""

import signal
import sys
import time
import traceback
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dearpygui.dearpygui as dpg

from kernelwire import graph
from kernelwire.errors import KernelwireError

from . import theme as colors
from .canvas import Canvas
from .commands import commands
from .desk import Desk, Messages
from .desktop import desktop
from .desktop.screen import largest_scale
from .dialogs.dialog import Dialog, Dialogs
from .documents import Documents, save_drafts
from .drops import take_drop
from .live.client import Live
from .model import edits
from .model.spelling import sentence, showable
from .model.state import EditorState
from .panels import templates
from .panels.dock import Dock
from .panels.inspector import Inspector
from .panels.parameters import choose_file, node_help
from .panels.start import StartPage
from .storage.settings import SCALES, Settings
from .viewer.viewer import Viewer
from .widgets.kit import Kit, place
from .window import pacing
from .window.bars import StatusBar, TopBar
from .window.layout import Layout


def _window_size() -> tuple[int, int]:
    return dpg.get_viewport_client_width(), dpg.get_viewport_client_height()


class App:
    def __init__(self, path: Path | None, device: int | None) -> None:
        # A bad file is the command's error, before any window.
        document = graph.load(path) if path else None
        state, messages, self.settings = EditorState(), Messages(), Settings.load()
        live = Live(state, device, messages.complain)
        self.desktop = desktop()
        # The worker starts while the window does.
        live.send()
        dpg.create_context()
        dpg.configure_app(manual_callback_management=True)
        kit = Kit(self._scale_in(*self.desktop.screen.window[2:]))
        self.root = dpg.add_window()
        self.desk = desk = Desk(kit, state, live, messages, Dialogs(kit))
        self.layout, self.documents = Layout(), Documents(desk, self.settings, self.show_canvas)
        self.canvas = Canvas(
            state,
            live,
            kit.theme,
            kit.thumbnails,
            say=messages.say,
            on_open=self.open_param,
            offers=templates.offers(),
        )
        self._canvas_region = kit.region(self.root)
        dpg.bind_item_theme(self._canvas_region, kit.styles.canvas)
        self.canvas.build(self._canvas_region)
        self.inspector = Inspector(desk, self.root, self.open_param)
        self.viewer = Viewer(desk, self.root)
        self.dock = Dock(desk, self.root, self.canvas.actions.reveal, self.new_kernel)
        self.start = StartPage(kit, self.root, self.documents, self.toggle_start)
        self.top, self.status = TopBar(desk, self.root, commands(self)), StatusBar(desk, self.root)
        self._grip = dpg.draw_rectangle(
            (0, 0),
            (0, 0),
            fill=colors.ACCENT,
            color=colors.CLEAR,
            parent=dpg.add_viewport_drawlist(),
        )
        self.at_start, self.is_open = True, True
        self.title = ""
        self._faults: set[str] = set()
        self._show_window()
        if document:
            self.documents.adopt(document)
        self.documents.offer_recovery()

    def _show_window(self) -> None:
        left, top, width, height = self.desktop.screen.window
        least_width, least_height = self.desktop.screen.least_window
        dpg.create_viewport(
            title="Kernelwire",
            width=width,
            height=height,
            x_pos=left,
            y_pos=top,
            min_width=least_width,
            min_height=least_height,
            disable_close=True,
            # The pacer keeps time, and can be woken by the worker.
            vsync=False,
        )
        dpg.set_exit_callback(self.quit)
        dpg.setup_dearpygui()
        dpg.show_viewport()
        self.desktop.attach()
        dpg.set_primary_window(self.root, True)
        dpg.configure_item(self.root, no_scrollbar=True, no_scroll_with_mouse=True)
        # Text can be measured only after a frame.
        dpg.hide_item(self.root)
        dpg.render_dearpygui_frame()
        dpg.show_item(self.root)

    @property
    def shows_canvas(self) -> bool:
        return not (self.at_start or self.layout.viewer_fills)

    def run(self) -> None:
        desk, pacer, changed = self.desk, pacing.Pacer(self.desktop), time.monotonic()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
        try:
            while self.is_open and dpg.is_dearpygui_running():
                self.frame()
                now = time.monotonic()
                changed = now if desk.live.busy else changed
                period = pacing.TYPING if desk.kit.input.typing else pacing.IDLE
                period = pacing.BUSY if now - changed < 0.2 else period
                active = self.canvas.animating or self.dock.code.pending or self.desktop.drops
                if active or now - desk.kit.input.last < pacing.ATTENTION:
                    period = pacing.BUSY if desk.live.is_about_to_answer else pacing.BRISK
                if pacer.rest(period, desk.live.has_news, steady=desk.live.playing):
                    desk.kit.input.last = time.monotonic()
        finally:
            if self.is_open:
                with suppress(KernelwireError):
                    self.dock.code.flush()
                    self.documents.autosave(now=True)
            desk.live.close()
            dpg.destroy_context()

    def frame(self) -> None:
        live = self.desk.live
        # An edit starts to run before anything is drawn, and the panels then ask for more.
        parts = self._take_input, live.send, live.receive, self._draw, live.send
        for part in (*parts, self.documents.autosave):
            with self._guarded():
                part()
        dpg.render_dearpygui_frame()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A fault, even one of the editor's own, must not cost the user the open graph."""
        try:
            yield
        except KernelwireError as error:
            self.desk.messages.complain(sentence(str(error)))
        except Exception as error:
            self.desk.messages.complain(f"The editor failed with {error!r}. Your graph is safe.")
            if (trace := traceback.format_exc()) not in self._faults:
                self._faults.add(trace)
                print(trace, file=sys.stderr)

    def _take_input(self) -> None:
        desk, input = self.desk, self.desk.kit.input
        self.inspector.collect()
        dpg.run_callbacks(dpg.get_callback_queue())
        input.read()
        self.dock.code.collect()
        if self.dock.code.view.typing and input.pressed("Ctrl+S"):
            self.dock.code.flush()
            if desk.drafts.unsaved:
                save_drafts(desk)
            else:
                self.documents.save()
        taken = desk.dialogs.current or input.typing or self.canvas.typing or input.down
        if input.pressed("Escape") and self.top.has_open_menu:
            dpg.focus_item(self.root)
        elif not taken and (run := self.top.pressed()):
            run()
        lit = self.layout.follow(input, dpg.is_item_hovered(self.root))
        corners = {"pmin": lit[:2], "pmax": lit[2:]} if lit else {}
        dpg.configure_item(self._grip, show=bool(lit), **corners)

    def _draw(self) -> None:
        desk, kit, layout, page = self.desk, self.desk.kit, self.layout, self.dock.page
        width, height = _window_size()
        if (scale := self._scale_in(width, height)) != kit.theme.scale:
            kit.rescale(scale)
            return
        layout.dock = page and ("lists" if page in ("Profile", "Problems") else "code")
        layout.arrange(width, height, kit.theme.scale, self.at_start)
        boxes = layout.boxes
        place(self._canvas_region, boxes.get("canvas"))
        if "canvas" in boxes:
            with self._guarded():
                self.canvas.update(boxes["canvas"], not desk.dialogs.current)
        with self._guarded():
            take_drop(self)
        for name in ("inspector", "viewer", "dock"):
            with self._guarded():
                getattr(self, name).update(boxes.get(name))
        example = self.start.update(boxes.get("start"))
        self.top.update(boxes["top"])
        self.status.update(boxes["status"], example.description if example else "")
        desk.dialogs.update(width, height)
        kit.thumbnails.keep(desk.live.snapshot)
        name = f"{self.documents.name}{' *' * self.documents.dirty} - " * (not self.at_start)
        if (title := f"{name}Kernelwire") != self.title:
            self.title = title
            self.desktop.set_title(showable(title))

    def show_canvas(self) -> None:
        self.at_start = self.layout.viewer_fills = False

    def quit(self) -> None:
        def close() -> None:
            self.documents.close()
            self.is_open = False

        self.dock.code.flush()
        self.documents.leave(close)

    def leave(self) -> None:
        """Go out of the large viewer, or else of the entered body."""
        if self.layout.viewer_fills:
            self.layout.viewer_fills = False
        else:
            self.canvas.actions.leave()

    def toggle_start(self) -> None:
        self.at_start = not (self.at_start and self.documents.is_open)
        self.desk.live.playing = False

    def _scale_in(self, width: int, height: int) -> float:
        """The display's scale times the user's, as far as a window has room."""
        return min(self.desktop.screen.scale * self.settings.scale, largest_scale(width, height))

    def rescale(self, steps: int) -> None:
        """Go so many sizes up or down, or with 0 to the display's own."""
        most = largest_scale(*_window_size()) / self.desktop.screen.scale
        scales = [scale for scale in SCALES if scale <= most] or [SCALES[0]]
        index = bisect_left(scales, min(self.settings.scale, most)) + steps
        self.settings.scale = scales[min(max(index, 0), len(scales) - 1)] if steps else 1.0
        self.settings.save()
        limit = ", the most that this window has room for" * (index >= len(scales))
        self.desk.messages.say(f"The interface is at {self.settings.scale:.0%}{limit}.")

    def open_param(self, id: str, name: str | None) -> None:
        """Edit a node's code or choose its file. With no name, show whatever code it has."""
        state = self.desk.state
        state.select([id])
        params = kind.params if (kind := state.known(id).type) else {}
        if name in params and params[name].widget == "file":
            choose_file(self.desk, id, params[name].name)
        elif any(param.widget == "code" for param in params.values()):
            self.dock.page = "Code"
        elif self.desk.live.snapshot.launches(state.prefix + id):
            self.dock.page = "GLSL"

    def new_kernel(self, template: str) -> None:
        """Add a kernel, or fill in the active one if it is empty."""
        state, params = self.desk.state, templates.template(template)
        node = state.current.nodes.get(state.active or "")
        if state.active and node and node.type == "kernel" and not node.params:
            filled = node.model_copy(update={"params": params})
            state.apply(edits.put(state.current, state.active, filled), "Start from a template")
        else:
            self.canvas.actions.add("kernel", params)
        self.dock.page = "Code"

    def explain_node(self) -> None:
        state = self.desk.state
        if state.active:
            known = state.known(state.active)
            self.desk.dialogs.show(Dialog(known.node.type, node_help(known), {"Close": None}))
