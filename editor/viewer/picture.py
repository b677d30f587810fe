"""A picture to zoom into, down to single pixels and their exact values."""

from math import ceil, floor

import dearpygui.dearpygui as dpg
import numpy as np

from .. import colors
from ..engine import Array
from ..model.formatting import format_number
from ..model.geometry import Point
from ..widgets.stream import StreamTexture
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit
from ..worker.document import Answer
from ..worker.queries import PaintedTile, Plane, Tile
from ..worker.strided import is_volume
from .layers import PictureLayer, brightest, greatest, layers
from .view import ViewState, sampling_step

MOST_ZOOM = 160
# From this many screen pixels to one of the picture, its value is written on it.
LABELLED_ZOOM = 56
# How near a press must be to the divider of a wipe to take it.
DIVIDER_REACH = 10
# A difference is taken of every pixel in view, up to so many: a little over 1920×1080.
MOST_UNSAMPLED = 2**21


class PictureView:
    """`camera` is the screen pixels to one of the picture and the place in the middle of the view,
    or None while the picture is as `fit` left it. `wipe` is the share of the view's width that
    lies left of the divider, and `remark` says how far apart two compared values are.
    `is_touched` says that the left button is down for the graph, since a press on the picture.
    """

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region, self.readout = toolkit, toolkit.region(parent), ""
        self.surface = Surface(toolkit, self.region)
        self.camera: tuple[float, Point] | None = None
        self.zoom, self.corner = 1.0, (0.0, 0.0)
        self.wipe, self.remark = 0.5, ""
        self._fitted: tuple[float, Point] = 1.0, (0.5, 0.5)
        self._size = 1, 1
        self._layers: list[PictureLayer] = []
        self._is_wiping = self.is_touched = False
        self._stream = StreamTexture(toolkit.thumbnails.textures)

    def fit(self, zoom: float = 1.0, center: Point = (0.5, 0.5)) -> None:
        """Show the picture at so many times its fitted size, around a place from 0 to 1."""
        self.camera, self._fitted = None, (zoom, center)

    @property
    def framing(self) -> tuple[float, Point]:
        """What `fit` takes to show the picture as it is now."""
        if self.camera is None:
            return self._fitted
        (zoom, (x, y)), (columns, rows) = self.camera, self._size
        fitting = self._fitting(self.surface.width, self.surface.height)
        return zoom / fitting, (x / columns, y / rows)

    def _fitting(self, width: int, height: int) -> float:
        return min(width / self._size[0], height / self._size[1], MOST_ZOOM)

    def update(self, state: ViewState) -> Tile | PaintedTile:
        (rows, columns, _), (width, height) = state.plane.shape(state.form), state.size
        self._steer(rows, columns, width, height, state.reads_mouse)
        answer = state.answer
        drawn = answer, self.zoom, self.corner, state.display, self.wipe
        if self.surface.fresh(width, height, *drawn):
            self._layers, self.remark = [], ""
            if answer and isinstance(answer.query, Tile):
                self._draw(answer, answer.query, state)
            elif answer and isinstance(answer.query, PaintedTile) and answer.data is not None:
                self._draw_frame(answer.data, answer.query)
        self.readout = self._under_mouse(state)
        step = sampling_step(self.zoom)
        if state.display.comparison == "difference" and not state.plays:
            # Sampling could miss the one pixel that differs.
            seen = min(columns, width / self.zoom) * min(rows, height / self.zoom)
            step = 1 if seen <= MOST_UNSAMPLED else step

        def span(corner: float, pixels: int, length: int) -> tuple[int, int]:
            # Rounded outwards, so that a small pan needs nothing new.
            block = 64 * step
            first, last = -corner / self.zoom, (pixels - corner) / self.zoom
            return max(floor(first / block), 0) * block, min(ceil(last / block) * block, length)

        spans = span(self.corner[1], height, rows), span(self.corner[0], width, columns)
        tile = Tile(state.plane, *spans, step)
        return PaintedTile(tile, state.display) if state.plays else tile

    @property
    def pointer(self) -> Point | None:
        """The mouse from 0 to 1 across the picture, while it is over that or touches it."""
        mouse = self.surface.pointer
        if not (self.is_touched or (self.surface.mouse and self.pixel_at(mouse))):
            return None
        x, y = ((mouse[axis] - self.corner[axis]) / self.zoom / self._size[axis] for axis in (0, 1))
        return min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)

    def _steer(self, rows: int, columns: int, width: int, height: int, reads_mouse: bool) -> None:
        input, mouse = self.toolkit.input, self.surface.mouse
        self._size = max(columns, 1), max(rows, 1)
        fitting = self._fitting(width, height)
        if mouse and any(map(dpg.is_mouse_button_double_clicked, (1, 2) if reads_mouse else (0,))):
            self.fit()
        times, (across, down) = self._fitted
        fitted = min(max(fitting * times, fitting / 2), MOST_ZOOM), (columns * across, rows * down)
        zoom, (x, y) = self.camera or fitted
        moved = self.surface.dragged()
        is_left = reads_mouse and dpg.is_mouse_button_down(dpg.mvMouseButton_Left)
        presses = bool(input.clicked and mouse and self.pixel_at(mouse))
        is_wiping = self._holds_divider(width)
        self.is_touched = is_left and not is_wiping and (self.is_touched or presses)
        if is_wiping:
            self.wipe = min(max(self.surface.pointer[0] / width, 0.01), 0.99)
        elif moved and moved != (0, 0) and not is_left:
            self.camera = zoom, (x - moved[0] / zoom, y - moved[1] / zoom)
        elif mouse and input.wheel:
            new = min(max(zoom * 1.3**input.wheel, fitting / 2), MOST_ZOOM)
            pull = 1 / zoom - 1 / new
            middle = x + (mouse[0] - width / 2) * pull, y + (mouse[1] - height / 2) * pull
            self.camera = new, middle
        if self.camera:
            zoom, (x, y) = self.camera
            x, y = min(max(x, 0), columns), min(max(y, 0), rows)
            self.camera = zoom, (x, y)
        self.zoom, self.corner = zoom, (width / 2 - x * zoom, height / 2 - y * zoom)

    def _holds_divider(self, width: int) -> bool:
        """Whether the left button is down since a press on the divider of a wipe."""
        input, mouse = self.toolkit.input, self.surface.mouse
        if input.clicked and mouse and len(self._layers) > 1:
            self._is_wiping = abs(mouse[0] - self.wipe * width) <= self.toolkit.px(DIVIDER_REACH)
        self._is_wiping &= input.down
        return self._is_wiping

    def _draw(self, answer: Answer, tile: Tile, state: ViewState) -> None:
        self._layers, width = layers(answer, state.display), state.size[0]
        edges = [0, round(self.wipe * width), width] if len(self._layers) > 1 else [0, width]
        for layer, start, end in zip(self._layers, edges, edges[1:], strict=False):
            self._draw_layer(layer, tile, start, end)
        if answer.against and len(self._layers) > 1:
            self._draw_divider(edges[1], answer.source.id, answer.against.source.id)
        elif answer.against and state.display.comparison == "difference" and self._layers:
            most = format_number(greatest(self._layers[0].values), 5)
            part = "in view" if tile.step == 1 else f"in view, at every {tile.step} pixels"
            self.remark = f"greatest difference {most} {part}"

    def _draw_frame(self, pixels: Array, frame: PaintedTile) -> None:
        tile, cell = frame.tile, self.zoom * frame.tile.step
        if not (pixels.size and self._stream.show(pixels, sharp=cell >= 2)):
            layer = PictureLayer(pixels, frame.display, painted=True)
            self._draw_layer(layer, tile, 0, self.surface.width)
            return
        left = self.corner[0] + tile.columns[0] * self.zoom
        top = self.corner[1] + tile.rows[0] * self.zoom
        corner = left + pixels.shape[1] * cell, top + pixels.shape[0] * cell
        dpg.draw_image(self._stream.item, (left, top), corner, parent=self.surface.item)

    def _draw_layer(self, layer: PictureLayer, tile: Tile, start: int, end: int) -> None:
        """Draw what lies between two columns of the screen."""
        cell, height = self.zoom * tile.step, self.surface.height
        left = self.corner[0] + tile.columns[0] * self.zoom
        top = self.corner[1] + tile.rows[0] * self.zoom
        x0, y0 = max(floor((start - left) / cell), 0), max(floor(-top / cell), 0)
        part = (
            slice(y0, max(ceil((height - top) / cell), 0)),
            slice(x0, max(ceil((end - left) / cell), 0)),
        )
        seen = layer.values[part]
        if not seen.size:
            return
        left, top, pixels = left + x0 * cell, top + y0 * cell, layer.pixels(*part)
        box = left, top, left + seen.shape[1] * cell, top + seen.shape[0] * cell
        if cell < 1 and layer.display.comparison == "difference":
            pixels = brightest(pixels, ceil(1 / cell))
        if cell < 2:
            self.surface.picture(pixels, box)
            return
        # Textures are always smoothed, so sharp pixels take a texel for each one of the screen.
        xs = np.arange(max(round(left), start), min(round(box[2]), end))
        ys = np.arange(max(round(top), 0), min(round(box[3]), height))
        if xs.size and ys.size:
            columns = ((xs + 0.5 - left) / cell).astype(int).clip(0, seen.shape[1] - 1)
            rows = ((ys + 0.5 - top) / cell).astype(int).clip(0, seen.shape[0] - 1)
            sharp = pixels.take(rows, 0).take(columns, 1)
            self.surface.picture(sharp, (int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1))
        if self.zoom >= self.toolkit.px(LABELLED_ZOOM) and tile.step == 1 and not layer.painted:
            # A pixel that the divider cuts has the label of the side that holds its middle.
            middles = left + (np.arange(seen.shape[1]) + 0.5) * cell
            own = np.flatnonzero((middles >= start) | (start == 0))
            self._label(seen[:, own], pixels[:, own], middles[own], top)

    def _label(self, values: Array, pixels: Array, middles: Array, top: float) -> None:
        font, line = self.toolkit.theme.small, self.toolkit.px(13)
        for row, column in np.ndindex(values.shape[:2]):
            color = colors.WELL if colors.is_light(pixels[row, column]) else colors.TEXT
            x, y = float(middles[column]), top + (row + 0.5) * self.zoom
            for lane, value in enumerate(values[row, column]):
                at = x, y + (lane - (values.shape[2] - 1) / 2) * line
                self.surface.text(
                    at, format_number(value, 4), color, font, width=self.zoom, align="middle"
                )

    def _draw_divider(self, x: int, left_name: str, right_name: str) -> None:
        surface, px, font = self.surface, self.toolkit.px, self.toolkit.theme.small
        surface.box((x - px(1), 0, x + px(1), surface.height), colors.TEXT)
        y = surface.height / 2
        surface.box((x - px(4), y - px(14), x + px(4), y + px(14)), colors.TEXT, colors.WELL, 4)
        for name, side in ((left_name, -1), (right_name, 1)):
            half = self.toolkit.measure(name, font)[0] / 2 + px(6)
            middle = x + side * (half + px(6))
            surface.box((middle - half, px(6), middle + half, px(24)), colors.WELL, round=4)
            surface.text((middle, px(15)), name, font=font, align="middle")

    def pixel_at(self, point: Point) -> tuple[int, int] | None:
        """The row and column of the picture at a point of the view, if it has one there."""
        x, y = (floor((point[axis] - self.corner[axis]) / self.zoom) for axis in (0, 1))
        return (y, x) if 0 <= x < self._size[0] and 0 <= y < self._size[1] else None

    def _under_mouse(self, state: ViewState) -> str:
        mouse, tile = self.surface.mouse, state.answer and state.answer.query
        pixel = self.pixel_at(mouse) if mouse else None
        if not (pixel and self._layers and isinstance(tile, Tile)):
            return ""
        row = (pixel[0] - tile.rows[0]) // tile.step
        column = (pixel[1] - tile.columns[0]) // tile.step
        rows, columns = self._layers[0].values.shape[:2]
        if not (0 <= row < rows and 0 <= column < columns):
            return ""
        place = tile.rows[0] + row * tile.step, tile.columns[0] + column * tile.step
        # Both sides of a wipe have to fit on the line.
        digits = 4 if len(self._layers) > 1 or self._layers[0].under else None
        values = (
            "  ".join(format_number(value, digits) for value in layer.values[row, column])
            for top in self._layers
            for layer in filter(None, (top, top.under))
        )
        plane = tile.plane if is_volume(state.form) else None
        return f"{labelled(*place, plane)}:  {'  |  '.join(values)}"


def labelled(row: int, column: int, plane: Plane | None) -> str:
    """A pixel's place by the names of the axes, x first. In a volume, `plane` is its slice."""
    place: list[object] = [row, column]
    if plane:
        place.insert(plane.axis, plane.projection or plane.index)
    return ", ".join(f"{name} {index}" for name, index in zip("xyz", place[::-1], strict=False))
