"""`Event`: work that has been given to the GPU, and may not have been done yet."""

from collections import deque
from collections.abc import Callable

from ..gpu.device import Device, device
from ..ir.buffer import Buffer
from ..result import Result


class _Span:
    """Two timestamps and the fence after them, which are given back once it has been passed."""

    def __init__(self, gpu: Device, start: int) -> None:
        self.milliseconds: float | None = None
        self._marks = start, gpu.timer.mark()
        self._fence = gpu.fences.receipted()

    def settle(self, wait: bool) -> bool:
        with device() as gpu:
            if self.milliseconds is None and gpu.fences.reached(self._fence, wait):
                start, stop = map(gpu.timer.nanoseconds, self._marks)
                self.milliseconds = (stop - start) / 1e6
        return self.milliseconds is not None


_unsettled: deque[_Span] = deque()


class Event:
    """One launch. Its outputs, `event["y"]`, can be given to the next launch without waiting."""

    def __init__(self, run: Callable[[], Result]) -> None:
        with device() as gpu:
            # An event that nobody asks about must not keep its GL objects.
            while _unsettled and _unsettled[0].settle(wait=False):
                _unsettled.popleft()
            start = gpu.timer.mark()
            try:
                self.result = run()
            finally:
                _unsettled.append(span := _Span(gpu, start))
        self._span = span

    @property
    def done(self) -> bool:
        """Whether the GPU has finished it. This does not wait."""
        return self._span.settle(wait=False)

    def wait(self) -> "Event":
        self._span.settle(wait=True)
        return self

    @property
    def gpu_ms(self) -> float:
        """The GPU's time from its start to its end, conversions included. This waits."""
        return self.wait()._span.milliseconds or 0.0

    @property
    def warnings(self) -> list[str]:
        return self.result.warnings

    def __getitem__(self, port: str) -> Buffer:
        output: Buffer = self.result[port]
        return output
