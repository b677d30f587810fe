"""Jobs on one session, with threads that read the next files and write the last ones meanwhile."""

import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from ... import files
from ...errors import DeviceError, DeviceLostError, KernelwireError
from ...files import tables
from ...graph import Document, overridden
from ...intake import Request, load
from ...kernel.trace import Stamp, stamp
from ...overwrites import Overwrites
from ...result import Result
from ...runtime.cues import Steps
from ...runtime.session import Session
from ...runtime.writing import STEP
from ..sessions import session_for
from .jobs import COLLECTED, Job, JobResult

# Decoding and encoding take far longer than the GPU does. Each thread holds one job's arrays.
THREADS = min(max(os.cpu_count() or 1, 2), 8)


@dataclass(frozen=True)
class Work:
    """What all jobs share. The inputs in `shared` have the same file in each.

    `requests` say how each input is read, by the repr of a job's parameters.
    """

    key: str
    document: Document
    shared: frozenset[str]
    steps: Steps
    requests: dict[str, dict[str, Request]]


@dataclass(frozen=True)
class _Read:
    inputs: dict[str, files.Loaded | Path]
    stamps: dict[str, Stamp]
    seconds: float


def outcomes(work: Work, jobs: Sequence[Job]) -> Iterator[JobResult]:
    """Run the jobs, and give each one's outcome, in order.

    A DeviceLostError is raised in the place of the outcome of the job that met it.
    """
    session = session_for(work.key, work.document)
    pool = ThreadPoolExecutor(THREADS, "kernelwire-files")
    try:
        reading = deque(pool.submit(_read, work, job) for job in jobs[:THREADS])
        writing: deque[Future[JobResult]] = deque()
        for number, job in enumerate(jobs):
            if number + THREADS < len(jobs):
                reading.append(pool.submit(_read, work, jobs[number + THREADS]))
            try:
                outcome, result = _run(session, work, job, reading.popleft())
            except DeviceLostError:
                yield from (written.result() for written in writing)
                raise
            writing.append(pool.submit(_write, work, outcome, result))
            while writing and (writing[0].done() or len(writing) > THREADS):
                yield writing.popleft().result()
        while writing:
            yield writing.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _read(work: Work, job: Job) -> _Read:
    start, requests = time.perf_counter(), work.requests[repr(job.params)]
    # Before reading, so that a file which changes meanwhile counts as changed.
    stamps = {str(path): stamp(path) for path in job.inputs.values()}
    videos = work.document.of_type("video")
    inputs: dict[str, files.Loaded | Path] = {
        # Given its name, the session keeps a file on the GPU for the next job, or streams a video.
        name: path if name in work.shared or name in videos else load(path, requests[name])
        for name, path in job.inputs.items()
    }
    return _Read(inputs, stamps, time.perf_counter() - start)


def _direct(work: Work, job: Job) -> dict[str, Path]:
    """The outputs that the session writes: frames, pass by pass, and those with a rate or scale."""
    return {
        name: path
        for name, path in job.outputs.items()
        if not name.endswith(COLLECTED)
        and (
            STEP in str(path)
            or files.is_animation(path)
            or path.suffix.lower() == ".wav"
            or any(
                param in work.document.nodes[name].params or f"{name}.{param}" in job.params
                for param in ("spacing", "channel_axis")
            )
        )
    }


def _run(
    session: Session, work: Work, job: Job, reading: Future[_Read]
) -> tuple[JobResult, Result | None]:
    direct = _direct(work, job)
    try:
        read, start = reading.result(), time.perf_counter()
        result = session.run(read.inputs, job.params, steps=work.steps, outputs=direct)
    except DeviceError:
        raise
    except KernelwireError as error:
        return JobResult(job, str(error)), None
    values = {name: str(array) for name, array in result.items() if not array.shape}
    stamps = {str(path): stamp(path) for path in [*result.files, *result.written]} | read.stamps
    seconds = read.seconds + time.perf_counter() - start
    warnings = tuple(result.warnings)
    return JobResult(job, seconds=seconds, values=values, warnings=warnings, stamps=stamps), result


def _write(work: Work, outcome: JobResult, result: Result | None) -> JobResult:
    if result is None:
        return outcome
    start, warnings, stamps = time.perf_counter(), list(outcome.warnings), dict(outcome.stamps)
    nodes, direct = overridden(work.document, outcome.job.params).nodes, _direct(work, outcome.job)
    for key, path in outcome.job.outputs.items():
        if key in direct:
            continue
        name = key.removesuffix(COLLECTED)
        channels, dtype = result.forms[name].channels, nodes[name].params.get("dtype")
        try:
            if key != name:
                tables.check_rows(result[name])
            # A pack's node may read a file that no parameter names.
            Overwrites(result.files).check(path)
            files.write(path, result[name], channels=channels, dtype=dtype, warn=warnings.append)
        except KernelwireError as error:
            return JobResult(outcome.job, f"{name}: {error}")
        stamps[str(path)] = stamp(path)
    seconds = outcome.seconds + time.perf_counter() - start
    return replace(outcome, seconds=seconds, warnings=tuple(warnings), stamps=stamps)
