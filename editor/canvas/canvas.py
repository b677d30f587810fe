"""`Canvas`: reads the mouse and keys once a frame, hands them to the model, and paints it."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

import dearpygui.dearpygui as dpg

from ..live.snapshot import Snapshot
from ..model import tips
from ..model.actions import Actions
from ..model.board import Board, Host
from ..model.geometry import Box, Point, minus, plus
from ..model.gestures import Pointer
from ..model.mouse import Mouse
from ..model.palette import PaletteItem
from ..model.popups import Chooser
from ..model.state import EditorState
from ..theme import Theme
from ..thumbnails import Thumbnails
from . import clipboard
from .graph import GraphPainter
from .overlay import OverlayPainter
from .pen import TextMetrics
from .popup import PopupField

# Seconds for which the pointer rests before help shows.
REST = 0.55


class RunStatus(Protocol):
    playing: bool

    @property
    def snapshot(self) -> Snapshot: ...

    @property
    def running(self) -> str | None: ...


class Canvas:
    """`say` shows a message, `on_open` a node or its parameter, and `offers` join the palette."""

    def __init__(
        self,
        state: EditorState,
        live: RunStatus,
        theme: Theme,
        thumbnails: Thumbnails,
        *,
        say: Callable[[str], None],
        on_open: Callable[[str, str | None], None],
        offers: Iterable[PaletteItem] = (),
    ) -> None:
        host = Host(
            say,
            on_open,
            clipboard.read,
            clipboard.write,
            play=partial(setattr, live, "playing", True),
        )
        self.board = Board(state, host, more_offers=list(offers))
        self.actions = Actions(self.board)
        self._live, self._theme, self._thumbnails = live, theme, thumbnails
        self.metrics = TextMetrics(theme)
        self.mouse = Mouse(self.board, self.metrics.crumb)
        self.tip: tips.Tip | None = None
        self.corner: Point = (0, 0)
        # Dear PyGui may call back on a thread of its own.
        self._wheel: deque[float] = deque()
        self._had_keys = self._tip_is_due = self._sized = False
        self._moved = 0.0
        self._painted: object = None

    def build(self, parent: int | str) -> None:
        self._drawlist: int = dpg.add_drawlist(1, 1, parent=parent)
        self._graph = GraphPainter(self._drawlist, self.board, self.metrics, self._thumbnails)
        self._overlay = OverlayPainter(
            self._drawlist, self.board, self.metrics, self._thumbnails.textures
        )
        self.popup_field = PopupField(self.board, self._theme)
        with dpg.handler_registry():
            dpg.add_mouse_wheel_handler(callback=lambda _, turns: self._wheel.append(turns))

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

    def update(self, rect: tuple[float, float, float, float], has_keyboard: bool) -> None:
        """Call it once a frame, with the canvas's left, top, right and bottom in the window."""
        board, view, box = self.board, self.board.view, Box(*rect)
        size = max(box.width, 1), max(box.height, 1)
        if (size, self._theme.scale) != (view.size, view.ui) or not self._sized:
            self._sized = True
            board.dismiss()
            view.size, view.ui = size, self._theme.scale
            dpg.configure_item(self._drawlist, width=int(size[0]), height=int(size[1]))
        self.corner = box.corner
        if board.follow(self._live.snapshot):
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
        x, y = minus(dpg.get_mouse_pos(local=False), self.corner)
        return Pointer(
            (x, y),
            left=dpg.is_mouse_button_down(dpg.mvMouseButton_Left),
            middle=dpg.is_mouse_button_down(dpg.mvMouseButton_Middle),
            right=dpg.is_mouse_button_down(dpg.mvMouseButton_Right),
            wheel=sum(self._wheel.popleft() for _ in range(len(self._wheel))),
            shift=dpg.is_key_down(dpg.mvKey_ModShift),
            ctrl=dpg.is_key_down(dpg.mvKey_ModCtrl),
            alt=dpg.is_key_down(dpg.mvKey_ModAlt),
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
        if self._painted != (painted := (seen, held, self._live.running)):
            self._painted = painted
            self._graph.paint(self.mouse, self._live.running)
            self._overlay.paint(self.mouse, self.tip)

    def where(self, id: str, name: str) -> Point:
        """The window's pixel at a part or a pin of a node, such as "title", "in:x" or "local"."""
        return self.to_window(self.board.scene.place_of(id, name))

    def to_window(self, place: Point) -> Point:
        x, y = plus(self.board.view.to_screen(place), self.corner)
        return round(x), round(y)

    def texts(self, id: str) -> list[str]:
        """All that a node's card says."""
        return self.board.scene.cards[id].texts
