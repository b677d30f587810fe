"""The real editor in a process of its own, and questions to it. This much works on any system.

Nothing here sleeps for a fixed time: it counts the editor's frames and waits for states, so a slow
machine only makes it slower.
"""

import os
import subprocess
import sys
import time
from multiprocessing.connection import Listener
from pathlib import Path

from tests.platforms import profile_in

# Seconds to wait for any one thing.
PATIENCE = float(os.environ.get("KERNELWIRE_TEST_PATIENCE", 90))


class Remote:
    """`folder` is its working folder and its home, where it keeps settings and recovery files."""

    def __init__(self, folder, *arguments, environment=None):
        self.folder = Path(folder)
        self._environment = os.environ | profile_in(self.folder / ".home") | (environment or {})
        self._log = self.folder / f".errors-{time.monotonic_ns()}.txt"
        driver = Path(__file__).with_name("driver.py")
        with self._log.open("w") as log, Listener() as listener:
            self.process = subprocess.Popen(
                [sys.executable, driver, listener.address, *map(str, arguments)],
                cwd=folder,
                env=self._environment,
                stderr=log,
            )
            self._connection = listener.accept()
        self.ask("frames")

    @property
    def errors(self):
        return self._log.read_text("utf-8", "replace")

    def close(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def ask(self, expression):
        """The value of an expression, after the editor's next frame."""
        worked, value = self._try(expression)
        assert worked, f"{expression}\n{value}"
        return value

    def _try(self, expression):
        try:
            self._connection.send(expression)
            assert self._connection.poll(PATIENCE), f"the window hangs\n{self.errors}"
            return self._connection.recv()
        except (EOFError, OSError):
            raise AssertionError(f"the editor has ended\n{self.errors}") from None

    def until(self, expression):
        """Wait for an expression to be true, and give its value."""
        end = time.monotonic() + PATIENCE
        while not all(outcome := self._try(expression)):
            assert time.monotonic() < end, f"still not {expression}: {outcome[1]}\n{self.errors}"
            time.sleep(0.03)
        return outcome[1]

    def frames(self, count=2):
        for _ in range(count):
            self.ask("0")

    def settle(self):
        """Wait until everything has run and is drawn."""
        while True:
            self.until("not (client.busy or app.canvas.animating or dock.code.pending)")
            self.frames()
            if not self.ask("client.busy"):
                return
