"""Waiting between frames, so that an idle window costs next to nothing."""

import time
from collections.abc import Callable

from ..desktop import Desktop

# Seconds between frames while the user is at work, while only the GPU is, and while neither is.
BRISK, BUSY, IDLE = 1 / 60, 1 / 15, 1.0
# Often enough for a caret to blink.
TYPING = 0.2
# How long after the last input the user counts as at work: long enough for a tooltip to appear.
ATTENTION = 0.8


class Pacer:
    """Waits between frames. It uses `perf_counter`, as Windows' `monotonic` is too coarse."""

    def __init__(self, desktop: Desktop) -> None:
        self._desktop, self._frame = desktop, time.perf_counter()

    def rest(self, period: float, has_news: Callable[[], bool], steady: bool) -> bool:
        """Wait until `period` after the last frame, or for news or input. True if input came.

        While `steady`, news does not bring a frame sooner than a screen could show it.
        """
        due = self._frame + BRISK if steady else self._frame
        time.sleep(max(due - time.perf_counter(), 0))
        end = self._frame + (period if self._desktop.wakes_on_input else min(period, BUSY))
        piece, roused = 0.1 if period > BUSY else 0.001 if steady else 0.003, False
        while not roused and (now := time.perf_counter()) < end and not has_news():
            if period == BRISK:
                time.sleep(min(piece, end - now))
            else:
                roused = self._desktop.wait(min(piece, end - now))
        # A steady frame that is a little late does not delay those after it.
        now = time.perf_counter()
        self._frame = max(due, now - BRISK / 2) if steady else now
        return roused
