"""`GridView`: a `ValueGrid` to zoom into, with a choice of its lane and its layer, and a legend."""

from collections.abc import Callable, Mapping
from math import ceil, floor

import dearpygui.dearpygui as dpg
import numpy as np

from .. import colors
from ..colors import Color, faded
from ..engine import Array
from ..model.formatting import format_number
from ..model.geometry import Box, Point
from ..widgets.style import FIELD, GAP, MARGIN
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit, offer, place
from ..worker.coloring import color_table
from .grids import ValueGrid
from .variables import spelled

FOOTER, RAMP_WIDTH, MOST_ZOOM = 42, 72, 120
# From this many pixels to a cell it has its value written on it, or a line around it.
LABELLED_ZOOM, RULED_ZOOM = 26, 10
ALL = "all"


class GridView:
    """`hovered` is the cell under the mouse, and `footer` the two lines below the picture."""

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region = toolkit, toolkit.region(parent)
        self._row = dpg.add_group(horizontal=True, parent=self.region)
        self.lane = dpg.add_combo(parent=self._row)
        self.layer = dpg.add_slider_int(format="layer %d", clamped=True, parent=self._row)
        self._well, self._bottom = toolkit.region(self.region), toolkit.region(self.region)
        dpg.bind_item_theme(self._well, toolkit.styles.well)
        self.surface, self._legend = Surface(toolkit, self._well), Surface(toolkit, self._bottom)
        self.hovered: int | None = None
        self.footer = "", ""
        self._zoom, self._corner, self._is_fitted = 1.0, (0.0, 0.0), True
        self._whole = self._shown = ValueGrid.of(np.zeros(1), 1)
        self._lane = ""

    def where(self, cell: int) -> Point:
        """The middle of a cell, from the corner of the picture's surface."""
        columns, rows = self._shown.size
        row, column = divmod(cell % (columns * rows), columns)
        (left, top), zoom = self._corner, self._zoom
        return left + (column + 0.5) * zoom, top + (row + 0.5) * zoom

    def update(
        self,
        box: Box,
        grid: ValueGrid,
        color_map: str,
        outlines: Mapping[int, Color],
        name: Callable[[int], str],
        absent: str,
    ) -> None:
        """`name` gives a cell's name, and `absent` says what the hatching means."""
        px, width, height = self.toolkit.px, box.width, box.height
        place(self.region, box)
        top, bottom = self._choose(grid, next(iter(outlines), 0)), height - px(FOOTER)
        layer = min(dpg.get_value(self.layer), grid.layers - 1)
        place(self._well, (0, top, width, bottom))
        place(self._bottom, (0, bottom, width, height))
        self._steer(width, max(bottom - top, 1))
        view = self._shown, layer, self._zoom, self._corner, color_map, dict(outlines)
        if self.surface.fresh(width, bottom - top, *view):
            self._draw(layer, color_map, outlines)
        self.hovered, readout = None, ""
        if mouse := self.surface.mouse:
            columns, rows = (self._cells_along(axis, np.array([mouse[axis]])) for axis in (0, 1))
            if (cell := int(grid.cells(layer, rows, columns)[0, 0])) >= 0:
                lanes = (grid if self._lane == ALL else self._shown).values[cell].squeeze()
                value = absent if grid.absent[cell] else spelled(lanes)
                self.hovered, readout = cell, f"{name(cell)}:  {value}"
        if self._legend.fresh(width, px(FOOTER), self._shown, color_map, readout, absent):
            missing = np.count_nonzero(grid.absent)
            hatched = f"hatched: {missing:,} of {grid.absent.size:,} {absent}" if missing else ""
            self.footer = readout, hatched
            self._draw_legend(color_map)

    def _choose(self, grid: ValueGrid, cell: int) -> float:
        """Offer the grid's lanes and layers, and give the height that this takes."""
        px, lanes = self.toolkit.px, grid.values.shape[1]
        names = [name.removeprefix(".") for name in grid.lanes]
        offered = [ALL, *names] if grid.is_vector else names
        lane = offer(self.lane, offered, width=px(120), show=lanes > 1)
        if grid.shape != self._whole.shape:
            self._is_fitted = True
            dpg.set_value(self.layer, grid.index(cell)[0] if grid.layers > 1 else 0)
        if (grid, lane) != (self._whole, self._lane):
            self._whole, self._lane = grid, lane
            self._shown = grid.lane(None if lane == ALL else names.index(lane))
        dpg.configure_item(self._row, pos=(px(MARGIN), px(GAP)))
        dpg.configure_item(
            self.layer, max_value=grid.layers - 1, width=-px(MARGIN), show=grid.layers > 1
        )
        return px(FIELD + 2 * GAP) if lanes > 1 or grid.layers > 1 else 0

    def _steer(self, width: float, height: float) -> None:
        input, mouse, (columns, rows) = self.toolkit.input, self.surface.mouse, self._shown.size
        fitting = min(width / columns, height / rows, self.toolkit.px(MOST_ZOOM))
        moved, (left, top) = self.surface.dragged(), self._corner
        if mouse and input.double_clicked:
            self._is_fitted = True
        elif moved and moved != (0, 0):
            self._corner, self._is_fitted = (left + moved[0], top + moved[1]), False
        elif mouse and input.wheel:
            zoom = min(max(self._zoom * 1.3**input.wheel, fitting), self.toolkit.px(MOST_ZOOM))
            (x, y), times = mouse, zoom / self._zoom
            self._corner = x + (left - x) * times, y + (top - y) * times
            self._zoom, self._is_fitted = zoom, zoom == fitting
        if self._is_fitted:
            self._zoom = fitting
            self._corner = (width - columns * fitting) / 2, (height - rows * fitting) / 2

    def _cells_along(self, axis: int, pixels: Array) -> Array:
        return np.asarray((pixels - self._corner[axis]) // self._zoom, np.int64)

    def _draw(self, layer: int, color_map: str, outlines: Mapping[int, Color]) -> None:
        surface, grid, px = self.surface, self._shown, self.toolkit.px
        columns = self._cells_along(0, np.arange(surface.width) + 0.5)
        rows = self._cells_along(1, np.arange(surface.height) + 0.5)
        pixels = grid.painted(layer, rows, columns, color_map)
        if self._zoom >= px(RULED_ZOOM):
            pixels[np.diff(rows, prepend=rows[0]) != 0, :, 3] //= 2
            pixels[:, np.diff(columns, prepend=columns[0]) != 0, 3] //= 2
        surface.picture(pixels, (0, 0, surface.width, surface.height))
        if self._zoom >= px(LABELLED_ZOOM) * grid.values.shape[1] ** 0.6:
            self._label(grid.cells(layer, np.unique(rows), np.unique(columns)), color_map)
        half = max(self._zoom / 2, px(4))
        for cell, color in outlines.items():
            if cell // (len(grid.values) // grid.layers) == layer:
                x, y = self.where(cell)
                for reach, edge in ((half + 1, colors.WELL), (half, color), (half - 1, color)):
                    corners = floor(x - reach), floor(y - reach), ceil(x + reach), ceil(y + reach)
                    surface.box(corners, edge=edge)

    def _label(self, cells: Array, color_map: str) -> None:
        toolkit, grid, font = self.toolkit, self._shown, self.toolkit.theme.small
        is_light = colors.is_light(grid.colors(cells, color_map))
        shown = (cells >= 0) & ~grid.absent[cells]
        for cell, light in zip(cells[shown], is_light[shown], strict=True):
            (x, y), lanes = self.where(int(cell)), grid.values[cell]
            for lane, value in enumerate(lanes):
                texts = (format_number(value, digits) for digits in (4, 3, 2))
                fitting = (one for one in texts if toolkit.measure(one, font)[0] < self._zoom - 2)
                at = x, y + (lane - (len(lanes) - 1) / 2) * toolkit.px(13)
                color = colors.WELL if light else colors.TEXT
                self.surface.text(at, next(fitting, "…"), color, font, align="middle")

    def _draw_legend(self, color_map: str) -> None:
        legend, px, font = self._legend, self.toolkit.px, self.toolkit.theme.small
        (readout, hatched), grid, room = self.footer, self._shown, legend.width - 2 * px(MARGIN)
        x, y = float(px(MARGIN)), px(13)
        legend.text((x, px(30)), hatched, colors.MUTED, font, width=room)
        if readout:
            legend.text((x, y), readout, colors.TEXT, font, width=room)
        elif grid.extremes:
            digits = 5 if grid.values.dtype.kind == "f" else 15
            low, high = (format_number(end, digits) for end in grid.extremes)
            x += legend.text((x, y), f"min {low}", colors.TEXT, font) + px(GAP)
            if grid.values.shape[1] == 1 and low != high:
                ramp = x, y - px(4), x + px(RAMP_WIDTH), y + px(4)
                legend.picture(color_table(color_map)[None], ramp)
                legend.box(ramp, edge=faded(colors.TEXT, 0.2))
                x = ramp[2]
            x += px(GAP) + legend.text((x + px(GAP), y), f"max {high}", colors.TEXT, font)
            legend.text(
                (x + px(MARGIN), y), "log scale" if grid.log_unit else "", colors.FAINT, font
            )
