"""GPU memory: ranges of a few large buffers.

On NVIDIA the same kernel took up to 40% longer on buffers made one by one than on ranges of one
large buffer. An `Allocation` gives its range back when the last reference to it goes. Ranges wait
by size, so a plan that runs again gets the same ones and can replay the same commands; they are
merged back into their arenas only when something does not fit.
"""

import ctypes
from bisect import insort
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import moderngl
import numpy as np

from ..commands.lower import ALIGNMENT as ALIGNMENT
from ..dtypes import Array, DType
from ..errors import NodeError
from ..ir.dispatch import ceil_div
from . import raw

GROWTH = 8


@dataclass(eq=False)
class Arena:
    """One GL buffer. `free` holds (offset, size) in order."""

    buffer: Any
    size: int
    free: list[tuple[int, int]] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class MemoryRange:
    arena: Arena
    offset: int
    size: int


class Allocation:
    """A range of an arena, which goes back to its pool when nothing refers to it.

    If it has a `packing`, it may hold on to a copy of its values that is `unpacked`.
    """

    __slots__ = ("_pool", "packing", "range", "unpacked")

    def __init__(self, pool: "Pool", owned: MemoryRange) -> None:
        self._pool, self.range = pool, owned
        self.packing: DType | None = None
        self.unpacked: Allocation | None = None

    def read(self, into: Array) -> None:
        self._pool.download(self, into)

    def __del__(self) -> None:
        # This may run on any thread, so it makes no GL call.
        self._pool.spare[self.range.size].append(self.range)


def immutable_buffer(context: moderngl.Context, gl: raw.GLFunctions, size: int, flags: int) -> Any:
    """A buffer that the driver leaves where it is, or None if there is no memory for it."""
    buffer = context.buffer(reserve=4)
    gl.BindBuffer(raw.COPY_WRITE_BUFFER, buffer.glo)
    if "GL_ARB_buffer_storage" in context.extensions:
        gl.BufferStorage(raw.COPY_WRITE_BUFFER, size, None, flags)
    else:
        gl.BufferData(raw.COPY_WRITE_BUFFER, size, None, 0x88EA)  # GL_DYNAMIC_COPY
    if gl.GetError():
        buffer.release()
        return None
    return buffer


def mapped_buffer(
    context: moderngl.Context, gl: raw.GLFunctions, size: int
) -> tuple[MemoryRange, Array]:
    """Pinned memory that stays mapped, as the GPU sees it and as the host's bytes."""
    access = raw.MAP_READ_BIT | raw.MAP_WRITE_BIT | raw.MAP_PERSISTENT_BIT | raw.MAP_COHERENT_BIT
    buffer = immutable_buffer(context, gl, size, access | raw.CLIENT_STORAGE_BIT)
    if buffer is None:
        raise NodeError("the driver has no memory for transfers to and from the GPU.")
    address = gl.MapBufferRange(raw.COPY_WRITE_BUFFER, 0, size, access)
    host = np.ctypeslib.as_array((ctypes.c_ubyte * size).from_address(address))
    return MemoryRange(Arena(buffer, size), 0, size), host


class Pool:
    """Ranges from arenas of at least `least` bytes. Up to `roomy` bytes, an arena is GROWTH times
    the size of the range that it is made for.
    """

    def __init__(
        self,
        create: Callable[[int], Any],
        download: Callable[[Allocation, Array], None],
        least: int,
        roomy: int = 0,
    ) -> None:
        self.arenas: list[Arena] = []
        self.spare: dict[int, list[MemoryRange]] = defaultdict(list)
        self.download = download
        self._create, self._least, self._roomy = create, least, roomy

    def take(self, nbytes: int) -> Allocation:
        size = nbytes + -nbytes % ALIGNMENT
        if waiting := self.spare.get(size):
            return Allocation(self, waiting.pop())
        found = self._cut(size)
        if found is None:
            self._merge()
            found = self._cut(size) or self._grow(size)
        return Allocation(self, found)

    @property
    def reserved(self) -> int:
        """Bytes taken from the driver."""
        return sum(arena.size for arena in self.arenas)

    @property
    def used(self) -> int:
        """Bytes in allocations that something holds."""
        waiting = sum(size * len(ranges) for size, ranges in list(self.spare.items()))
        free = sum(size for arena in self.arenas for _, size in arena.free)
        return self.reserved - free - waiting

    def trim(self) -> None:
        """Give empty arenas back to the driver."""
        self._merge()
        for arena in [arena for arena in self.arenas if arena.free == [(0, arena.size)]]:
            arena.buffer.release()
            self.arenas.remove(arena)

    def _cut(self, size: int) -> MemoryRange | None:
        for arena in self.arenas:
            for at, (offset, room) in enumerate(arena.free):
                if room >= size:
                    arena.free[at : at + 1] = [(offset + size, room - size)] if room > size else []
                    return MemoryRange(arena, offset, size)
        return None

    def _merge(self) -> None:
        waiting, self.spare = self.spare, defaultdict(list)
        for ranges in list(waiting.values()):
            for spare in ranges:
                insort(spare.arena.free, (spare.offset, spare.size))
        for arena in self.arenas:
            joined: list[tuple[int, int]] = []
            for offset, size in arena.free:
                if joined and sum(joined[-1]) == offset:
                    joined[-1] = joined[-1][0], joined[-1][1] + size
                else:
                    joined.append((offset, size))
            arena.free = joined

    def _grow(self, size: int) -> MemoryRange:
        self.trim()
        generous = max(min(size * GROWTH, self._roomy), self._least, size)
        for total in (generous, size):
            if buffer := self._create(total):
                rest = [(size, total - size)] if total > size else []
                self.arenas.append(Arena(buffer, total, rest))
                return MemoryRange(self.arenas[-1], 0, size)
        raise NodeError(
            f"the GPU has no room for {ceil_div(size, 2**20):,} MiB more, with "
            f"{self.used / 2**20:,.0f} MiB in use."
        )
