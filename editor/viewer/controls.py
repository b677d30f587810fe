"""The viewer's row of controls: output, field, channel, colour map, range and slice."""

from collections.abc import Sequence
from math import isfinite
from typing import get_args

import dearpygui.dearpygui as dpg

from kernelwire.errors import GraphError

from ..engine import Form
from ..model import values
from ..widgets.style import FIELD, GAP, MARGIN
from ..widgets.toolkit import Toolkit
from ..worker.coloring import COLOR_MAPS, LABELS
from ..worker.kernels import LONGEST_RUN, Projection
from ..worker.queries import Plane, Slices
from ..worker.strided import ViewMode, has_channels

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
        chosen = dpg.get_value(combo)
        shown = chosen if chosen in options else next(iter(options), "")
        toolkit, offered = self.toolkit, len(options) > 1
        width = int(
            min(
                max((toolkit.measure(one, toolkit.theme.text)[0] for one in options), default=0),
                toolkit.px(most),
            )
            + toolkit.px(44)
        )
        dpg.configure_item(combo, items=options, default_value=shown, width=width, show=offered)
        return str(shown)

    def plane(self, form: Form, mode: ViewMode) -> Plane:
        applies = mode in ("picture", "table") and not form.dtype.names
        lanes = form.shape[-1] if applies and has_channels(form) else 1
        names = (
            list("RGBA"[:lanes]) if lanes <= 4 else [*map(str, range(min(lanes, MOST_CHANNELS)))]
        )
        opaque = [OPAQUE] * (lanes == 4 and mode == "picture")
        channel = self.choose(self.channel, [ALL] * (1 < lanes <= 4) + opaque + names)
        sizes = Slices.sizes(form)
        is_volume = applies and form.ndim - has_channels(form) > 2
        is_picture = is_volume and mode == "picture"
        along = self.choose(self.axis, [*AXES, *[LINKED] * is_picture]) if is_volume else ""
        axis, self.is_linked = AXES.index(along) if along in AXES else 0, along == LINKED
        # One thread goes through all the slices of a projection.
        projections = get_args(Projection) if is_picture and max(sizes) <= LONGEST_RUN else ()
        chosen = self.choose(self.projection, [SLICE, *projections])
        projection = next((each for each in projections if each == chosen), None)
        dpg.configure_item(self.slice, show=not (self.is_linked or projection))
        depth = sizes[axis] if is_volume else 0
        if depth != self._depth:
            self._depth = depth
            dpg.configure_item(self.slice, max_value=max(depth - 1, 0), default_value=depth // 2)
        dpg.configure_item(self._rows[1], show=is_volume)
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
        maps = ["auto", *COLOR_MAPS, *[LABELS] * is_whole]
        if applies and (chosen := self.choose(self.color_map, maps)) != "auto":
            return chosen
        return LABELS if applies and is_whole and is_labels else None

    def bounds(self, mode: ViewMode) -> tuple[float, float] | None:
        text, ends = dpg.get_value(self.range), None
        try:
            typed = values.parsed(text.replace("…", " "))
            if isinstance(typed, list) and len(typed) == 2 and all(map(values.is_number, typed)):
                low, high = map(float, typed)
                ends = (low, high) if isfinite(high - low) and low != high else None
        except GraphError:
            pass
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
            top += px(FIELD + GAP) * is_used
        return top + px(GAP) * any(used)
