"""The interface between the viewer and the view for each of its modes."""

from dataclasses import dataclass
from math import floor, log2
from typing import Protocol

import numpy as np

from ..engine import Form
from ..model.geometry import Box
from ..worker.display import Display
from ..worker.document import Answer
from ..worker.queries import Plane, Query
from ..worker.strided import as_seen


@dataclass(frozen=True)
class ViewState:
    """What a view is to show, and where. `answer` is the latest for this value, to any query.

    While the graph `plays`, a query is answered in every frame. If it `reads_mouse`, the left
    button is the graph's.
    """

    box: Box
    form: Form
    plane: Plane
    display: Display
    answer: Answer | None
    plays: bool = False
    reads_mouse: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return max(int(self.box.width), 1), max(int(self.box.height), 1)

    def element(self, row: int, column: int) -> tuple[int, ...]:
        """The index in the value of a place in the plane or the table, without any channel."""
        form, place = self.form, [row, column]
        space = as_seen(form).space
        if form.dtype.names:
            return tuple(map(int, np.unravel_index(row, form.shape)))
        if len(space) <= 2:
            return tuple(place[: len(space)])
        place.insert(self.plane.axis, self.plane.index)
        return (*map(int, np.unravel_index(place[0], space[:-2])), *place[1:])


class ValueView(Protocol):
    """One mode of the viewer. `readout` describes what is under the mouse."""

    region: int
    readout: str

    def fit(self) -> None:
        """Show all of the value."""

    def update(self, state: ViewState) -> Query:
        """Handle the mouse, draw the latest answer, and return the query for what is in view."""


def sampling_step(zoom: float) -> int:
    """A value far larger than the view is sampled, at no less than the screen's fineness."""
    return 1 << max(floor(log2(1.4 / zoom)), 0)
