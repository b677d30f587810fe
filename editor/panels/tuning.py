"""The inspector's Tune page: trying a node's dispatch settings, and a plot of their times."""

from typing import Any

import dearpygui.dearpygui as dpg

from kernelwire.errors import KernelwireError
from kernelwire.kernel.dispatch import spell

from .. import theme as colors
from ..desk import Desk
from ..live import engine
from ..live.client import Job
from ..model.dispatch import spell_time
from ..thumbnails import Box
from ..widgets.kit import place, printable
from ..widgets.spelling import counted, sentence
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
        self.results: dict[tuple[int, str], Any] = {}
        self._shown: object = None

    def start(self) -> None:
        desk, id = self.desk, self.desk.active
        if id is None:
            return
        key = desk.state.opened, id

        def done(tunings: list[Any]) -> None:
            self.results[key] = tunings[0] if tunings else "It has no launch to tune."
            desk.live.run_again()

        def failed(error: KernelwireError) -> None:
            self.results[key] = sentence(str(error))

        self.results[key] = "Tuning…"
        desk.live.ask(f"tune {id}", Job(engine.tune, (desk.state.root, id), done, failed, "Tuning"))

    def update(self, box: Box) -> None:
        place(self.region, box)
        kit, result = (
            self.desk.kit,
            self.results.get((self.desk.state.opened, self.desk.active or "")),
        )
        if (shown := (id(result), box)) == self._shown:
            return
        self._shown, has_plot = shown, not isinstance(result, str | None)
        dpg.configure_item(self.button, width=kit.px(64))
        dpg.configure_item(
            self.words,
            default_value=printable(_verdict(result) if has_plot else result or ABOUT),
            wrap=int(box[2] - box[0] - kit.px(2 * MARGIN + 72)),
        )
        dpg.configure_item(self.plot, show=has_plot)
        dpg.delete_item(self.plot, children_only=True)
        if has_plot:
            self._draw(result)

    def _draw(self, tuning: Any) -> None:
        timed = [trial for trial in tuning.trials if not trial.rejected]
        sizes = sorted(
            {tuple(t.local) for t in timed}, key=lambda s: (s[1:2] > (1,), s[0] * s[1], s)
        )
        dpg.add_plot_legend(
            parent=self.plot, horizontal=True, outside=True, location=dpg.mvPlot_Location_North
        )
        across = dpg.add_plot_axis(dpg.mvXAxis, label="local size", parent=self.plot)
        up = dpg.add_plot_axis(dpg.mvYAxis, label="ms", parent=self.plot)
        if not timed:
            return
        every = -(-len(sizes) * self.desk.kit.px(52) // max(dpg.get_item_width(self.region), 1))
        dpg.set_axis_ticks(across, tuple((spell(s), i) for i, s in enumerate(sizes))[::every])
        dpg.set_axis_limits(across, -0.6, len(sizes) - 0.4)
        dpg.set_axis_limits(up, 0, 1.1 * max(trial.gpu_ms for trial in timed))
        for index, work in enumerate(sorted({trial.per_thread for trial in timed})):
            own = sorted(
                (sizes.index(tuple(t.local)), t.gpu_ms) for t in timed if t.per_thread == work
            )
            label = f"{work} a thread" if not index else str(work)
            for add in (dpg.add_line_series, dpg.add_scatter_series):
                series = add(*map(list, zip(*own, strict=True)), label=label, parent=up)
                dpg.bind_item_theme(series, self.desk.kit.styles.series[index % len(colors.SERIES)])


def _verdict(tuning: Any) -> str:
    rejected, best = sum(bool(trial.rejected) for trial in tuning.trials), tuning.best
    tried = f"{counted(len(tuning.trials), 'setting')} tried, {rejected} dropped."
    return (
        f"Best: {spell(best.local)}, {best.per_thread} a thread, {spell_time(best.gpu_ms)}. {tried}"
    )
