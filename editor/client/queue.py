"""`JobQueue`: the worker's jobs, of which it does one at a time.

Jobs wait in named slots, where a newer one takes the place of an older.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kernelwire.errors import KernelwireError

from ..engine import Worker

# Seconds after which a job is slow.
SLOW = 0.3


@dataclass(frozen=True)
class WorkerJob:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], None]
    failed: Callable[[KernelwireError], None] | None = None
    # What the status bar calls it when it is slow.
    label: str = "Running"


class JobQueue:
    def __init__(self, device: int | None) -> None:
        self.worker = Worker(device)
        self._waiting: dict[str, WorkerJob] = {}
        self._job: WorkerJob | None = None
        self._started = 0.0

    @property
    def slow_job(self) -> tuple[str, float] | None:
        """What has been running for a while, and for how many seconds."""
        seconds = time.monotonic() - self._started
        return (self._job.label, seconds) if self._job and seconds > SLOW else None

    @property
    def is_waiting(self) -> bool:
        """Whether the worker has a job, whose end will be news."""
        return self._job is not None

    @property
    def running(self) -> str | None:
        """The node that a slow job is at."""
        return self.worker.node if self.slow_job else None

    def ask(self, slot: str, job: WorkerJob) -> None:
        self._waiting[slot] = job

    def _start(self, job: WorkerJob) -> None:
        self._job, self._started = job, time.monotonic()
        self.worker.submit(job.function, *job.arguments)
