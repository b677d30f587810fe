"""Points, segments and triangles, to turn about or, if they are flat, to move."""

from dataclasses import replace

from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit
from ..worker.queries import Orbit
from .view import ViewState

RADIANS_A_PIXEL = 0.01


class OrbitView:
    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region, self.readout = toolkit, toolkit.region(parent), ""
        self.surface = Surface(toolkit, self.region)
        self.orbit = Orbit((1, 1))

    def fit(self) -> None:
        self.orbit = Orbit((1, 1))

    def update(self, state: ViewState) -> Orbit:
        input, surface, answer = self.toolkit.input, self.surface, state.answer
        if surface.mouse and input.double_clicked:
            self.fit()
        orbit, (x, y) = self.orbit, surface.dragged() or (0, 0)
        if state.form.shape[-1] > 2 and "Shift" not in input.modifiers:
            pitch = min(max(orbit.pitch + y * RADIANS_A_PIXEL, -1.57), 1.57)
            orbit = replace(orbit, yaw=orbit.yaw + x * RADIANS_A_PIXEL, pitch=pitch)
        else:
            orbit = replace(orbit, pan=(orbit.pan[0] + x, orbit.pan[1] + y))
        if (mouse := surface.mouse) and input.wheel:
            zoom = min(max(orbit.zoom * 1.2**input.wheel, 0.2), 1000)
            x, y = (mouse[axis] - state.size[axis] / 2 for axis in (0, 1))
            grown = zoom / orbit.zoom
            pan = x + (orbit.pan[0] - x) * grown, y + (orbit.pan[1] - y) * grown
            orbit = replace(orbit, zoom=zoom, pan=pan)
        self.orbit = replace(orbit, size=state.size)
        has_picture = answer and isinstance(answer.query, Orbit)
        if (
            surface.fresh(*state.size, answer)
            and has_picture
            and answer
            and answer.data is not None
        ):
            surface.picture(answer.data, (0, 0, *state.size))
        return self.orbit
