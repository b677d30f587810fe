"""`Playback`: the wall clock of a playing graph, and the rate of its frames."""

import time
from collections import deque

from .inputs import RATE

# The first frames trace and compile, which is no time for the graph.
WARM_UP = 2
# Seconds over which the rate is measured.
WINDOW = 1.0


class Playback:
    """It lasts from Play to Pause. With a `video_rate`, frames come no faster than the video's."""

    def __init__(self) -> None:
        self.video_rate: float | None = None
        self._sent, self._last, self._due = 0, 0.0, 0.0
        self._arrivals: deque[float] = deque()

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self._due

    @property
    def rate(self) -> float | None:
        """Frames a second, lately."""
        times = self._arrivals
        return (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else None

    def next_frame(self) -> float:
        """Start a frame, and give the seconds since the last."""
        now, last = time.perf_counter(), self._last
        if self.video_rate:
            self._due = max(self._due + 1 / self.video_rate, now)
        self._sent, self._last = self._sent + 1, now
        return now - last if self._sent > WARM_UP + 1 else 1 / RATE

    def arrived(self) -> None:
        times = self._arrivals
        if self._sent >= WARM_UP:
            times.append(time.perf_counter())
        while len(times) > 2 and times[-1] - times[1] > WINDOW:
            times.popleft()
