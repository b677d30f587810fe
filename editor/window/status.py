"""The status bar: messages and progress at the left, and the rate, time and device at the right."""

import time

from .. import colors
from ..client.client import WorkerClient
from ..colors import Color
from ..context import Context
from ..model.geometry import Box
from ..widgets.surface import Surface
from ..widgets.toolkit import place

# Seconds for which the figures of a playing graph stay, so that they can be read.
STEADY = 0.2


def facts_of(client: WorkerClient) -> list[str]:
    facts = []
    if client.recording:
        facts.append(f"recording {client.recording.name}")
    if client.playback and (rate := client.playback.rate):
        facts.append(f"{rate:.0f} frames/s" if rate >= 10 else f"{rate:.1f} frames/s")
    if client.inputs.time is not None:
        facts.append(f"{max(client.inputs.time, 0):,.1f} s")
    if client.pass_number:
        facts.append(f"pass {client.pass_number:,}")
    if limits := client.snapshot.limits:
        facts.append(f"{limits.name}, on the CPU" if limits.software else limits.name)
    return facts


class StatusBar:
    def __init__(self, context: Context, parent: int) -> None:
        self.context, self._region = context, context.toolkit.region(parent)
        self._surface = Surface(context.toolkit, self._region)
        self.text, self.facts = "", list[str]()
        self._counted = 0.0

    def _news(self) -> tuple[str, Color]:
        client, messages = self.context.client, self.context.messages
        progress, slow = client.snapshot.progress, client.slow_job
        if slow and client.playback and slow[1] < 2:
            slow = None
        if slow or (progress and not messages.text):
            label, seconds = slow or ("Running", 0)
            text = f"{label} {client.running or ''}".strip() + "…"
            if seconds > 1:
                text += f" {seconds:.0f} s"
            if progress:
                text += f"  ({progress[0]:,} of {progress[1]:,} nodes are ready)"
            return text, colors.WARNING
        if client.failure and not messages.text:
            return str(client.failure), colors.ERROR
        return messages.text, colors.ERROR if messages.is_error else colors.TEXT

    def update(self, box: Box, hint: str, *, only_news: bool = False) -> None:
        """With `only_news` the bar is hidden while it has nothing but a hint and its figures."""
        surface, toolkit, client = self._surface, self.context.toolkit, self.context.client
        self.text, color = self._news()
        place(self._region, None if only_news and not self.text else box)
        if hint and not self.text:
            self.text, color = hint, colors.MUTED
        elif not self.text:
            self.text, color = "Shift+A adds a node. F1 shows every shortcut.", colors.FAINT
        if not client.playback or time.monotonic() - self._counted > STEADY:
            self.facts, self._counted = facts_of(client), time.monotonic()
        done, total = client.snapshot.progress or (0, 1)
        if surface.fresh(box.width, box.height, self.text, color, self.facts, done):
            y, font, pad = surface.height / 2, toolkit.theme.small, toolkit.px(10)
            # In Present the bar lies over the picture.
            surface.box((0, 0, surface.width, surface.height), colors.PANEL)
            if done:
                surface.box((0, 0, surface.width * done / total, toolkit.px(2)), colors.ACCENT)
            at, facts = (surface.width - pad, y), "  ·  ".join(self.facts)
            tint = (
                colors.ERROR
                if client.recording
                else colors.MUTED
                if client.playing
                else colors.FAINT
            )
            used = surface.text(at, facts, tint, font, width=surface.width / 2, align="right")
            surface.text((pad, y), self.text, color, font, width=surface.width - used - 4 * pad)
