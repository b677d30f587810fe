"""The status bar: messages and progress at the left, and the rate, time and device at the right."""

import time

from .. import theme as colors
from ..context import Context
from ..live.client import WorkerClient
from ..theme import Color
from ..thumbnails import Box
from ..widgets.surface import Surface
from ..widgets.toolkit import place

# Seconds for which the figures of a playing graph stay, so that they can be read.
STEADY = 0.2


def facts_of(live: WorkerClient) -> list[str]:
    facts = []
    if live.recording:
        facts.append(f"recording {live.recording.name}")
    if live.playback and (rate := live.playback.rate):
        facts.append(f"{rate:.0f} frames/s" if rate >= 10 else f"{rate:.1f} frames/s")
    if live.inputs.time is not None:
        facts.append(f"{max(live.inputs.time, 0):,.1f} s")
    if live.pass_number:
        facts.append(f"pass {live.pass_number:,}")
    if limits := live.snapshot.limits:
        facts.append(limits.name + ", on the CPU" * limits.software)
    return facts


class StatusBar:
    def __init__(self, context: Context, parent: int) -> None:
        self.context, self._region = context, context.toolkit.region(parent)
        self._surface = Surface(context.toolkit, self._region)
        self.text, self.facts = "", list[str]()
        self._counted = 0.0

    def _news(self) -> tuple[str, Color]:
        live, messages = self.context.live, self.context.messages
        progress, slow = live.snapshot.progress, live.slow_job
        if slow and live.playback and slow[1] < 2:
            slow = None
        if slow or (progress and not messages.text):
            label, seconds = slow or ("Running", 0)
            text = f"{label} {live.running or ''}".strip() + "…"
            if seconds > 1:
                text += f" {seconds:.0f} s"
            if progress:
                text += f"  ({progress[0]:,} of {progress[1]:,} nodes are ready)"
            return text, colors.WARNING
        if live.failure and not messages.text:
            return str(live.failure), colors.ERROR
        return messages.text, colors.ERROR if messages.is_error else colors.TEXT

    def update(self, box: Box, hint: str, *, only_news: bool = False) -> None:
        """With `only_news` the bar is hidden while it has nothing but a hint and its figures."""
        surface, toolkit, live = self._surface, self.context.toolkit, self.context.live
        self.text, color = self._news()
        place(self._region, None if only_news and not self.text else box)
        if hint and not self.text:
            self.text, color = hint, colors.MUTED
        elif not self.text:
            self.text, color = "Shift+A adds a node. F1 shows every shortcut.", colors.FAINT
        if not live.playback or time.monotonic() - self._counted > STEADY:
            self.facts, self._counted = facts_of(live), time.monotonic()
        done, total = live.snapshot.progress or (0, 1)
        if surface.fresh(box[2] - box[0], box[3] - box[1], self.text, color, self.facts, done):
            y, font, pad = surface.height / 2, toolkit.theme.small, toolkit.px(10)
            # In Present the bar lies over the picture.
            surface.box((0, 0, surface.width, surface.height), colors.PANEL)
            if done:
                surface.box((0, 0, surface.width * done / total, toolkit.px(2)), colors.ACCENT)
            at, facts = (surface.width - pad, y), "  ·  ".join(self.facts)
            tint = (
                colors.ERROR if live.recording else colors.MUTED if live.playing else colors.FAINT
            )
            used = surface.text(at, facts, tint, font, width=surface.width / 2, align="right")
            surface.text((pad, y), self.text, color, font, width=surface.width - used - 4 * pad)
