"""GPU time between two points. moderngl's own query is 32 bits wide and wrong on llvmpipe."""

import ctypes
import time
from collections import defaultdict
from collections.abc import Hashable

from . import raw
from .fences import Fences

# A long loop is timed over its first passes.
MAX_SPANS = 4096
# Seconds for which a timestamp may lag behind the work before it.
PATIENCE = 5


class Timer:
    def __init__(self, gl: raw.GLFunctions, fences: Fences) -> None:
        self._gl, self._fences = gl, fences
        self._spare: list[int] = []
        self._spans: list[tuple[Hashable, int, int]] = []
        self._started: int | None = None

    def mark(self) -> int:
        """Ask for the time at which the GPU gets here, for `nanoseconds`."""
        if not self._spare:
            names = (ctypes.c_uint * 64)()
            self._gl.GenQueries(len(names), names)
            self._spare.extend(names)
        self._gl.QueryCounter(query := self._spare.pop(), raw.TIMESTAMP)
        return query

    def nanoseconds(self, mark: int) -> int:
        """The time of a mark, once. A fence after it must have been reached."""
        value, end = ctypes.c_uint64(), time.monotonic() + PATIENCE
        while not value.value:
            if time.monotonic() > end:
                raise self._fences.lose("the GPU never gave the time of work that it had ended")
            self._gl.GetQueryObjectui64v(mark, raw.QUERY_RESULT_AVAILABLE, ctypes.byref(value))
        self._gl.GetQueryObjectui64v(mark, raw.QUERY_RESULT, ctypes.byref(value))
        self._spare.append(mark)
        return value.value

    def start(self) -> None:
        self._started = self.mark() if len(self._spans) < MAX_SPANS else None

    def stop(self, key: Hashable) -> None:
        if self._started is not None:
            self._spans.append((key, self._started, self.mark()))

    def collect(self) -> dict[Hashable, float]:
        """The mean milliseconds of each key since the last call."""
        spans, self._spans = self._spans, []
        times = defaultdict(list)
        self._fences.finish()
        for key, start, stop in spans:
            times[key].append(self.nanoseconds(stop) - self.nanoseconds(start))
        return {key: sum(each) / len(each) / 1e6 for key, each in times.items()}
