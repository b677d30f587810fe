"""The process's one device. All use of it lies inside `with device() as gpu:`, on any thread."""

import os
import threading
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from ..dtypes import Array
from ..errors import DeviceError, NodeError
from ..exchange import cuda, dlpack
from . import raw
from .context import open_context
from .fences import Fences
from .limits import LARGEST_BUFFER, dedicated_memory, query_limits
from .lock import ContextLock
from .memory import Allocation, MemoryRange, Pool, immutable_buffer
from .packing import Packer
from .programs import Programs
from .textures import Textures
from .timer import Timer
from .transfer import StagedTransfers, Transfers

if TYPE_CHECKING:
    from .cuda_link import CudaLink

# The share of a card's own memory that one arena may take beyond what is needed.
ROOMY_SHARE = 1 / 32


class Device:
    def __init__(self, index: int | None) -> None:
        opened = open_context(index)
        self.index = opened.index
        self.context: Any = opened.context
        self.gl = raw.GLFunctions(self.context)
        self.limits = query_limits(self.context, self.gl)
        self.fences = Fences(self.context, self.gl, self.limits)
        staged = not self.limits.software and "GL_ARB_buffer_storage" in self.limits.extensions
        parts = self.context, self.gl, self.fences
        self._direct = Transfers(*parts)
        self.transfers = StagedTransfers(*parts) if staged else self._direct
        create = partial(immutable_buffer, self.context, self.gl)
        roomy = min(int(dedicated_memory(self.limits, self.gl) * ROOMY_SHARE), LARGEST_BUFFER)
        self.packer = Packer(self)
        download = self.packer.download
        self.pool = Pool(partial(create, flags=self.transfers.flags), download, 2**26, roomy)
        # Apart, so that writing a plan's uniforms never waits for work on a large arena.
        self.uniforms = Pool(partial(create, flags=self._direct.flags), download, 2**20)
        self.programs = Programs(self.context)
        self.textures = Textures(self.context, self.gl)
        self.timer = Timer(self.gl, self.fences)
        self._queued = 0
        self._lock = ContextLock(opened.native, self.context.memory_barrier)

    @property
    def cuda(self) -> "CudaLink | None":
        """The way to and from CUDA's arrays, if this is an NVIDIA card that CUDA can use."""
        with self:
            return self._cuda

    @cached_property
    def _cuda(self) -> "CudaLink | None":
        from .cuda_link import CudaLink

        is_nvidia = self.context.info["GL_VENDOR"].startswith("NVIDIA")
        return CudaLink(self) if is_nvidia and cuda.is_usable() else None

    def __enter__(self) -> Self:
        if self.fences.lost:
            raise self.fences.lose(self.fences.lost)
        self._lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def upload(self, array: Array, nbytes: int, pool: Pool | None = None) -> Allocation:
        """A block of at least `nbytes` that starts with a contiguous array."""
        with self:
            block = (pool or self.pool).take(nbytes)
            if array.size:
                transfers = self._direct if pool is self.uniforms else self.transfers
                transfers.upload(block.range, array)
        return block

    def overwrite(self, target: MemoryRange, offset: int, array: Array) -> None:
        """Change some bytes of a block of uniforms. Launches that are queued keep the old ones."""
        self.gl.BindBuffer(raw.COPY_WRITE_BUFFER, target.arena.buffer.glo)
        first = target.offset + offset
        self.gl.BufferSubData(raw.COPY_WRITE_BUFFER, first, array.nbytes, array.tobytes())

    def download(self, source: MemoryRange, into: Array) -> None:
        self.transfers.download(source, into)
        self._queued = 0

    def check(self, node: str | None = None) -> None:
        """Raise what OpenGL has only noted."""
        if code := self.gl.GetError():
            if code == raw.CONTEXT_LOST:
                raise self.fences.lose_to_reset(node)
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
        with self:
            self.fences.catch_up()
            self._queued = 0


_open: list[Device] = []
_opening = threading.Lock()


def device(index: int | None = None) -> Device:
    """The device, opened on first use: the one with `index`, else that of KERNELWIRE_DEVICE, else
    the best.
    """
    if not _open:
        with _opening:
            if not _open:
                chosen = os.environ.get("KERNELWIRE_DEVICE", "")
                _open.append(Device(int(chosen) if index is None and chosen.isdigit() else index))
                dlpack.CARD_FINDERS.append(lambda: _open[0].cuda)
    if index is not None and index != _open[0].index:
        raise DeviceError(f"this process uses device {_open[0].index}, and can use only one.")
    return _open[0]
