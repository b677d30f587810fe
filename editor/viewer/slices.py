"""A volume as three slices through one point, which the mouse moves.

The slice across z is at the top left. That across x is to its right and shares its rows, and that
across y is below it and shares its columns.
"""

from math import ceil, floor
from typing import NamedTuple

import numpy as np

from ..colors import SERIES, faded
from ..engine import Array
from ..model.formatting import format_number
from ..model.geometry import Box
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit
from ..worker.queries import PANES, Slices
from .layers import PictureLayer, layers
from .view import ViewState, sampling_step

GAP = 8
# Of the line that marks each slice in the other two, and of its frame: z, y, x.
COLORS = [faded(color, 0.82) for color in reversed(SERIES[:3])]


class Pane(NamedTuple):
    """The slice across `axis`, with the volume's axes that go `down` and `across` the screen."""

    axis: int
    down: int
    across: int
    box: Box


class SlicesView:
    """`point` is the z, y and x at which the slices meet."""

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region, self.readout = toolkit, toolkit.region(parent), ""
        self.surface = Surface(toolkit, self.region)
        self.point: list[int] = []
        self.panes: list[Pane] = []
        self._sizes: tuple[int, ...] = ()
        self._held: Pane | None = None
        self._layer: PictureLayer | None = None

    def fit(self) -> None:
        self._sizes = ()

    def update(self, state: ViewState) -> Slices:
        if (sizes := Slices.sizes(state.form)) != self._sizes:
            self._sizes, self.point = sizes, [size // 2 for size in sizes]
        zoom = self._arrange(*state.size)
        self._steer()
        answer = state.answer
        query = answer.query if answer and isinstance(answer.query, Slices) else None
        if self.surface.fresh(*state.size, answer, state.display, tuple(self.point)):
            self._layer = next(iter(layers(answer, state.display)), None) if answer else None
            if self._layer and query:
                for pane, part in zip(self.panes, query.parts(sizes), strict=True):
                    self._draw(pane, self._layer.pixels(*part), query.step)
        self.readout = self._at_point(query)
        step = sampling_step(zoom)
        return Slices(tuple(self.point), state.plane.channel, state.plane.projection, step)

    def _arrange(self, width: int, height: int) -> float:
        """Fit the panes to the view, and give the screen pixels to an element."""
        (depth, rows, columns), gap = self._sizes, round(self.toolkit.px(GAP))
        room = max(width - 3 * gap, 1), max(height - 3 * gap, 1)
        zoom = min(room[0] / (columns + depth), room[1] / (rows + depth))
        z, y, x = lengths = [ceil(size * zoom) for size in self._sizes]
        left, top = (width - x - z - gap) // 2, (height - y - z - gap) // 2
        corners = (left, top), (left, top + y + gap), (left + x + gap, top)
        self.panes = [
            Pane(axis, down, across, Box.at(corners[axis], lengths[across], lengths[down]))
            for axis, (down, across) in enumerate(PANES)
        ]
        return zoom

    def _steer(self) -> None:
        input, mouse = self.toolkit.input, self.surface.mouse
        under = next((pane for pane in self.panes if pane.box.holds(mouse)), None)
        self._held = under if input.clicked else self._held if input.down else None
        if pane := self._held:
            x, y = self.surface.pointer
            self._move(pane.across, (x - pane.box.left) / pane.box.width * self._sizes[pane.across])
            self._move(pane.down, (y - pane.box.top) / pane.box.height * self._sizes[pane.down])
        elif under and input.wheel:
            self._move(under.axis, self.point[under.axis] + (1 if input.wheel > 0 else -1))

    def _move(self, axis: int, place: float) -> None:
        self.point[axis] = min(max(floor(place), 0), self._sizes[axis] - 1)

    def _draw(self, pane: Pane, pixels: Array, step: int) -> None:
        surface, line = self.surface, self.toolkit.px(1)
        left, top, right, bottom = box = pane.box
        surface.box(box.grown(line), COLORS[pane.axis])
        # Textures are always smoothed, so sharp elements take a texel for each pixel of the screen.
        rows, columns = (
            ((np.arange(length) + 0.5) * self._sizes[axis] / length / step).astype(int)
            for axis, length in ((pane.down, pane.box.height), (pane.across, pane.box.width))
        )
        surface.picture(pixels.take(rows, 0, mode="clip").take(columns, 1, mode="clip"), box)
        x = left + int((self.point[pane.across] + 0.5) / self._sizes[pane.across] * pane.box.width)
        y = top + int((self.point[pane.down] + 0.5) / self._sizes[pane.down] * pane.box.height)
        surface.box((x, top, x + line, bottom), COLORS[pane.across])
        surface.box((left, y, right, y + line), COLORS[pane.down])

    def _at_point(self, query: Slices | None) -> str:
        """The place at which the slices meet, and its value if that is on show."""
        z, y, x = self.point
        place = f"x {x}, y {y}, z {z}"
        if not (query and self._layer) or (query.point, query.projection) != ((z, y, x), None):
            return place
        if y % query.step or x % query.step:
            return place
        values = self._layer.values[y // query.step, x // query.step]
        return f"{place}:  {'  '.join(format_number(value, None) for value in values)}"
