"""`Timeline`: a thread's steps from left to right, each at the height of its line.

So a loop looks like a saw, and a call like a jump. Barriers are upright lines.
"""

from collections.abc import Collection

import dearpygui.dearpygui as dpg
import numpy as np

from .. import colors
from ..colors import faded
from ..engine import Array
from ..model.geometry import Box, Point
from ..widgets.surface import Surface
from ..widgets.toolkit import Toolkit, place
from .stepping import Line, Stepper

PAD = 6


class Timeline:
    """Click or drag to go to a step, or turn the wheel. `hovered` is the step under the mouse."""

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region = toolkit, toolkit.region(parent)
        dpg.bind_item_theme(self.region, toolkit.styles.well)
        self.surface = Surface(toolkit, self.region)
        self.hovered: int | None = None
        self._count, self._painted_for = 1, object()
        self._pixels = np.zeros((1, 1, 4), np.uint8)

    def where(self, index: int) -> Point:
        """The middle of a step, from the corner of the surface."""
        pad, surface = self.toolkit.px(PAD), self.surface
        return pad + (index + 0.5) * (surface.width - 2 * pad) / self._count, surface.height / 2

    def update(self, box: Box, stepper: Stepper, breakpoints: Collection[Line]) -> None:
        place(self.region, box)
        surface, px, input = self.surface, self.toolkit.px, self.toolkit.input
        width, height = round(box.width), round(box.height)
        size = max(width - 2 * px(PAD), 1), max(height - px(PAD), 1)
        self._count = count = len(stepper.steps)
        under = min(max(int((surface.pointer[0] - px(PAD)) * count / size[0]), 0), count - 1)
        self.hovered = under if surface.mouse else None
        if surface.dragged():
            stepper.go_to(under)
        elif surface.mouse and input.wheel:
            stepper.into(-1 if input.wheel > 0 else 1)
        if (painted := (stepper, size, frozenset(breakpoints))) != self._painted_for:
            self._painted_for, self._pixels = painted, _painted(stepper, size, breakpoints, px(2))
        if surface.fresh(width, height, painted, stepper.index, self.hovered):
            x, top = self.where(stepper.index)[0], px(PAD) // 2
            surface.box((0, 0, x, height), faded(colors.ACCENT, 0.12))
            surface.picture(self._pixels, (px(PAD), top, px(PAD) + size[0], top + size[1]))
            if self.hovered is not None:
                at = self.where(self.hovered)[0]
                surface.box((at, 0, at + 1, height), colors.MUTED)
            surface.box((x - px(1), 0, x + px(1), height), colors.TEXT)
            surface.box((x - px(4), 0, x + px(4), px(5)), colors.TEXT, round=2)


def _painted(
    stepper: Stepper, size: tuple[int, int], breakpoints: Collection[Line], dot: int
) -> Array:
    """RGBA bytes with a dash for each step. Only lines that ran have a height."""
    (width, height), count = size, len(stepper.steps)
    pixels = np.zeros((height, width, 4), np.uint8)
    # The step of each column of pixels, and where steps outnumber those, the column of each step.
    samples = np.arange(max(count, width))
    steps, columns = samples * count // len(samples), samples * width // len(samples)
    lines = sorted(stepper.visits, key=lambda line: (line.file or "", line.number))
    ranks = np.zeros(count, int)
    for rank, line in enumerate(lines):
        ranks[stepper.visits[line]] = rank
    rows = ranks[steps] * max(height - dot, 0) // max(len(lines) - 1, 1)
    middles = ((np.array(stepper.barriers) + 0.5) * width / count).astype(int)
    pixels[:, middles] = colors.FUSED
    stops = np.array([line in breakpoints for line in lines])[ranks[steps]]
    for chosen, color in ((~stops, colors.ACCENT), (stops, colors.ERROR)):
        for down in range(min(dot, height)):
            pixels[rows[chosen] + down, columns[chosen]] = color
    return pixels
