"""Starting a worker that cannot outlive its parent: all that differs between systems.

A worker in an endless kernel runs no Python, not even on another thread, so it is the system that
must end it. Windows does so through a job object. Linux sends a signal when the *thread* that
started it ends, so each worker has a thread of its own, which only waits for it. Other systems have
neither, and there the worker watches for itself.
"""

import ctypes
import mmap
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import connection
from queue import SimpleQueue
from typing import IO, Any

from ...errors import DeviceError
from .channel import SHARED_BYTES, Channel

# The worker finds its modules, and so its node packs, where the parent does.
_MAIN = f"import sys; sys.path[:] = sys.argv[4:]; from {__package__}.server import serve; serve()"


class Process:
    def __init__(self) -> None:
        ours, theirs = connection.Pipe()
        try:
            with theirs, _inheritance(theirs.fileno()) as (memory, name, options):
                command = [sys.executable, "-X", f"utf8={sys.flags.utf8_mode}", "-c", _MAIN]
                command += map(str, [theirs.fileno(), name, os.getpid(), *sys.path])
                started: SimpleQueue[subprocess.Popen[bytes] | OSError] = SimpleQueue()
                self._keeper = threading.Thread(
                    target=_keep, args=(command, options, started), daemon=True
                )
                self._keeper.start()
                if isinstance(child := started.get(), OSError):
                    raise child
        except OSError as error:
            raise DeviceError(f"cannot start the GPU process: {error.strerror}.") from None
        self._child, self.pid, self.channel = child, child.pid, Channel(ours, memory)

    @property
    def is_alive(self) -> bool:
        return self._keeper.is_alive()

    def cause_of_death(self) -> str:
        self._keeper.join(5)
        code = self._child.returncode or 0
        if code < 0:
            return signal.strsignal(-code) or f"signal {-code}"
        # Windows' codes for a crash are known in hexadecimal.
        return f"exit status {code:#x}" if code > 255 else f"exit status {code}"

    def end(self, grace: float) -> None:
        """For `grace` seconds a write may clean up after itself, unless the driver is busy."""
        self._child.terminate()
        self._keeper.join(grace)
        self._child.kill()
        self._keeper.join()
        self.channel.close()


if sys.platform == "win32":
    import secrets
    from ctypes import wintypes

    class _JobLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are used."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("rest", ctypes.c_size_t * (15 if sys.maxsize > 2**32 else 23)),
        )

    @contextmanager
    def _inheritance(pipe: int) -> Iterator[tuple[mmap.mmap, str, dict[str, Any]]]:
        """Shared memory, the worker's name for it, and the options that hand the pipe down."""
        name = f"kernelwire-{secrets.token_hex(16)}"
        os.set_handle_inheritable(pipe, True)
        options = {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [pipe]}),
            # Ctrl-C is the parent's to handle.
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
        }
        yield mmap.mmap(-1, SHARED_BYTES, name), name, options

    @contextmanager
    def _started(command: list[str], options: dict[str, Any]) -> Iterator[subprocess.Popen[bytes]]:
        system, limits = ctypes.WinDLL("kernel32"), _JobLimits(flags=0x2000)  # KILL_ON_JOB_CLOSE
        system.CreateJobObjectW.restype = wintypes.HANDLE
        job = wintypes.HANDLE(system.CreateJobObjectW(None, None))
        try:
            system.SetInformationJobObject(job, 9, ctypes.byref(limits), ctypes.sizeof(limits))
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)
            system.AssignProcessToJobObject(job, wintypes.HANDLE(child._handle))  # type: ignore[attr-defined]
            yield child
        finally:
            system.CloseHandle(job)

    def attach() -> Channel:
        """The worker's end of the channel."""
        pipe, name = sys.argv[1:3]
        return Channel(connection.PipeConnection(int(pipe)), mmap.mmap(-1, SHARED_BYTES, name))

else:
    import resource

    def _nameless_file() -> IO[bytes]:
        # macOS lacks it, and so does Python from conda.
        if hasattr(os, "memfd_create"):
            return os.fdopen(os.memfd_create("kernelwire"), "r+b")
        return tempfile.TemporaryFile()

    @contextmanager
    def _inheritance(pipe: int) -> Iterator[tuple[mmap.mmap, str, dict[str, Any]]]:
        """Shared memory, the worker's name for it, and the options that hand both down."""
        with _nameless_file() as file:
            # `ulimit -f` holds for this file too. What does not fit goes through the pipe.
            limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
            file.truncate(limit if 0 < limit < SHARED_BYTES else SHARED_BYTES)
            memory = mmap.mmap(file.fileno(), 0)
            yield memory, str(file.fileno()), {"pass_fds": [pipe, file.fileno()]}

    @contextmanager
    def _started(command: list[str], options: dict[str, Any]) -> Iterator[subprocess.Popen[bytes]]:
        # Ctrl-C is the parent's to handle, and the worker inherits this thread's mask.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield subprocess.Popen(command, stdin=subprocess.DEVNULL, **options)

    def attach() -> Channel:
        """The worker's end of the channel. From now on the worker ends with its parent."""
        pipe, memory, parent = map(int, sys.argv[1:4])
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
        else:
            threading.Thread(target=_watch, args=[parent], daemon=True).start()
        if os.getppid() != parent:
            sys.exit(1)
        return Channel(connection.Connection(pipe), mmap.mmap(memory, 0))

    def _watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)


def _keep(command: list[str], options: dict[str, Any], started: SimpleQueue[Any]) -> None:
    try:
        with _started(command, options) as child:
            started.put(child)
            child.wait()
    except OSError as error:
        started.put(error)
