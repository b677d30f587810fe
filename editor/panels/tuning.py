"""The inspector's Tune page: trying a node's dispatch settings, and a plot of their times."""

from math import prod

import dearpygui.dearpygui as dpg

from kernelwire.api.tuning import Tuning
from kernelwire.errors import KernelwireError
from kernelwire.kernel.dispatch import ceil_div, spell

from .. import theme as colors
from ..desk import Desk
from ..live import engine
from ..live.client import Job
from ..model.spelling import counted, sentence, showable, spell_time
from ..thumbnails import Box
from ..widgets.kit import place
from ..window.style import MARGIN

ABOUT = (
    "Tries the valid local sizes and work per thread, drops any that change the result, and "
    "remembers the fastest for the mode auto on this device."
)


class TunePage:
    """`results` has a `Tuning` for each node that was tuned, or else the words to show."""

    def __init__(self, desk: Desk, parent: int) -> None:
        self.desk, kit = desk, desk.kit
        self.region = kit.region(parent, padded=True)
        row = dpg.add_group(horizontal=True, parent=self.region)
        self.button = kit.button(row, "Tune", self.start, ABOUT)
        dpg.bind_item_theme(self.button, kit.styles.lit)
        self.words = dpg.add_text(color=colors.MUTED, parent=row)
        self.plot = dpg.add_plot(
            width=-1, height=-1, no_menus=True, no_box_select=True, no_mouse_pos=True,
            parent=self.region,
        )  # fmt: skip
        dpg.bind_item_font(self.plot, kit.theme.small)
        self.results: dict[tuple[int, str], Tuning | str] = {}
        self._shown: object = None

    def start(self) -> None:
        desk, id = self.desk, self.desk.active
        if id is None:
            return
        key = desk.state.opened, id

        def done(tunings: list[Tuning]) -> None:
            self.results[key] = tunings[0] if tunings else "It has no launch to tune."
            desk.live.run_again()

        def failed(error: KernelwireError) -> None:
            self.results[key] = sentence(str(error))

        self.results[key] = "Tuning…"
        desk.live.ask(f"tune {id}", Job(engine.tune, (desk.state.root, id), done, failed, "Tuning"))

    def update(self, box: Box) -> None:
        place(self.region, box)
        desk, px = self.desk, self.desk.kit.px
        result = self.results.get((desk.state.opened, desk.active or ""), ABOUT)
        if (shown := (result, box)) == self._shown:
            return
        self._shown, width = shown, box[2] - box[0]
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
        tints = self.desk.kit.styles.series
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
    return f"Best: {setting}, {spell_time(best.gpu_ms)}.\n{tried}"
