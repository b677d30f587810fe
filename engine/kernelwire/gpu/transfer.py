"""Moving bytes between the host and ranges of GPU memory, and within the GPU."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import moderngl
import numpy as np

from ..dtypes import Array
from . import raw
from .memory import Range, immutable_buffer

CHUNK = 2**23
CHUNKS = 4
# Below this the driver's own upload is as quick as staging.
SMALL = 2**16


class Transfers:
    """With `staged`, large transfers go in chunks through pinned memory that stays mapped.

    Host threads copy some chunks while the GPU moves others. Reading an arena directly would also
    lead NVIDIA's driver to move all of it into host memory.
    """

    def __init__(self, context: moderngl.Context, gl: raw.Functions, staged: bool) -> None:
        self._context, self._gl, self._staged = context, gl, staged
        self._fences: list[int | None] = [None] * CHUNKS

    @cached_property
    def _staging(self) -> tuple[Any, Array]:
        access = (
            raw.MAP_READ_BIT | raw.MAP_WRITE_BIT | raw.MAP_PERSISTENT_BIT | raw.MAP_COHERENT_BIT
        )
        size = CHUNK * CHUNKS
        buffer = immutable_buffer(self._context, self._gl, size, access | raw.CLIENT_STORAGE_BIT)
        address = self._gl.MapBufferRange(raw.COPY_WRITE_BUFFER, 0, size, access)
        return buffer, np.ctypeslib.as_array((ctypes.c_ubyte * size).from_address(address))

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(4, "kernelwire-copy")

    def _host_copy(self, target: Array, source: Array) -> None:
        # One thread copies at a fraction of the bus's speed.
        if len(source) < CHUNK // 4:
            np.copyto(target, source)
        else:
            list(self._threads.map(np.copyto, np.array_split(target, 4), np.array_split(source, 4)))

    def _settle(self, slot: int) -> None:
        if fence := self._fences[slot]:
            self._gl.reached(fence)
            self._fences[slot] = None

    def _copy(self, source: Any, start: int, target: Any, offset: int, size: int) -> None:
        self._gl.BindBuffer(raw.COPY_READ_BUFFER, source.glo)
        self._gl.BindBuffer(raw.COPY_WRITE_BUFFER, target.glo)
        self._gl.CopyBufferSubData(raw.COPY_READ_BUFFER, raw.COPY_WRITE_BUFFER, start, offset, size)

    def copy(self, source: Range, target: Range, size: int) -> None:
        self._context.memory_barrier(raw.ALL_BARRIER_BITS)
        self._copy(source.arena.buffer, source.offset, target.arena.buffer, target.offset, size)

    def clear(self, target: Range, size: int) -> None:
        self._context.memory_barrier(raw.ALL_BARRIER_BITS)
        self._gl.BindBuffer(raw.COPY_WRITE_BUFFER, target.arena.buffer.glo)
        self._gl.ClearBufferSubData(
            raw.COPY_WRITE_BUFFER, raw.R32UI, target.offset, size, raw.RED_INTEGER,
            raw.UNSIGNED_INT, None,
        )  # fmt: skip

    def upload(self, target: Range, array: Array) -> None:
        """`array` is contiguous."""
        data = array.reshape(-1).view(np.uint8)
        self._context.memory_barrier(raw.ALL_BARRIER_BITS)
        if not self._staged or len(data) < SMALL:
            self._gl.BindBuffer(raw.COPY_WRITE_BUFFER, target.arena.buffer.glo)
            self._gl.BufferSubData(
                raw.COPY_WRITE_BUFFER, target.offset, len(data), data.ctypes.data
            )
            return
        staging, mapped = self._staging
        for number, start in enumerate(range(0, len(data), CHUNK)):
            slot, part = number % CHUNKS, data[start : start + CHUNK]
            self._settle(slot)
            self._host_copy(mapped[slot * CHUNK :][: len(part)], part)
            self._copy(staging, slot * CHUNK, target.arena.buffer, target.offset + start, len(part))
            self._fences[slot] = self._gl.fence()
            self._gl.Flush()

    def download(self, source: Range, into: Array, offset: int = 0) -> None:
        """`into` is contiguous."""
        data, first = into.reshape(-1).view(np.uint8), source.offset + offset
        self._context.memory_barrier(raw.ALL_BARRIER_BITS)
        if not self._staged:
            self._gl.BindBuffer(raw.COPY_READ_BUFFER, source.arena.buffer.glo)
            self._gl.GetBufferSubData(raw.COPY_READ_BUFFER, first, len(data), data.ctypes.data)
            return
        staging, mapped = self._staging
        parts = [data[start : start + CHUNK] for start in range(0, len(data), CHUNK)]
        for number in range(len(parts) + CHUNKS):
            slot = number % CHUNKS
            if number >= CHUNKS:
                self._settle(slot)
                part = parts[number - CHUNKS]
                self._host_copy(part, mapped[slot * CHUNK :][: len(part)])
            if number < len(parts):
                self._settle(slot)
                start, size = first + number * CHUNK, len(parts[number])
                self._copy(source.arena.buffer, start, staging, slot * CHUNK, size)
                self._fences[slot] = self._gl.fence()
