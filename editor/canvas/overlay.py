"""Painting what lies over the graph: the drag in progress, the breadcrumb, the minimap and tips."""

import dearpygui.dearpygui as dpg

from .. import colors
from ..board import chrome
from ..board.board import Board
from ..board.connecting import Cut, Stroke, WireDrag
from ..board.gestures import BoxSelect
from ..board.mouse import Mouse
from ..board.picker import ColorPicker
from ..board.popups import Chooser, TextEntry
from ..board.tips import Tip
from ..colors import faded
from ..model.formatting import plain
from ..model.geometry import Box, Point
from ..widgets.thumbnails import TextureRegistry
from . import popup
from .controls import paint_picker
from .minimap import MinimapPainter
from .pen import NORMAL, SMALL, Pen, TextMetrics

TIP_WIDTH = 340


class OverlayPainter:
    """Its pen works in pixels at interface scale 1, so `unscaled` converts the model's boxes."""

    def __init__(
        self, parent: int, board: Board, metrics: TextMetrics, textures: TextureRegistry
    ) -> None:
        self._board, self._metrics = board, metrics
        self._under: int = dpg.add_draw_node(parent=parent)
        self._minimap = MinimapPainter(parent, board, textures)
        self._over: int = dpg.add_draw_node(parent=parent)

    def paint(self, mouse: Mouse, tip: Tip | None) -> None:
        board = self._board
        for item in (self._under, self._over):
            dpg.delete_item(item, children_only=True)
        under, over = (
            Pen(item, self._metrics, board.view.ui) for item in (self._under, self._over)
        )
        self._gesture(under, mouse)
        self._minimap.paint(under, over)
        self._breadcrumb(over, mouse.pointer.at)
        if board.scene.bounds is None and not board.popup:
            self._invite(over)
        if isinstance(board.popup, Chooser):
            popup.paint_chooser(over, board.popup)
        elif isinstance(board.popup, ColorPicker):
            paint_picker(over, board.popup)
        elif isinstance(board.popup, TextEntry):
            box = over.unscaled(board.popup.box)
            over.box(
                box.grown(1), colors.WELL, 4, colors.ERROR if board.popup.problem else colors.ACCENT
            )
        if tip:
            self._tip(over, tip)

    def _gesture(self, pen: Pen, mouse: Mouse) -> None:
        gesture, view = mouse.gesture, self._board.view
        pixels = Pen(pen.parent, self._metrics, 1)
        if isinstance(gesture, BoxSelect):
            pixels.box(view.box_on_screen(gesture.box), faded(colors.ACCENT, 0.1), 0, colors.ACCENT)
        elif isinstance(gesture, Stroke):
            color = colors.ERROR if isinstance(gesture, Cut) else colors.ACCENT
            pixels.stroke(map(view.to_screen, gesture.stroke), color, 1.5 * view.ui)
        elif isinstance(gesture, WireDrag):
            color = colors.ERROR if gesture.reason else colors.PORT_COLORS[gesture.color_key]
            a, b, c, d = map(view.to_screen, gesture.curve)
            pixels.curve((a, b, c, d), color, max(2.6 * view.scale, 1.5))
            for end in (a, d):
                pixels.dot(end, max(5 * view.scale, 3), color, colors.CANVAS)

    def _breadcrumb(self, pen: Pen, pointer: Point) -> None:
        board = self._board
        crumbs = chrome.crumbs(board, self._metrics.crumb)
        for crumb in crumbs:
            box, last = pen.unscaled(crumb.box), crumb is crumbs[-1]
            fill = colors.FIELD_HOVER if crumb.box.holds(pointer) else colors.NODE
            pen.box(
                box, colors.ACCENT_FILL if last else fill, 5, colors.CLEAR if last else colors.EDGE
            )
            pen.text(
                crumb.label, Box(box.left + 10, box.top, box.right - 8, box.bottom), colors.TEXT
            )
            if not last:
                pen.chevron((box.right + chrome.CRUMB_GAP / 2, box.middle[1]), colors.MUTED, (1, 0))
        if crumbs and (file := board.state.current.path):
            text = f"From {file.name}. An edit here puts a copy in this graph, and leaves the file."
            left, top = chrome.MARGIN, chrome.MARGIN + chrome.CRUMB_HEIGHT + 4
            width = min(self._metrics.width(text, SMALL) + 16, board.view.size[0] / pen.scale - 20)
            pen.box(box := Box.at((left, top), width, 20), faded(colors.CANVAS, 0.9), 4)
            pen.text(text, box._replace(left=left + 4), colors.MUTED, SMALL)

    def _invite(self, pen: Pen) -> None:
        screen = pen.unscaled(self._board.view.screen)
        lines = [("Double-click to add a node", 20), ("or paste a compute shader", 15)]
        for number, (text, size) in enumerate(lines):
            width = self._metrics.width(text, size) + 8
            corner = screen.middle[0] - width / 2, screen.middle[1] - 36 + 28 * number
            pen.text(
                text, Box.at(corner, width, 24), colors.FAINT if number else colors.MUTED, size
            )

    def _tip(self, pen: Pen, tip: Tip) -> None:
        screen = pen.unscaled(self._board.view.screen).grown(-6)
        room = min(TIP_WIDTH, screen.width - 24)
        lines = self._metrics.wrapped(plain(tip.text), room, NORMAL, 14)
        widths = [self._metrics.width(tip.title, NORMAL, "bold")]
        width = (
            min(max([*widths, *(self._metrics.width(line, NORMAL) for line in lines)]), room) + 22
        )
        height = 17 * (len(lines) + bool(tip.title)) + 12
        x, y = (length / pen.scale for length in tip.at)
        # Above the pointer where there is no room below, never under it.
        top = y if y + height <= screen.bottom else y - height - 28
        box = Box.at((x, top), width, height).within(screen)
        pen.box(box.grown(2).moved((0, 2)), colors.SHADOW, 7)
        fill, edge = (colors.ERROR_FILL, colors.ERROR) if tip.bad else (colors.POPUP, colors.EDGE)
        pen.box(box, fill, 5, edge)
        inner = Box(box.left + 9, box.top + 6, box.right - 4, box.top + 23)
        if tip.title:
            pen.text(
                tip.title,
                inner,
                colors.PORT_COLORS[tip.color_key] if tip.color_key else colors.TEXT,
                face="bold",
            )
            inner = inner.moved((0, 17))
        pen.lines(
            lines, inner, colors.ERROR_TEXT if tip.bad else faded(colors.TEXT, 0.85), NORMAL, 17
        )
