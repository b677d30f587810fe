"""`Canvas`: reads the mouse and keys once a frame, hands them to the model, and paints it."""

import time
from collections.abc import Callable, Iterable
from functools import partial

import dearpygui.dearpygui as dpg

from ..board import tips
from ..board.actions import Actions
from ..board.board import Board, WindowServices
from ..board.gestures import Pointer
from ..board.mouse import Mouse
from ..board.palette import PaletteItem
from ..board.popups import Chooser
from ..client.client import WorkerClient
from ..desktop import clipboard
from ..model.geometry import Box, Point, minus
from ..model.state import EditorState
from ..widgets.toolkit import Toolkit, place
from .graph import GraphPainter
from .overlay import OverlayPainter
from .pen import TextMetrics
from .popup import PopupField

# Seconds for which the pointer rests before help shows.
REST = 0.55


class Canvas:
    """`say` shows a message, `on_open` a node or its parameter."""

    def __init__(
        self,
        toolkit: Toolkit,
        parent: int,
        state: EditorState,
        client: WorkerClient,
        *,
        say: Callable[[str], None],
        on_open: Callable[[str, str | None], None],
        palette_items: Iterable[PaletteItem] = (),
    ) -> None:
        play = partial(setattr, client, "playing", True)
        window = WindowServices(say, on_open, clipboard.read, clipboard.write, play)
        self.board = board = Board(state, window, more_items=list(palette_items))
        self._client, self._toolkit = client, toolkit
        self.actions = Actions(board)
        self.metrics = TextMetrics(toolkit.theme)
        self.mouse = Mouse(board, self.metrics.crumb)
        self.region = toolkit.region(parent)
        dpg.bind_item_theme(self.region, toolkit.styles.canvas)
        self._drawlist: int = dpg.add_drawlist(1, 1, parent=self.region)
        thumbnails = toolkit.thumbnails
        self._graph = GraphPainter(self._drawlist, board, self.metrics, thumbnails)
        self._overlay = OverlayPainter(self._drawlist, board, self.metrics, thumbnails.textures)
        self.popup_field = PopupField(board, toolkit.theme)
        self.tip: tips.Tip | None = None
        self.corner: Point = (0, 0)
        self._had_keys = self._tip_is_due = self._sized = False
        self._moved = 0.0
        self._painted: object = None

    @property
    def typing(self) -> bool:
        """Whether keys are the canvas's own, also in the frame in which one closed a popup."""
        return self._had_keys or self.board.popup is not None or self.mouse.gesture is not None

    @property
    def animating(self) -> bool:
        """Whether it needs frames though nothing is pressed or moved."""
        popup = self.board.popup
        unfocused = popup and popup.is_typed and not self.popup_field.ready
        return bool(self.mouse.gesture or self._tip_is_due or unfocused)

    def update(self, box: Box | None, has_keyboard: bool) -> None:
        place(self.region, box)
        if box is None:
            return
        board, view, scale = self.board, self.board.view, self._toolkit.theme.scale
        size = max(box.width, 1), max(box.height, 1)
        if (size, scale) != (view.size, view.ui) or not self._sized:
            self._sized = True
            board.dismiss()
            view.size, view.ui = size, scale
            dpg.configure_item(self._drawlist, width=int(size[0]), height=int(size[1]))
        self.corner = box.corner
        if board.follow(self._client.snapshot):
            self.mouse.cancel()
        if not has_keyboard:
            board.dismiss()
        self._had_keys = board.popup is not None or self.mouse.gesture is not None
        pointer = self.read_pointer()
        if pointer.at != self.mouse.pointer.at:
            self._moved = pointer.time
        with board.refusing():
            self.popup_field.read()
            if dpg.is_key_pressed(dpg.mvKey_Escape):
                self.mouse.cancel()
            self.mouse.feed(pointer)
        board.follow()
        self.popup_field.show(self.corner)
        if self.metrics.is_ready:
            self._paint(pointer.time)

    def read_pointer(self) -> Pointer:
        input = self._toolkit.input
        return Pointer(
            minus(input.position, self.corner),
            left=dpg.is_mouse_button_down(dpg.mvMouseButton_Left),
            middle=dpg.is_mouse_button_down(dpg.mvMouseButton_Middle),
            right=dpg.is_mouse_button_down(dpg.mvMouseButton_Right),
            wheel=input.wheel,
            shift="Shift" in input.modifiers,
            ctrl="Ctrl" in input.modifiers,
            alt="Alt" in input.modifiers,
            # While a text field is active, Dear PyGui counts nothing else as hovered.
            covered=not (self.board.popup or dpg.is_item_hovered(self._drawlist)),
            time=time.monotonic(),
        )

    def _paint(self, now: float) -> None:
        board, view, popup = self.board, self.board.view, self.board.popup
        tip = tips.tip(board, self.mouse)
        self._tip_is_due = bool(tip and tip.waits and now - self._moved < REST)
        self.tip = None if self._tip_is_due else tip
        pointer = self.mouse.pointer
        listed = (popup.text, popup.index, popup.first) if isinstance(popup, Chooser) else None
        seen = (
            view.offset,
            view.scale,
            view.size,
            board.scene.revision,
            board.minimap,
            board.is_framed,
        )
        held = (
            pointer.at,
            self.mouse.gesture,
            self.tip,
            popup,
            listed,
            board.state.selected_notes,
            board.state.selected_reroutes,
        )
        if self._painted != (painted := (seen, held, self._client.running)):
            self._painted = painted
            self._graph.paint(self.mouse, self._client.running)
            self._overlay.paint(self.mouse, self.tip)
