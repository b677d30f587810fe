"""Pipelines on the workers of a dask.distributed cluster, which all see the same files."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import Any

from ...errors import GraphError, KernelwireError
from ..worker import shared_worker
from . import local, pipeline
from .jobs import Job, JobResult

CONNECT_SECONDS = 10
# Jobs overlap within a share. Several shares a worker even out the load, and a lost one is small.
LARGEST_SHARE = 16
SHARES_A_WORKER = 4


def outcomes(work: pipeline.Work, jobs: Sequence[Job], address: str) -> Iterator[JobResult]:
    try:
        import distributed
    except ImportError:
        raise GraphError("--scheduler needs Dask: pip install 'kernelwire[dask]'.") from None
    try:
        # A client that is given a malformed address takes half a minute to give up.
        distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, NotImplementedError) as error:
        raise GraphError(f"no Dask scheduler answers at {address}: {error}.") from None
    with client:
        workers = max(len(client.nthreads()), 1)
        size = min(max(len(jobs) // (workers * SHARES_A_WORKER), 1), LARGEST_SHARE)
        shares = [jobs[start : start + size] for start in range(0, len(jobs), size)]
        # The scheduler gives the shares of a worker that it loses to the others.
        futures = {client.submit(_run, work, share, pure=False): share for share in shares}
        for future in distributed.as_completed(list(futures), loop=client.loop):
            yield from _collected(future, futures.pop(future))


def _collected(future: Any, share: Sequence[Job]) -> list[JobResult]:
    try:
        return list(future.result())
    except KernelwireError:
        raise
    except (Exception, asyncio.CancelledError) as error:
        return [JobResult(job, f"the cluster could not run it: {error}") for job in share]


def _run(work: pipeline.Work, jobs: Sequence[Job]) -> list[JobResult]:
    with shared_worker() as worker:
        return list(local.outcomes(work, jobs, worker))
