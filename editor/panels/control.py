"""`ControlView`: a card's colour, vector, curve or gradient control, in the inspector."""

from collections.abc import Callable
from math import dist

import dearpygui.dearpygui as dpg

from ..board import controls
from ..board.mouse import DRAG_PIXELS
from ..board.picker import MARGIN, ColorPicker
from ..board.popups import Chooser
from ..canvas import Canvas
from ..canvas.controls import paint_control, paint_picker
from ..canvas.pen import Pen
from ..model.geometry import Box, Point, View, minus
from ..scene.parts import PLOTS, Part, control_parts
from ..scene.rows import Row
from ..widgets.style import FIELD
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit


class ControlView:
    """Its popups open on the canvas, at the nearest edge. Lengths are at scale 1.

    One that is not `beside_canvas` shows the colour picker below itself, and has no other popups.
    """

    def __init__(
        self, toolkit: Toolkit, canvas: Canvas, parent: int, width: float, beside_canvas: bool
    ) -> None:
        self.surface, self._canvas = Surface(toolkit, parent), canvas
        self._scale, self._beside_canvas = toolkit.theme.scale, beside_canvas
        self._box = Box(0, 0, width / self._scale, FIELD)
        self._id, self.parts = "", list[Part]()
        self.picker: ColorPicker | None = None
        self._press: tuple[Part, Point] | None = None
        self._drag: Callable[[Point], None] | None = None

    def show(self, id: str, row: Row, interpolation: str) -> None:
        self._box = self._box._replace(bottom=PLOTS.get(row.widget, FIELD))
        self._id, self.parts = id, control_parts(row, self._box, interpolation)
        self._paint()

    def _paint(self) -> None:
        picker, first = self.picker, self.parts[0]
        height = picker.box.bottom if picker else self._box.height * self._scale
        shown = repr(first.row and first.row.value), first.value, picker and picker.hsv
        if self.surface.fresh(self._box.width * self._scale, height, shown):
            pen = Pen(self.surface.item, self._canvas.metrics, self._scale)
            for part in self.parts:
                paint_control(pen, part, hovered=False)
            if picker:
                paint_picker(pen, picker)

    def follow_mouse(self) -> None:
        """Call it once a frame."""
        board, pixel, input = self._canvas.board, self.surface.pointer, self.surface.toolkit.input
        point = pixel[0] / self._scale, pixel[1] / self._scale
        part = next((part for part in self.parts if part.box.holds(point)), None)
        if self.picker:
            self.picker.point(pixel, input.clicked, input.down)
            if input.clicked and not self.picker.box.holds(pixel):
                self.picker = None
        elif self._press:
            self._held(*self._press, point)
        elif not (part and self.surface.mouse):
            return
        elif input.clicked:
            self._press = part, point
        elif dpg.is_mouse_button_released(dpg.mvMouseButton_Right):
            anchor = self._anchor()
            if items := controls.knot_items(board, self._id, part, point, anchor):
                board.popup = Chooser(board.view, anchor.corner, lambda _: items, width=200)
        if not self._beside_canvas:
            popup, board.popup = board.popup, None
            if isinstance(popup, ColorPicker):
                self.picker, popup.width = popup, self._box.width - 2 * MARGIN
                popup.view = View(ui=self._scale)
                popup.corner = 0, (self._box.height + 4) * self._scale
            self._paint()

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
