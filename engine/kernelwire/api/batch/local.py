"""A pipeline in this machine's worker process, which goes on after a job has crashed it."""

from collections import deque
from collections.abc import Iterator, Sequence

from ..worker import Worker, WorkerDied
from . import pipeline
from .jobs import Job, Outcome

_running: list[Iterator[Outcome]] = []


def outcomes(work: pipeline.Work, jobs: Sequence[Job], device: int | None) -> Iterator[Outcome]:
    left, alone = deque(jobs), 0
    with Worker(device) as worker:
        while left:
            share = [left[0]] if alone else list(left)
            try:
                worker.call(_start, work, share)
                for _ in share:
                    yield worker.call(_next)
                    left.popleft()
            except WorkerDied as death:
                if death.exit_status != WorkerDied.exit_status:
                    raise
                if len(share) > 1:
                    # Any job that was being read, run or written may be to blame.
                    alone = 2 * pipeline.THREADS + 2
                    continue
                yield Outcome(left.popleft(), str(death))
            alone = max(alone - 1, 0)


def _start(work: pipeline.Work, jobs: Sequence[Job]) -> None:
    _running[:] = [pipeline.outcomes(work, jobs)]


def _next() -> Outcome:
    return next(_running[0])
