"""The worker: a process that owns the GPU, so that a crash or an endless kernel costs only it.

This module stays light, since the command line imports it and nothing else of the engine.
"""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, Self

from ..errors import KernelwireError, NodeError

NAME_BYTES = 512

_early: list[tuple[Any, Any, Any]] = []


class WorkerDied(NodeError):
    """The worker crashed or was stopped. `node` is the one that it was running."""


class Worker:
    """Calls functions in the worker process, one at a time. It starts again after it has died.

    A function is named "module:function", so that only the worker imports it, or is one that
    pickle can name. What it keeps in its module lasts as long as the process.
    """

    def __init__(self, device: int | None = None) -> None:
        self.busy = False
        self._device = device
        self._running: Any = ctypes.c_buffer(1)
        self._process: Any = None
        self._connection: Any = None

    @property
    def node(self) -> str | None:
        """The node that the worker is at."""
        return bytes(self._running.value).decode(errors="ignore") or None

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def submit(self, function: str | Callable[..., Any], /, *arguments: Any, **named: Any) -> None:
        """Start a call. Its `result` must be taken before the next."""
        assert not self.busy
        if self._process is None or not self._process.is_alive():
            self._start()
        self._running.value = b""
        self.busy = True
        with suppress(OSError):  # `result` reports a worker that has just died.
            self._connection.send((function, arguments, named))

    def ready(self, timeout: float | None = 0) -> bool:
        """Whether `result` would return, or raise, at once."""
        return self.busy and bool(self._connection.poll(timeout))

    def result(self, timeout: float | None = None) -> Any:
        """What the call returned. It raises the call's error, or WorkerDied."""
        try:
            if not self.ready(timeout):
                raise self.stop(f"it was still running after {timeout:g} s, and was stopped.")
            failed, value = self._connection.recv()
        except (EOFError, OSError):
            self._process.join(5)
            code = self._process.exitcode or 0
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            raise self.stop(f"the GPU process died ({cause}).") from None
        except KeyboardInterrupt:
            error = self.stop("interrupted.")
            error.exit_status = 130
            raise error from None
        self.busy = False
        if failed:
            raise value
        return value

    def call(self, function: str | Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
        self.submit(function, *arguments, **named)
        return self.result()

    def stop(self, reason: str = "it was stopped.") -> WorkerDied:
        """End the process. The error that it gives names the node that was running."""
        error = WorkerDied(reason, self.node if self.busy else None)
        if self._process:
            # Termination lets a write clean up after itself, unless the worker is in the driver.
            self._process.terminate()
            self._process.join(0.2 if self.busy else 0)
            self._process.kill()
            self._process.join()
            self._connection.close()
        self._process, self.busy = None, False
        return error

    def _start(self) -> None:
        self.stop()
        self._process, self._connection, self._running = _early.pop() if _early else _spawn()
        with suppress(OSError):
            self._connection.send(self._device)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


def start_early() -> None:
    """Start the next worker's process now, to import the engine while this one does its own."""
    _early.append(_spawn())


def _spawn() -> tuple[Any, Any, Any]:
    context = multiprocessing.get_context("spawn")
    running, (ours, theirs) = context.RawArray(ctypes.c_char, NAME_BYTES), context.Pipe()
    process = context.Process(target=_serve, args=(theirs, running, os.getpid()), daemon=True)
    process.start()
    theirs.close()
    return process, ours, running


def _serve(connection: Any, running: Any, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # A kernel that never ends would not notice that the parent has gone.
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
        if os.getppid() != parent:
            return
    # Imports make no garbage, and looking for it takes a fifth of their time.
    gc.disable()
    from ..gpu.device import Device
    from ..kernel.node import node_type

    node_type("math")
    gc.freeze()
    gc.enable()

    def announce(node: str) -> None:
        running.value = node.encode(errors="replace")[: NAME_BYTES - 1]

    Device.announce = announce
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with suppress(EOFError, BrokenPipeError):
        if (device := connection.recv()) is not None:
            os.environ["KERNELWIRE_DEVICE"] = str(device)
        while True:
            function, arguments, named = connection.recv()
            connection.send(_answer(function, arguments, named, running))


def _answer(function: Any, arguments: Any, named: Any, running: Any) -> tuple[bool, Any]:
    try:
        if isinstance(function, str):
            module, _, name = function.partition(":")
            function = getattr(import_module(module), name)
        return False, function(*arguments, **named)
    except KernelwireError as error:
        return True, error
    except Exception as error:
        if os.environ.get("KERNELWIRE_DEBUG"):
            sys.excepthook(*sys.exc_info())
        node = running.value.decode(errors="ignore") or None
        if isinstance(error, MemoryError):
            return True, NodeError("there is not enough memory.", node)
        return True, NodeError(
            f"Kernelwire failed with {error!r}. Set KERNELWIRE_DEBUG=1 to see where.", node
        )
