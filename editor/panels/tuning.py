"""The inspector's Tune page: trying a node's dispatch settings, and a plot of their times."""

from math import prod

import dearpygui.dearpygui as dpg

from kernelwire.errors import KernelwireError

from .. import colors
from ..client.queue import WorkerJob
from ..context import Context
from ..engine import Tuning, ceil_div, spell
from ..model.formatting import counted, format_time, sentence, showable
from ..model.geometry import Box
from ..widgets.style import MARGIN
from ..widgets.toolkit import place
from ..worker import jobs

ABOUT = (
    "Tries the valid local sizes and work per thread, drops any that change the result, and "
    "remembers the fastest for the mode auto on this device."
)


class TunePage:
    """`results` has a `Tuning` for each node that was tuned, or else the words to show."""

    def __init__(self, context: Context, parent: int) -> None:
        self.context, toolkit = context, context.toolkit
        self.region = toolkit.region(parent, padded=True)
        row = dpg.add_group(horizontal=True, parent=self.region)
        self.button = toolkit.button(row, "Tune", self.start, ABOUT)
        dpg.bind_item_theme(self.button, toolkit.styles.lit)
        self.words = dpg.add_text(color=colors.MUTED, parent=row)
        self.plot = toolkit.plot(self.region)
        self.results: dict[tuple[int, str], Tuning | str] = {}
        self._shown: object = None

    def start(self) -> None:
        context, id = self.context, self.context.active
        if id is None:
            return
        key = context.state.opened, id

        def done(tunings: list[Tuning]) -> None:
            self.results[key] = tunings[0] if tunings else "It has no launch to tune."
            context.client.run_again()

        def failed(error: KernelwireError) -> None:
            self.results[key] = sentence(str(error))

        self.results[key] = "Tuning…"
        context.client.ask(
            f"tune {id}", WorkerJob(jobs.tune, (context.state.root, id), done, failed, "Tuning")
        )

    def update(self, box: Box) -> None:
        place(self.region, box)
        context, px = self.context, self.context.toolkit.px
        result = self.results.get((context.state.opened, context.active or ""), ABOUT)
        if (shown := (result, box)) == self._shown:
            return
        self._shown, width = shown, box.width
        words = showable(result if isinstance(result, str) else _verdict(result))
        dpg.configure_item(self.button, width=px(64))
        dpg.configure_item(self.words, default_value=words, wrap=int(width - px(2 * MARGIN + 72)))
        dpg.configure_item(self.plot, show=isinstance(result, Tuning))
        dpg.delete_item(self.plot, children_only=True)
        if isinstance(result, Tuning):
            self._draw(result, int(width // px(46)))

    def _draw(self, tuning: Tuning, most_labels: int) -> None:
        """A mark for each setting, in a colour for its work per thread."""
        own, *trials = tuning.trials
        times = {(t.local, t.per_thread): t.gpu_ms for t in trials if t.gpu_ms and not t.rejected}
        sizes = sorted({local for local, _ in times}, key=lambda s: (s[1] > 1, prod(s), s))
        north = dpg.mvPlot_Location_North
        dpg.add_plot_legend(parent=self.plot, horizontal=True, outside=True, location=north)
        across = dpg.add_plot_axis(dpg.mvXAxis, label="local size", parent=self.plot)
        up = dpg.add_plot_axis(dpg.mvYAxis, label="ms", parent=self.plot)
        if sizes:
            ticks = tuple((spell(size), index) for index, size in enumerate(sizes))
            dpg.set_axis_ticks(across, ticks[:: ceil_div(len(sizes), max(most_labels, 1))])
        ends = [-0.6, len(sizes) - 0.4]
        dpg.set_axis_limits(across, *ends)
        dpg.set_axis_limits(up, 0, 1.1 * max([*times.values(), own.gpu_ms or 0]))
        tints = self.context.toolkit.styles.series
        level = dpg.add_line_series(ends, [own.gpu_ms or 0] * 2, label="untuned", parent=up)
        dpg.bind_item_theme(level, tints[3])
        for index, work in enumerate(sorted({work for _, work in times})):
            xs = [place for place, size in enumerate(sizes) if (size, work) in times]
            ys = [times[sizes[place], work] for place in xs]
            line = dpg.add_line_series(xs, ys, label=f"{work}/thread", parent=up)
            for series in (line, dpg.add_scatter_series(xs, ys, parent=up)):
                dpg.bind_item_theme(series, tints[index % 3])


def _verdict(tuning: Tuning) -> str:
    rejected, best = sum(bool(trial.rejected) for trial in tuning.trials), tuning.best
    setting = f"{spell(best.local)}, {best.per_thread} a thread" if best.setting else "untuned"
    tried = f"{counted(len(tuning.trials), 'setting')} tried, {rejected} dropped."
    return f"Best: {setting}, {format_time(best.gpu_ms)}.\n{tried}"
