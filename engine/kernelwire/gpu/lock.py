"""Letting any thread use an OpenGL context, one at a time.

A context serves the thread that it is attached to, and only that thread can detach it. So a thread
attaches it on taking the lock, and detaches it on leaving. On an H200 the pair takes 8 to 19 µs, a
third of a small run, so the main thread keeps the context between its turns for as long as no
other thread has wanted it. The first that does asks for it by a signal, whose handler Python runs
on the main thread even while that sleeps, or waits for the very thread that asks. Windows has no
such signal, and there every turn detaches.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial

from ..errors import DeviceError
from .context import NativeContext

# Seconds between signals. One that comes just before the main thread goes to sleep wakes nothing.
REMINDER = 0.05


class ContextLock:
    """A re-entrant lock that also attaches the context, which it takes over attached.

    `barrier` is called before the context leaves a thread. NVIDIA's driver forgets which launches
    a later barrier would have to wait for.
    """

    def __init__(self, context: NativeContext, barrier: Callable[[], None]) -> None:
        self._context, self._lock, self._depth = context, threading.RLock(), 0
        self._barrier = barrier
        self._forked = False
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=partial(setattr, self, "_forked", True))
        self._attached: int | None = None
        self._asked, self._handed_over = False, threading.Event()
        # The thread that keeps the context between turns.
        self._keeper = threading.get_ident() if self._listen() else None
        context.detach()

    def _listen(self) -> bool:
        """Whether this thread can be asked for the context later."""
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            return False
        # By default this signal is ignored, and hardly any program has a use for it.
        if signal.getsignal(signal.SIGURG) != signal.SIG_DFL:
            return False
        signal.signal(signal.SIGURG, self._hand_over)
        return True

    def acquire(self) -> None:
        if self._forked:
            raise DeviceError(
                "the GPU was opened before this process was forked. Start processes with "
                'multiprocessing\'s "spawn" method.'
            )
        self._lock.acquire()
        try:
            if self._attached != threading.get_ident():
                self._attach()
        except BaseException:
            self._lock.release()
            raise
        self._depth += 1

    def release(self) -> None:
        self._depth -= 1
        try:
            if not self._depth and self._attached != self._keeper:
                self._detach()
        finally:
            self._lock.release()

    def _attach(self) -> None:
        if self._attached is not None:
            self._ask(self._attached)
        try:
            self._context.attach()
        except OSError as error:
            raise DeviceError(f"this thread cannot use the GPU: {error}.") from None
        self._attached = threading.get_ident()

    def _detach(self) -> None:
        self._barrier()
        self._context.detach()
        self._attached = None

    def _ask(self, keeper: int) -> None:
        assert sys.platform != "win32"
        self._asked = True
        while self._attached is not None:
            if signal.getsignal(signal.SIGURG) != self._hand_over:
                raise DeviceError(
                    "the main thread has the GPU, and cannot be asked for it since this program "
                    "has taken SIGURG. Set that handler before Kernelwire first runs."
                )
            signal.pthread_kill(keeper, signal.SIGURG)
            self._handed_over.wait(REMINDER)

    def _hand_over(self, *_: object) -> None:
        """The asker holds the lock, so the main thread is between its turns."""
        if self._asked and self._attached == self._keeper and self._keeper is not None:
            self._keeper = None
            self._detach()
            self._handed_over.set()
