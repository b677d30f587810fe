"""`ControlView`: a card's colour, vector, curve or gradient control, in the inspector."""

from collections.abc import Callable
from math import dist

import dearpygui.dearpygui as dpg

from ..canvas import Canvas
from ..canvas.controls import paint_control
from ..canvas.pen import Pen
from ..model import controls
from ..model.geometry import Box, Point, minus
from ..model.mouse import DRAG_PIXELS
from ..model.parts import PLOTS, Part, control_parts
from ..model.popups import Chooser
from ..model.rows import Row
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit
from ..window.style import FIELD


class ControlView:
    """Its popups open on the canvas, at the edge that is nearest to it. Lengths are at scale 1."""

    def __init__(self, toolkit: Toolkit, canvas: Canvas, parent: int, width: float) -> None:
        self.surface, self._canvas = Surface(toolkit, parent), canvas
        self._scale = toolkit.theme.scale
        self._width = width / self._scale
        self._id, self.parts = "", list[Part]()
        self._press: tuple[Part, Point] | None = None
        self._drag: Callable[[Point], None] | None = None

    def show(self, id: str, row: Row, interpolation: str) -> None:
        box = Box(0, 0, self._width, PLOTS.get(row.widget, FIELD))
        self._id, self.parts = id, control_parts(row, box, interpolation)
        size = box.width * self._scale, box.height * self._scale
        if self.surface.fresh(*size, repr(row.value), interpolation):
            pen = Pen(self.surface.item, self._canvas.metrics, self._scale)
            for part in self.parts:
                paint_control(pen, part, hovered=False)

    def follow_mouse(self) -> None:
        """Call it once a frame."""
        board, (x, y) = self._canvas.board, self.surface.pointer
        point = x / self._scale, y / self._scale
        if self._press:
            self._held(*self._press, point)
        elif self.surface.mouse and (
            part := next((p for p in self.parts if p.box.holds(point)), None)
        ):
            if dpg.is_mouse_button_clicked(dpg.mvMouseButton_Left):
                self._press = part, point
            elif dpg.is_mouse_button_released(dpg.mvMouseButton_Right):
                anchor = self._anchor()
                if items := controls.knot_items(board, self._id, part, point, anchor):
                    board.popup = Chooser(board.view, anchor.corner, lambda _: items, width=200)

    def _held(self, part: Part, start: Point, point: Point) -> None:
        board = self._canvas.board
        if not self._drag and dist(start, point) > DRAG_PIXELS:
            self._drag = self._begin(part, start)
        if self._drag:
            self._drag(point)
        if not dpg.is_mouse_button_down(dpg.mvMouseButton_Left):
            if not self._drag:
                controls.click(board, self._id, part, start, self._anchor())
            self._press = self._drag = None
            board.state.end_gesture()

    def _begin(self, part: Part, start: Point) -> Callable[[Point], None] | None:
        board = self._canvas.board
        if part.style in PLOTS:
            move = controls.knot_mover(board, self._id, part, start)
            return lambda point: move(point, self)
        scrub = part.row and controls.scrubber(board, self._id, part.row, part.component)
        return (lambda point: scrub(point[0] - start[0], self)) if scrub else None

    def _anchor(self) -> Box:
        corner = minus(dpg.get_item_rect_min(self.surface.item), self._canvas.corner)
        box = Box.at(corner, 120 * self._scale, FIELD * self._scale)
        return box.within(self._canvas.board.view.screen)
