"""The process's one device. A second context would break the first, and GL serves one thread."""

import os
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from ..dtypes import Array
from ..errors import DeviceError, NodeError
from . import raw
from .context import open_context, query_limits
from .memory import Block, Pool, Range, immutable_buffer
from .programs import Programs
from .timer import Timer
from .transfer import StagedTransfers, Transfers


class Device:
    # A worker sets this, to know which node was running if the process dies.
    announce: Callable[[str], None] | None = None

    def __init__(self, index: int | None) -> None:
        self.index = index
        self.context: Any = open_context(index)
        self.gl = raw.Functions(self.context)
        self.limits = query_limits(self.context, self.gl)
        hardware = not self.limits.software
        staged = hardware and "GL_ARB_buffer_storage" in self.limits.extensions
        self._direct = Transfers(self.context, self.gl)
        self.transfers = StagedTransfers(self.context, self.gl) if staged else self._direct
        create = partial(immutable_buffer, self.context, self.gl)
        arena = partial(create, flags=self.transfers.flags)
        self.pool = Pool(arena, self.download, 2**26, growth=8 if hardware else 1)
        # Apart, so that writing a plan's uniforms never waits for work on a large arena.
        self.uniforms = Pool(partial(create, flags=self._direct.flags), self.download, 2**20)
        self.programs = Programs(self.context)
        self.timer = Timer(self.gl)
        self._queued = 0
        self._owner = os.getpid(), threading.get_ident()

    def claim(self) -> None:
        """Refuse use from where OpenGL would silently do nothing."""
        if self._owner[0] != os.getpid():
            raise DeviceError(
                "the GPU was opened before this process was forked. Start processes with "
                'multiprocessing\'s "spawn" method.'
            )
        if self._owner[1] != threading.get_ident():
            raise DeviceError(
                "the GPU belongs to the thread that first used it. Run graphs on that thread, "
                "or in another process."
            )

    def upload(self, array: Array, nbytes: int, pool: Pool | None = None) -> Block:
        """A block of at least `nbytes` that starts with a contiguous array."""
        block = (pool or self.pool).take(nbytes)
        if array.size:
            (self._direct if pool is self.uniforms else self.transfers).upload(block.range, array)
        return block

    def download(self, source: Range, into: Array, offset: int = 0) -> None:
        self.claim()
        self.transfers.download(source, into, offset)
        self._queued = 0

    def check(self, node: str | None = None) -> None:
        """Raise what OpenGL has only noted."""
        if code := self.gl.GetError():
            what = "ran out of memory" if code == raw.OUT_OF_MEMORY else f"gave error {code:#06x}"
            raise NodeError(f"OpenGL {what}.", node)

    def hand_over(self) -> None:
        """After a run is queued, see that the GPU does not idle while the driver sits on it.

        On an H100 a flush costs the GPU 6 µs, so the longer the queue, the rarer they get.
        """
        self._queued += 1
        if self._queued.bit_count() == 1:
            self.gl.Flush()

    def finish(self) -> None:
        self.gl.Finish()
        self._queued = 0


_open: list[Device] = []


def device(index: int | None = None) -> Device:
    """The device, opened on first use: the one with `index`, else that of KERNELWIRE_DEVICE."""
    if not _open:
        chosen = os.environ.get("KERNELWIRE_DEVICE", "")
        _open.append(Device(int(chosen) if index is None and chosen.isdigit() else index))
    if index is not None and index != (_open[0].index or 0):
        raise DeviceError(f"this process uses device {_open[0].index or 0}, and can use only one.")
    _open[0].claim()
    return _open[0]
