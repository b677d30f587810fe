"""The parent's side: making calls, and starting the worker again when it is lost."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeVar

from ...errors import DeviceLostError, KernelwireError, NodeError
from .process import Process

T = TypeVar("T")

# Seconds. Systems differ in the longest wait that they can be asked for.
LONGEST_WAIT = 3600
GRACE = 0.2

_early: list[Process] = []
# By the id of their parent, so that a forked child starts its own.
_shared: dict[int, tuple["Worker", threading.Lock]] = {}


class WorkerDied(NodeError):
    """The worker crashed or was stopped. `node` is the one that it was running."""


class Interrupted(KernelwireError):
    """Ctrl-C stopped the worker. `node` is the one that it was running."""

    exit_status = 130


class Worker:
    """Calls functions in the worker process, one at a time.

    A function is named "module:function", so that only the worker imports it, or is one that
    pickle can name. What it keeps in its module lasts as long as the process. After a WorkerDied
    or a DeviceLostError, the next call starts a new process, with a new context.
    """

    def __init__(self, device: int | None = None) -> None:
        self.busy = False
        self._device = device
        self._process: Process | None = None

    @property
    def node(self) -> str | None:
        """The node that the worker is at."""
        return self._process.channel.node if self._process and self.busy else None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def submit(self, function: str | Callable[..., Any], /, *arguments: Any, **named: Any) -> None:
        """Start a call. Its `result` must be taken before the next."""
        assert not self.busy
        with suppress(OSError):  # `result` reports a worker that has just died.
            if self._process is None or not self._process.is_alive:
                self.stop()
                self._process = _early.pop() if _early else Process()
                self.busy = True
                self._process.channel.send(self._device)
            self.busy = True
            self._process.channel.announce("")
            self._process.channel.send((function, arguments, named))

    def ready(self, timeout: float | None = 0) -> bool:
        """Whether `result` would return, or raise, at once."""
        if not (self._process and self.busy):
            return False
        end = time.monotonic() + (math.inf if timeout is None else timeout)
        with suppress(OSError):  # Windows refuses to poll the pipe of a dead process.
            while not self._process.channel.pipe.poll(min(end - time.monotonic(), LONGEST_WAIT)):
                if time.monotonic() >= end:
                    return False
        return True

    def result(self, timeout: float | None = None) -> Any:
        """What the call returned. It raises the call's error, WorkerDied or Interrupted."""
        assert self._process
        try:
            if not self.ready(timeout):
                raise self.stop(f"it was still running after {timeout:g} s, and was stopped.")
            failed, value = self._process.channel.receive()
        except (EOFError, OSError):
            raise self.stop(f"the GPU process died ({self._process.cause_of_death()}).") from None
        except KeyboardInterrupt:
            raise Interrupted("interrupted.", self.stop().node) from None
        if failed and isinstance(value, DeviceLostError):
            running = self.stop().node
            value.node = value.node or running
        self.busy = False
        if failed:
            raise value
        return value

    def call(self, function: str | Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        self.submit(function, *arguments, **named)
        return self.result()

    def stop(self, reason: str = "it was stopped.") -> WorkerDied:
        """End the process. The error that it gives names the node that was running."""
        error = WorkerDied(reason, self.node)
        process, grace = self._process, GRACE if self.busy else 0
        self._process, self.busy = None, False
        if process:
            process.end(grace)
        return error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def start_early() -> None:
    """Start the next worker's process now, to import the engine while this one does its own."""
    if not _early:
        _early.append(Process())


@contextmanager
def shared_worker() -> Iterator[Worker]:
    """The one worker that the tasks of this process share, for a turn. Any thread may ask."""
    worker, turn = _shared.setdefault(os.getpid(), (Worker(), threading.Lock()))
    with turn:
        try:
            yield worker
        except Interrupted:
            raise KeyboardInterrupt from None
        finally:
            if worker.busy:
                worker.stop()


def call_shared(function: Callable[..., T], /, *arguments: Any) -> T:
    with shared_worker() as worker:
        result: T = worker.call(function, *arguments)
        return result
