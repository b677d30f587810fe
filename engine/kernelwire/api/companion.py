"""A GPU process for tasks that Dask runs, one for each process that has such tasks.

OpenGL serves one thread, and Dask calls from any. `Worker` cannot stand in: multiprocessing gives
the daemons of a cluster no children, and would run a user's script again in its child.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from ..errors import KernelwireError, NodeError
from .worker import WorkerDied

T = TypeVar("T")

_lock = threading.Lock()
# By the id of their parent, so that a forked child starts its own.
_companions: dict[int, subprocess.Popen[bytes]] = {}


def call(function: Callable[..., T], /, *arguments: Any) -> T:
    """Call a function that pickle can name, from any thread. Calls take turns."""
    request = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
    with _lock:
        process = _companions.get(os.getpid())
        if process is None or process.poll() is not None:
            process = _start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(request)
            process.stdin.flush()
            answer: T | KernelwireError = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            _stop()
            raise WorkerDied(f"the GPU process died (status {process.returncode}).") from None
        except KeyboardInterrupt:
            _stop()
            raise
    if isinstance(answer, KernelwireError):
        raise answer
    return answer


def _start() -> subprocess.Popen[bytes]:
    _stop()
    command = [sys.executable, "-P", "-c", f"import {__name__} as module; module.serve()"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    _companions[os.getpid()] = process
    return process


@atexit.register
def _stop() -> None:
    if process := _companions.pop(os.getpid(), None):
        with suppress(OSError), process:
            process.kill()


def _outlive_no_parent(parent: int) -> None:
    """The work of a lost worker goes to another, and must not be finished here as well."""
    while os.getppid() == parent:
        time.sleep(0.1)
    # First by an exception, so that a write removes its draft. An endless kernel ignores that.
    signal.raise_signal(signal.SIGTERM)
    time.sleep(2)
    os._exit(1)


def serve() -> None:
    """The companion's side. It ends with the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=_outlive_no_parent, args=[os.getppid()], daemon=True).start()
    # What a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = function(*arguments)
            except KernelwireError as error:
                answer = error
            except Exception as error:
                answer = NodeError(f"Kernelwire failed with {error!r}.")
            pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
