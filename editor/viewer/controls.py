"""The viewer's row of controls: output, field, channel, colour map, range and slice."""

from collections.abc import Sequence
from contextlib import suppress
from math import isfinite
from typing import get_args

import dearpygui.dearpygui as dpg

from kernelwire.errors import GraphError

from ..engine import Form
from ..model import values
from ..widgets.style import FIELD, GAP, MARGIN
from ..widgets.toolkit import Toolkit, offer
from ..worker.coloring import COLOR_MAPS, LABELS
from ..worker.kernels import LONGEST_RUN, Projection
from ..worker.queries import Plane, Slices
from ..worker.strided import ViewMode, as_seen, is_volume

ALL, OPAQUE = "all", "RGB"
MOST_CHANNELS = 64
AXES = ("z", "y", "x")
LINKED, SLICE = "all three", "slice"


class Controls:
    """A choice that is not made, or that the value does not offer, counts as its first."""

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit = toolkit
        self._rows = [dpg.add_group(horizontal=True, parent=parent) for _ in range(3)]
        self.grading_row = self._rows[2]
        self.port, self.field, self.channel, self.color_map = (
            dpg.add_combo(parent=self._rows[0]) for _ in range(4)
        )
        self.range = dpg.add_input_text(
            hint="range: auto", auto_select_all=True, parent=self._rows[0]
        )
        self.axis, self.projection = (dpg.add_combo(parent=self._rows[1]) for _ in range(2))
        self.slice = dpg.add_slider_int(format="slice %d", clamped=True, parent=self._rows[1])
        toolkit.explain(self.range, "The values at the two ends of the scale, such as 0, 255.")
        toolkit.explain(self.axis, "The axis to slice the volume along, or three linked slices.")
        toolkit.explain(self.projection, "One slice, or a projection of all along the axis.")
        self._depth = 0
        self.is_linked = False

    def forget(self) -> None:
        """Start afresh, for another node."""
        for item in (self.port, self.field, self.channel, self.range):
            dpg.set_value(item, "")

    def show_as_screen(self) -> None:
        """As a fragment shader's picture is seen: from 0 to 1, and with no regard for alpha."""
        dpg.set_value(self.channel, OPAQUE)
        dpg.set_value(self.range, "0, 1")

    def choose(self, combo: int, options: Sequence[str], most: float = 90) -> str:
        """Offer these, if there is more than one, and give the one that is chosen.

        `most` is the greatest width of the text, at scale 1.
        """
        toolkit = self.toolkit
        widest = max((toolkit.measure(one, toolkit.theme.text)[0] for one in options), default=0)
        width = int(min(widest, toolkit.px(most)) + toolkit.px(44))
        return offer(combo, options, width=width, show=len(options) > 1)

    def plane(self, form: Form, mode: ViewMode) -> Plane:
        applies = mode in ("picture", "table") and not form.dtype.names
        lanes = form.shape[-1] if applies and as_seen(form).channels else 1
        names = (
            list("RGBA"[:lanes]) if lanes <= 4 else [*map(str, range(min(lanes, MOST_CHANNELS)))]
        )
        together = [ALL] if 1 < lanes <= 4 else []
        if lanes == 4 and mode == "picture":
            together.append(OPAQUE)
        channel = self.choose(self.channel, together + names)
        sizes = Slices.sizes(form)
        has_depth = applies and is_volume(form)
        is_picture = has_depth and mode == "picture"
        along = self.choose(self.axis, (*AXES, LINKED) if is_picture else AXES) if has_depth else ""
        axis, self.is_linked = AXES.index(along) if along in AXES else 0, along == LINKED
        # One thread goes through all the slices of a projection.
        projections = get_args(Projection) if is_picture and max(sizes) <= LONGEST_RUN else ()
        chosen = self.choose(self.projection, [SLICE, *projections])
        projection = next((each for each in projections if each == chosen), None)
        dpg.configure_item(self.slice, show=not (self.is_linked or projection))
        depth = sizes[axis] if has_depth else 0
        if depth != self._depth:
            self._depth = depth
            dpg.configure_item(self.slice, max_value=max(depth - 1, 0), default_value=depth // 2)
        dpg.configure_item(self._rows[1], show=has_depth)
        dpg.configure_item(self.grading_row, show=mode == "picture")
        lane = names.index(channel) if channel in names else None
        return Plane(axis, dpg.get_value(self.slice), lane, projection)

    @property
    def shows_alpha(self) -> bool:
        return bool(dpg.get_value(self.channel) != OPAQUE)

    def colors(self, form: Form, plane: Plane, mode: ViewMode, is_labels: bool) -> str | None:
        """The colour map, or None for one that suits the type."""
        applies = mode == "picture" and plane.shape(form)[2] == 1
        dpg.hide_item(self.color_map)
        is_whole = form.dtype.kind in "biu" and plane.projection != "mean"
        maps = ["auto", *COLOR_MAPS, LABELS] if is_whole else ["auto", *COLOR_MAPS]
        if applies and (chosen := self.choose(self.color_map, maps)) != "auto":
            return chosen
        return LABELS if applies and is_whole and is_labels else None

    def bounds(self, mode: ViewMode) -> tuple[float, float] | None:
        text, ends = dpg.get_value(self.range), None
        with suppress(GraphError):
            typed = values.parsed(text.replace("…", " "))
            if isinstance(typed, list) and len(typed) == 2 and all(map(values.is_number, typed)):
                low, high = map(float, typed)
                ends = (low, high) if isfinite(high - low) and low != high else None
        wrong = text.strip() and not ends and not dpg.is_item_active(self.range)
        dpg.bind_item_theme(self.range, self.toolkit.styles.invalid if wrong else 0)
        shown = mode in ("picture", "plot", "histogram")
        dpg.configure_item(self.range, show=shown, width=-self.toolkit.px(MARGIN))
        return ends

    def hide(self) -> None:
        for item in (self.field, self.channel, self.color_map, self.range, *self._rows[1:]):
            dpg.hide_item(item)

    def arrange(self, top: float) -> float:
        """Put the rows that have something in them from `top` down, and give where they end."""
        px = self.toolkit.px
        dpg.configure_item(self.slice, width=-px(MARGIN))
        firsts = self.port, self.field, self.channel, self.color_map, self.range
        used = any(map(dpg.is_item_shown, firsts)), *map(dpg.is_item_shown, self._rows[1:])
        for row, is_used in zip(self._rows, used, strict=True):
            dpg.configure_item(row, pos=(px(MARGIN), int(top + px(GAP))))
            if is_used:
                top += px(FIELD + GAP)
        return top + px(GAP) if any(used) else top
