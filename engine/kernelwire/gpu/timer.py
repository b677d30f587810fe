"""GPU time between two points. moderngl's own query is 32 bits wide and wrong on llvmpipe."""

import ctypes
from collections import defaultdict
from collections.abc import Hashable

from . import raw

# A long loop is timed over its first passes.
MAX_SPANS = 4096


class Timer:
    def __init__(self, gl: raw.Functions) -> None:
        self._gl = gl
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
        """The time of a mark, once. It waits for the GPU."""
        value = ctypes.c_uint64()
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
        for key, start, stop in spans:
            times[key].append(self.nanoseconds(stop) - self.nanoseconds(start))
        return {key: sum(each) / len(each) / 1e6 for key, each in times.items()}
