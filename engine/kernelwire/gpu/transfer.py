"""Moving bytes between the host and ranges of GPU memory, and within the GPU."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from ..dtypes import Array
from ..glsl.templates import render
from ..ir.dispatch import ceil_div
from . import raw
from .fences import Fence, Fences
from .memory import ALIGNMENT, MemoryRange, mapped_buffer

CHUNK = 2**23
CHUNKS = 4
# Below this, a launch moves the bytes sooner than the copy engine does.
SMALL = 2**16
INBOX = 2**20


class Transfers:
    """OpenGL's own calls, which suit a software driver. Arrays are contiguous.

    Any transfer may change what is bound to the first two storage points.
    """

    # What the buffers of arenas must allow.
    flags = raw.DYNAMIC_STORAGE_BIT

    def __init__(self, context: moderngl.Context, gl: raw.GLFunctions, fences: Fences) -> None:
        self._context, self._gl, self._fences = context, gl, fences

    def _select(self, point: int, memory: MemoryRange) -> None:
        self._context.memory_barrier(raw.ALL_BARRIER_BITS)
        self._gl.BindBuffer(point, memory.arena.buffer.glo)

    def copy(self, source: MemoryRange, target: MemoryRange, size: int) -> None:
        self._gl.BindBuffer(raw.COPY_READ_BUFFER, source.arena.buffer.glo)
        self._select(raw.COPY_WRITE_BUFFER, target)
        points = raw.COPY_READ_BUFFER, raw.COPY_WRITE_BUFFER
        self._gl.CopyBufferSubData(*points, source.offset, target.offset, size)

    def clear(self, target: MemoryRange, size: int) -> None:
        self._select(raw.COPY_WRITE_BUFFER, target)
        zero = raw.RED_INTEGER, raw.UNSIGNED_INT, None
        self._gl.ClearBufferSubData(raw.COPY_WRITE_BUFFER, raw.R32UI, target.offset, size, *zero)

    def upload(self, target: MemoryRange, array: Array) -> None:
        self._select(raw.COPY_WRITE_BUFFER, target)
        self._gl.BufferSubData(
            raw.COPY_WRITE_BUFFER, target.offset, array.nbytes, array.ctypes.data
        )

    def download(self, source: MemoryRange, into: Array, offset: int = 0) -> None:
        self._fences.finish()
        self._select(raw.COPY_READ_BUFFER, source)
        first = source.offset + offset
        self._gl.GetBufferSubData(raw.COPY_READ_BUFFER, first, into.nbytes, into.ctypes.data)


class StagedTransfers(Transfers):
    """For a real GPU, whose driver may move an arena into host memory if the host touches it.

    Large transfers go in chunks through pinned memory that stays mapped, host threads copying some
    while the GPU moves others.
    """

    flags = 0

    def __init__(self, context: moderngl.Context, gl: raw.GLFunctions, fences: Fences) -> None:
        super().__init__(context, gl, fences)
        self._moving: list[Fence | None] = [None] * CHUNKS
        self._filled = 0

    @cached_property
    def _staging(self) -> tuple[MemoryRange, Array]:
        return mapped_buffer(self._context, self._gl, CHUNK * CHUNKS)

    @cached_property
    def _outbox(self) -> tuple[MemoryRange, Array]:
        return mapped_buffer(self._context, self._gl, SMALL)

    @cached_property
    def _inbox(self) -> tuple[MemoryRange, Array]:
        return mapped_buffer(self._context, self._gl, INBOX)

    @cached_property
    def _movers(self) -> list[Any]:
        texts = [render("dispatch/move.comp", copies=copies) for copies in (False, True)]
        return [self._context.compute_shader(text) for text in texts]

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(4, "kernelwire-copy")

    def _move(self, size: int, *ranges: MemoryRange) -> None:
        quads = ceil_div(size, 16)
        self._context.mglo.memory_barrier(raw.SHADER_STORAGE_BARRIER_BIT, False)
        for point, memory in enumerate(ranges):
            memory.arena.buffer.mglo.bind_to_storage_buffer(point, memory.offset, 16 * quads)
        self._movers[len(ranges) - 1].mglo.run(min(ceil_div(quads, 256), 65535), 1, 1)

    def copy(self, source: MemoryRange, target: MemoryRange, size: int) -> None:
        self._move(size, target, source)

    def clear(self, target: MemoryRange, size: int) -> None:
        self._move(size, target)

    def _host_copy(self, target: Array, source: Array) -> None:
        # One thread copies at a fraction of the bus's speed.
        if len(source) < CHUNK // 4:
            np.copyto(target, source)
        else:
            list(self._threads.map(np.copyto, np.array_split(target, 4), np.array_split(source, 4)))

    def _settle(self, slot: int) -> None:
        if fence := self._moving[slot]:
            self._fences.reached(fence)
            self._moving[slot] = None

    def _queue(self, slot: int, source: MemoryRange, target: MemoryRange, size: int) -> None:
        super().copy(source, target, size)
        self._moving[slot] = self._fences.plain()
        self._gl.Flush()

    def upload(self, target: MemoryRange, array: Array) -> None:
        data = array.reshape(-1).view(np.uint8)
        if len(data) <= SMALL:
            # Each goes to a fresh place, since the launch that moves the last may be yet to run.
            if self._filled + len(data) > INBOX:
                self._fences.finish()
                self._filled = 0
            (inbox, host), start = self._inbox, self._filled
            host[start : start + len(data)] = data
            self._filled += ceil_div(len(data), ALIGNMENT) * ALIGNMENT
            self._move(len(data), target, _after(inbox, start))
            return
        staging, host = self._staging
        for number, start in enumerate(range(0, len(data), CHUNK)):
            slot, part = number % CHUNKS, data[start : start + CHUNK]
            self._settle(slot)
            self._host_copy(host[slot * CHUNK :][: len(part)], part)
            self._queue(slot, _after(staging, slot * CHUNK), _after(target, start), len(part))

    def download(self, source: MemoryRange, into: Array, offset: int = 0) -> None:
        data = into.reshape(-1).view(np.uint8)
        if offset + len(data) <= SMALL:
            outbox, host = self._outbox
            self._move(offset + len(data), outbox, source)
            self._fences.finish()
            data[:] = host[offset : offset + len(data)]
            return
        staging, host = self._staging
        parts = [data[start : start + CHUNK] for start in range(0, len(data), CHUNK)]
        for number in range(len(parts) + CHUNKS):
            slot = number % CHUNKS
            self._settle(slot)
            if number >= CHUNKS:
                part = parts[number - CHUNKS]
                self._host_copy(part, host[slot * CHUNK :][: len(part)])
            if number < len(parts):
                start, size = offset + number * CHUNK, len(parts[number])
                self._queue(slot, _after(source, start), _after(staging, slot * CHUNK), size)
        self._fences.finish()


def _after(memory: MemoryRange, skipped: int) -> MemoryRange:
    return MemoryRange(memory.arena, memory.offset + skipped, memory.size - skipped)
