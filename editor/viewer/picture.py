"""A picture to zoom into, down to single pixels and their exact values."""

from math import ceil, floor, log2

import numpy as np

from .. import theme as colors
from ..engine import Array
from ..model.geometry import Point
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit
from ..worker.colouring import colored, natural_map, natural_range
from ..worker.jobs import Answer
from ..worker.previews import format_number
from ..worker.queries import Tile
from .view import ViewState

MOST_ZOOM = 160
# From this many screen pixels to one of the picture, its value is written on it.
LABELLED_ZOOM = 56


class PictureView:
    """`camera` is the screen pixels to one of the picture and the place in the middle of the view,
    or None while the picture is fitted.
    """

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region, self.readout = toolkit, toolkit.region(parent), ""
        self.surface = Surface(toolkit, self.region)
        self.camera: tuple[float, Point] | None = None
        self.zoom, self.corner = 1.0, (0.0, 0.0)

    def fit(self) -> None:
        self.camera = None

    def update(self, state: ViewState) -> Tile:
        (rows, columns, _), (width, height) = state.plane.shape(state.form), state.size
        self._steer(rows, columns, width, height)
        answer = state.answer
        drawn = answer, self.zoom, self.corner, state.bounds, state.color_map
        if self.surface.fresh(width, height, *drawn) and answer:
            self._draw(answer, state)
        self.readout = self._under_mouse(answer)
        # A picture far larger than the view is sampled, at no less than the screen's fineness.
        step = 1 << max(floor(log2(1.4 / self.zoom)), 0)

        def span(corner: float, pixels: int, length: int) -> tuple[int, int]:
            # Rounded outwards, so that a small pan needs nothing new.
            block = 64 * step
            first, last = -corner / self.zoom, (pixels - corner) / self.zoom
            return max(floor(first / block), 0) * block, min(ceil(last / block) * block, length)

        spans = span(self.corner[1], height, rows), span(self.corner[0], width, columns)
        return Tile(state.plane, *spans, step)

    def _steer(self, rows: int, columns: int, width: int, height: int) -> None:
        input, mouse = self.toolkit.input, self.surface.mouse
        fitting = min(width / max(columns, 1), height / max(rows, 1), MOST_ZOOM)
        if mouse and input.double_clicked:
            self.camera = None
        zoom, (x, y) = self.camera or (fitting, (columns / 2, rows / 2))
        moved = self.surface.dragged()
        if moved and moved != (0, 0):
            self.camera = zoom, (x - moved[0] / zoom, y - moved[1] / zoom)
        elif mouse and input.wheel:
            new = min(max(zoom * 1.3**input.wheel, fitting / 2), MOST_ZOOM)
            pull = 1 / zoom - 1 / new
            self.camera = (
                new,
                (x + (mouse[0] - width / 2) * pull, y + (mouse[1] - height / 2) * pull),
            )
        if self.camera:
            zoom, (x, y) = self.camera
            x, y = min(max(x, 0), columns), min(max(y, 0), rows)
            self.camera = zoom, (x, y)
        self.zoom, self.corner = zoom, (width / 2 - x * zoom, height / 2 - y * zoom)

    def _draw(self, answer: Answer, state: ViewState) -> None:
        tile, values, stats = answer.query, answer.data, answer.stats
        if not isinstance(tile, Tile) or values is None or stats is None:
            return
        cell = self.zoom * tile.step
        left = self.corner[0] + tile.columns[0] * self.zoom
        top = self.corner[1] + tile.rows[0] * self.zoom
        width, height = state.size
        x0, y0 = max(floor(-left / cell), 0), max(floor(-top / cell), 0)
        seen = values[
            y0 : max(ceil((height - top) / cell), 0), x0 : max(ceil((width - left) / cell), 0)
        ]
        if not seen.size:
            return
        left, top = left + x0 * cell, top + y0 * cell
        mean = float(np.nan_to_num(stats.mean).mean())
        bounds = state.bounds or natural_range(*stats.bounds, mean, values.dtype, seen.shape[2])
        pixels = colored(seen, *bounds, state.color_map or natural_map(values.dtype))
        box = left, top, left + seen.shape[1] * cell, top + seen.shape[0] * cell
        if cell < 2:
            self.surface.picture(pixels, box)
            return
        # Textures are always smoothed, so sharp pixels take a texel for each one of the screen.
        xs = np.arange(max(round(left), 0), min(round(box[2]), width))
        ys = np.arange(max(round(top), 0), min(round(box[3]), height))
        if xs.size and ys.size:
            columns = ((xs + 0.5 - left) / cell).astype(int).clip(0, seen.shape[1] - 1)
            rows = ((ys + 0.5 - top) / cell).astype(int).clip(0, seen.shape[0] - 1)
            sharp = pixels.take(rows, 0).take(columns, 1)
            self.surface.picture(sharp, (int(xs[0]), int(ys[0]), int(xs[-1]) + 1, int(ys[-1]) + 1))
        if self.zoom >= self.toolkit.px(LABELLED_ZOOM) and tile.step == 1:
            self._label(seen, pixels, left, top)

    def _label(self, values: Array, pixels: Array, left: float, top: float) -> None:
        font, line = self.toolkit.theme.small, self.toolkit.px(13)
        for row, column in np.ndindex(values.shape[:2]):
            color = colors.WELL if pixels[row, column, :3] @ (0.3, 0.6, 0.1) > 130 else colors.TEXT
            x, y = left + (column + 0.5) * self.zoom, top + (row + 0.5) * self.zoom
            for lane, value in enumerate(values[row, column]):
                at = x, y + (lane - (values.shape[2] - 1) / 2) * line
                self.surface.text(
                    at, format_number(value, 4), color, font, width=self.zoom, align="middle"
                )

    def _under_mouse(self, answer: Answer | None) -> str:
        mouse, tile = self.surface.mouse, answer and answer.query
        if not (mouse and answer and isinstance(tile, Tile)) or answer.data is None:
            return ""
        x, y = ((mouse[axis] - self.corner[axis]) / self.zoom for axis in (0, 1))
        row, column = int((y - tile.rows[0]) // tile.step), int((x - tile.columns[0]) // tile.step)
        if not (0 <= row < answer.data.shape[0] and 0 <= column < answer.data.shape[1]):
            return ""
        place = f"[{tile.rows[0] + row * tile.step}, {tile.columns[0] + column * tile.step}]"
        return f"{place}  {'  '.join(map(format_number, answer.data[row, column]))}"
