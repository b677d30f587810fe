"""`Playback`: the window's side of a playing graph: its wall clock, its frames and their news."""

import time
from collections import deque

from ..engine import Live
from ..snapshot import Refresh, Snapshot
from ..worker.document import RunRequest, ValueId
from ..worker.player import FrameRequest, PlayedFrame
from ..worker.queries import Query
from .inputs import RATE

# The first frames trace and compile, which is no time for the graph.
WARM_UP = 2
# Seconds over which the rate is measured.
WINDOW = 1.0
# Seconds between snapshots, for each node, since the canvas goes through them all for a new one.
PUBLISHING = 0.002


class Playback:
    """It lasts from Play to Pause. A graph with a video plays no faster than the video's rate."""

    def __init__(self) -> None:
        self._video_rate: float | None = None
        self._sent, self._last, self._due = 0, 0.0, 0.0
        self._arrivals: deque[float] = deque()
        self._run: RunRequest | None = None
        self._news: Refresh | None = None
        self._step, self._published = 0, 0.0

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
        if self._video_rate:
            self._due = max(self._due + 1 / self._video_rate, now)
        self._sent, self._last = self._sent + 1, now
        return now - last if self._sent > WARM_UP + 1 else 1 / RATE

    def request(
        self,
        live: Live,
        steps: int,
        run: RunRequest | None,
        asked: tuple[ValueId, Query] | None,
        has_previews: bool,
    ) -> FrameRequest:
        """Of a `run` that differs from the last in some nodes, only those are sent."""
        edited = run.edits_since(self._run) if run and self._run else {}
        self._run = run or self._run
        return FrameRequest(live, steps, None if edited else run, asked, has_previews, edited)

    def published(self, snapshot: Snapshot, now: bool) -> Snapshot:
        """The snapshot with the news that has come, if it is time for that."""
        is_time = time.perf_counter() - self._published > PUBLISHING * len(snapshot.nodes)
        if not (self._news and (now or is_time)):
            return snapshot
        news, self._news, self._published = self._news, None, time.perf_counter()
        return snapshot.refreshed(news, self._step)

    def arrived(self, frame: PlayedFrame) -> None:
        times, self._video_rate, self._step = self._arrivals, frame.rate, frame.step or 0
        if frame.refresh:
            self._news = self._news.then(frame.refresh) if self._news else frame.refresh
        if self._sent >= WARM_UP:
            times.append(time.perf_counter())
        while len(times) > 2 and times[-1] - times[1] > WINDOW:
            times.popleft()
