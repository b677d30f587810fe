import contextlib
import ctypes
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from kernelwire.api.worker import Worker, WorkerDied, call_shared, channel, shared_worker
from kernelwire.errors import DeviceLostError, NodeError
from tests import fragile


@pytest.fixture(scope="module")
def worker():
    with Worker() as worker:
        yield worker


def test_arrays_arrive_whole_and_outlast_the_next_call(worker):
    frame = np.arange(720 * 1280, dtype="u4").reshape(720, 1280)
    too_large = np.arange(channel.SHARED_BYTES // 8, dtype="u8")
    sent = [frame, frame.T, frame[::2, ::3], too_large, frame[:1, :1], frame[:0]]
    back = worker.call(list, sent)
    worker.call(np.negative, frame).fill(0)
    assert all(np.array_equal(*pair) for pair in zip(sent, back, strict=True))


def test_a_frame_does_not_go_through_the_pipe(worker):
    worker.submit(np.ones, (720, 1280, 4), "u1")
    pipe = worker._process.channel.pipe
    assert len(pipe.recv_bytes()) + len(pipe.recv_bytes()) < 1000
    worker.busy = False


def test_only_a_crash_a_reset_or_a_timeout_costs_the_process(worker):
    first = worker.call(os.getpid)
    with pytest.raises(NodeError, match="failed with ValueError"):
        worker.call(int, "x")
    worker.submit(os.getpid)
    assert worker.result(math.inf) == first
    for call, timeout, error, message in [
        ((os._exit, 3), None, WorkerDied, r"died \(exit status 3\)"),
        ((fragile.reset,), None, DeviceLostError, "was reset"),
        ((time.sleep, 600), 0.01, WorkerDied, "still running after 0.01 s"),
    ]:
        pid = worker.call(os.getpid)
        worker.submit(*call)
        with pytest.raises(error, match=message):
            worker.result(timeout)
        assert worker.call(os.getpid) != pid


def test_the_shared_worker_outlives_the_thread_that_started_it():
    with shared_worker() as worker:
        worker.stop()
    with ThreadPoolExecutor(3) as pool:
        pids = set(pool.map(call_shared, [os.getpid] * 9))
    time.sleep(0.1)
    assert pids == {call_shared(os.getpid)}


def hang():
    """As an endless kernel does: in C, holding the interpreter's lock."""
    print(os.getpid(), flush=True)
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(600_000)
    ctypes.PyDLL(None).sleep(600)


def test_a_busy_worker_ends_with_its_killed_parent():
    program = (
        f"import os, sys; sys.path[:] = {sys.path!r}; print(os.getpid(), flush=True)\n"
        f"from kernelwire.api.worker import Worker; Worker().call('{__name__}:hang')"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as started:
        parent, child = (psutil.Process(int(started.stdout.readline())) for _ in range(2))
        parent.kill()
    deadline = time.monotonic() + 60
    with contextlib.suppress(psutil.NoSuchProcess):
        while child.is_running() and child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
