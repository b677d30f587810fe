"""The line plot and the histogram."""

from math import ceil, floor

import dearpygui.dearpygui as dpg
import numpy as np

from ..engine import Array
from ..model.formatting import format_number
from ..widgets.toolkit import Toolkit
from ..worker.document import Answer
from ..worker.queries import Envelope, Histogram
from ..worker.strided import lane_count
from .view import ViewState


class Chart:
    """A plot whose series are replaced when another answer comes."""

    def __init__(self, toolkit: Toolkit, parent: int) -> None:
        self.toolkit, self.region, self.readout = toolkit, toolkit.region(parent), ""
        self.plot = toolkit.plot(self.region)
        self.across = dpg.add_plot_axis(dpg.mvXAxis, auto_fit=True, parent=self.plot)
        self.up = dpg.add_plot_axis(dpg.mvYAxis, auto_fit=True, parent=self.plot)
        self._drawn: Answer | None = None

    def fit(self) -> None:
        """Nothing to do: this chart always shows the whole value."""

    def _new_data(self, answer: Answer | None, kind: type) -> Array | None:
        """The data to draw, if it is not drawn yet, in which case the plot is now empty."""
        if answer is self._drawn:
            return None
        self._drawn = answer
        dpg.delete_item(self.up, children_only=True)
        return answer.data if answer and isinstance(answer.query, kind) else None

    def _tint(self, series: int, lane: int, lanes: int) -> None:
        dpg.bind_item_theme(series, self.toolkit.styles.series[lane if lanes > 1 else -1])

    def _hovered(self, kind: type) -> tuple[Array, float] | None:
        """The data and the mouse's place along it."""
        answer = self._drawn
        if not (answer and isinstance(answer.query, kind) and dpg.is_item_hovered(self.plot)):
            return None
        has_data = answer.data is not None and answer.data.size
        return (np.asarray(answer.data), dpg.get_plot_mouse_pos()[0]) if has_data else None


class PlotView(Chart):
    """Where there are more values than pixels, each pixel shows its least and its greatest."""

    # The part of the values that is in view, or None for all.
    window: tuple[float, float] | None = None
    _grabbed = False

    def fit(self) -> None:
        self.window = None

    def _steer(self, count: int, width: int) -> tuple[float, float]:
        input, hovered = self.toolkit.input, dpg.is_item_hovered(self.plot)
        last = max(count - 1, 1)
        low, high = self.window or (0, last)
        self._grabbed = input.down and (self._grabbed or (hovered and input.clicked))
        if hovered and input.double_clicked:
            low, high = 0, last
        elif hovered and input.wheel:
            at, factor = dpg.get_plot_mouse_pos()[0], max(1.3**-input.wheel, 4 / (high - low))
            low, high = at + (low - at) * factor, at + (high - at) * factor
        elif self._grabbed:
            shift = input.moved[0] * (high - low) / width
            low, high = low - shift, high - shift
        span = min(high - low, last)
        low = min(max(low, 0), last - span)
        self.window = (low, low + span) if span < last else None
        return low, low + span

    def update(self, state: ViewState) -> Envelope:
        count = state.form.size // lane_count(state.form)
        low, high = self._steer(count, state.size[0])
        dpg.set_axis_limits(self.across, low, high)
        if state.display.bounds:
            dpg.set_axis_limits(self.up, *state.display.bounds)
        else:
            dpg.set_axis_limits_auto(self.up)
        if (data := self._new_data(state.answer, Envelope)) is not None:
            for lane, line in enumerate(data):
                xs, ys = line[:, 0].repeat(2).tolist(), line[:, 1:].reshape(-1).tolist()
                self._tint(dpg.add_line_series(xs, ys, parent=self.up), lane, len(data))
        self.readout = ""
        if hovered := self._hovered(Envelope):
            data, x = hovered
            nearest = data[:, np.abs(data[0, :, 0] - x).argmin()]
            kind = state.form.dtype if state.form.dtype.kind != "c" else np.float32
            with np.errstate(invalid="ignore"):
                ends = [e if np.isnan(e).any() else e.astype(kind) for e in nearest[:, 1:]]
            texts = [
                format_number(a) if not a < b else f"{format_number(a, 5)} … {format_number(b, 5)}"
                for a, b in ends
            ]
            self.readout = f"[{nearest[0, 0]:.0f}]  {'  '.join(texts)}"
        rows = int(np.clip(floor(low), 0, count)), int(np.clip(ceil(high) + 1, 0, count))
        return Envelope(rows, state.size[0])


class HistogramView(Chart):
    def update(self, state: ViewState) -> Histogram:
        if (data := self._new_data(state.answer, Histogram)) is not None:
            edges, *lanes = data.tolist()
            for lane, counts in enumerate(lanes):
                series = dpg.add_stair_series(edges, counts, shaded=True, parent=self.up)
                self._tint(series, lane, len(lanes))
        self.readout = ""
        if hovered := self._hovered(Histogram):
            data, x = hovered
            if 0 <= (bin := int(np.searchsorted(data[0], x)) - 1) < data.shape[1] - 1:
                counts = "  ".join(f"{count:,.0f}" for count in data[1:, bin])
                low, high = (format_number(edge, 4) for edge in data[0, bin : bin + 2])
                self.readout = f"{low} … {high}:  {counts}"
        return Histogram(state.display.bounds)
