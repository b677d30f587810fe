"""A node pack that plays a driver's failures: a crash, a reset, and a launch that takes long."""

import os
import shutil
import time

from kernelwire.gpu.device import device
from kernelwire.kernel import Buffer, node

CRASHES, RESETS = 5, 6


def install(folder, monkeypatch):
    """Have the processes that a test starts find the pack."""
    (about := folder / "fragile-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: fragile\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[kernelwire.nodes]\nfragile=fragile\n")
    shutil.copy(__file__, folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.syspath_prepend(folder)


def reset():
    """As after a real reset, nothing works in this process any more."""
    raise device().fences.lose("the GPU was reset")


def crash(x: Buffer) -> Buffer:
    """Ends the process, or loses its device."""
    if x.size == CRASHES:
        os._exit(9)
    if x.size == RESETS:
        reset()
    return x


def wait(x: Buffer, seconds: float = 0) -> Buffer:
    """Keeps the worker for as long on any device, as no kernel can."""
    time.sleep(seconds)
    return x


# Only as a pack, so that the tests' own process has no such type.
if __name__ == "fragile":
    node()(crash)
    node()(wait)
