"""`App`: the window, and the loop that keeps its parts in step.

A frame takes the input, lets it edit the state, takes what the worker has finished, has each panel
draw what has changed, and gives the worker its next job. All of it happens on the main thread.
"""

import signal
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dearpygui.dearpygui as dpg

from kernelwire.errors import KernelwireError

from . import colors
from .commands import commands
from .debug.menus import choices
from .documents import save_drafts
from .drops import take_drop
from .engine import load_graph
from .model.formatting import sentence, showable
from .window import pacing
from .window.bars import TopBar
from .window.status import StatusBar
from .workbench import Workbench, window_size

PRESENT_HINT = "F10 hides the sliders and shows them again. Escape goes to the editor."


class App(Workbench):
    def __init__(self, path: Path | None, device: int | None, presenting: bool = False) -> None:
        # A bad file is the command's error, before any window.
        document = load_graph(path) if path else None
        super().__init__(device)
        self.top = TopBar(self.context, self.root, commands(self))
        self.status = StatusBar(self.context, self.root)
        self.presenter.add_buttons(self.top.commands)
        self._grip = dpg.draw_rectangle(
            (0, 0),
            (0, 0),
            fill=colors.ACCENT,
            color=colors.CLEAR,
            parent=dpg.add_viewport_drawlist(),
        )
        self.title = ""
        self._faults: set[str] = set()
        self._show_window()
        if document:
            self.documents.adopt(document)
        if presenting:
            self.presenter.toggle()
        else:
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

    def run(self) -> None:
        context, pacer, changed = self.context, pacing.Pacer(self.desktop), time.monotonic()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
        try:
            while self.is_open and dpg.is_dearpygui_running():
                self.frame()
                now = time.monotonic()
                changed = now if context.client.busy else changed
                has_caret = context.toolkit.input.typing or context.toolkit.input.reader
                period = pacing.TYPING if has_caret else pacing.IDLE
                period = pacing.BUSY if now - changed < 0.2 else period
                active = self.canvas.animating or self.dock.code.pending or self.desktop.drops
                if active or now - context.toolkit.input.last < pacing.ATTENTION:
                    period = pacing.BUSY if context.client.is_about_to_answer else pacing.BRISK
                if context.client.playing and not context.client.is_waiting:
                    period = pacing.BRISK
                if pacer.rest(period, context.client.has_news, steady=context.client.playing):
                    context.toolkit.input.last = time.monotonic()
        finally:
            if self.is_open:
                with suppress(KernelwireError):
                    self.dock.code.flush()
                    self.documents.autosave(now=True)
            context.client.close()
            dpg.destroy_context()

    def frame(self) -> None:
        self.update()
        dpg.render_dearpygui_frame()

    def update(self) -> None:
        client = self.context.client
        # An edit starts to run before anything is drawn, and the panels then ask for more.
        parts = self._take_input, client.send, client.receive, self._draw, client.send
        for part in (*parts, self.documents.autosave):
            with self._guarded():
                part()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A fault, even one of the editor's own, must not cost the user the open graph."""
        try:
            yield
        except KernelwireError as error:
            self.context.messages.show_error(sentence(str(error)))
        except Exception as error:
            self.context.messages.show_error(
                f"The editor failed with {error!r}. Your graph is safe."
            )
            if (trace := traceback.format_exc()) not in self._faults:
                self._faults.add(trace)
                print(trace, file=sys.stderr)

    def _take_input(self) -> None:
        context, input = self.context, self.context.toolkit.input
        self.inspector.collect()
        self.presenter.sliders.form.collect()
        dpg.run_callbacks(dpg.get_callback_queue())
        if context.dialogs.current:
            input.reader = None
        input.read()
        self.dock.code.collect()
        taken = context.dialogs.current or input.typing or self.canvas.typing or input.down
        taken = taken or self.viewer.interaction.takes_key
        if input.pressed("Escape") and self.top.has_open_menu:
            dpg.focus_item(self.root)
        elif self.dock.code.view.typing and context.drafts.unsaved and input.pressed("Ctrl+S"):
            save_drafts(context)
        elif not taken and (run := self.top.pressed()):
            self.dock.code.flush()
            run()
        lit = self.layout.follow(input, dpg.is_item_hovered(self.root))
        corners = {"pmin": lit[:2], "pmax": lit[2:]} if lit else {}
        dpg.configure_item(self._grip, show=bool(lit), **corners)

    def _draw(self) -> None:
        context, toolkit, layout = self.context, self.context.toolkit, self.layout
        with self._guarded():
            self.debug.follow()
        page = self.dock.page
        width, height = window_size()
        if (scale := self.scale_in(width, height)) != toolkit.theme.scale:
            toolkit.rescale(scale)
            return
        layout.dock = page and ("lists" if page in ("Profile", "Problems") else "code")
        layout.debugging = self.debug.is_shown
        layout.viewer_leads &= self.context.state.active is None
        layout.arrange(width, height, toolkit.theme.scale, self.at_start)
        boxes = layout.boxes
        self.viewer.is_bare = presents = "top" not in boxes
        context.client.shows_previews = "canvas" in boxes
        with self._guarded():
            self.canvas.update(boxes.get("canvas"), has_keyboard=not context.dialogs.current)
        with self._guarded():
            take_drop(self)
        with self._guarded():
            self.debug.update(boxes)
        for name, update in (
            ("inspector", self.inspector.update),
            ("viewer", self.viewer.update),
            ("dock", self.dock.update),
        ):
            with self._guarded():
                update(boxes.get(name))
        coverage = self.inspector.dispatch.coverage
        with self._guarded():
            self.menu.update(lambda: {} if presents else choices(self.debug, self.viewer, coverage))
        example = self.start.update(boxes.get("start"))
        self.top.update(boxes.get("top"))
        self.presenter.update(boxes["viewer"] if presents else None)
        is_quiet = presents and not self.presenter.shows_sliders
        hint = example.description if example else PRESENT_HINT if presents else ""
        self.status.update(boxes["status"], hint, only_news=is_quiet)
        context.dialogs.update(width, height)
        toolkit.thumbnails.keep(context.client.snapshot)
        name = f"{self.documents.name} *" if self.documents.dirty else self.documents.name
        title = "Kernelwire" if self.at_start else f"{name} - Kernelwire"
        if title != self.title:
            self.title = title
            self.desktop.set_title(showable(title))
