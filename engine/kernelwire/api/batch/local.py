"""A pipeline in a worker process, which goes on after a job has crashed it or reset the GPU."""

from collections import deque
from collections.abc import Iterator, Sequence

from ...errors import DeviceLostError, NodeError
from ..worker import Worker
from . import pipeline
from .jobs import Job, JobResult

# In the worker: the pipeline, between one call and the next.
_running: list[Iterator[JobResult]] = []


def outcomes(work: pipeline.Work, jobs: Sequence[Job], worker: Worker) -> Iterator[JobResult]:
    # After a crash, so many jobs are run `alone`, to find the one that is to blame.
    left, alone = deque(jobs), 0
    while left:
        share = [left[0]] if alone else list(left)
        try:
            worker.call(_start, work, share)
            for _ in share:
                yield worker.call(_next)
                left.popleft()
        except (DeviceLostError, NodeError) as error:
            if len(share) > 1 and not isinstance(error, DeviceLostError):
                # Any job that was being read, run or written may be to blame for a crash.
                alone = 2 * pipeline.THREADS + 2
                continue
            yield JobResult(left.popleft(), str(error))
        alone = max(alone - 1, 0)


def _start(work: pipeline.Work, jobs: Sequence[Job]) -> None:
    _running[:] = [pipeline.outcomes(work, jobs)]


def _next() -> JobResult:
    return next(_running[0])
