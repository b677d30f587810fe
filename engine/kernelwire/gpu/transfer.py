"""Moving bytes between the host and ranges of GPU memory, and within the GPU."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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

STAGING = 2**25
# Each piece has a thread, whose waking costs as much as copying 1 MiB. Beside an H200, 6 MB go
# there and back in 1.5 ms whole, 1.1 in two pieces and 1.2 in eight; 25 MB in 8.5, 4.7 and 2.6.
PIECES, LEAST_PIECE = 8, 2**21
# Up to this size, a transfer need not wait for the staging memory.
SMALL = 2**16
INBOX = 2**20


class Transfers:
    """OpenGL's own calls, which suit a software driver. Arrays are contiguous.

    Any transfer may change what is bound to the first three storage points.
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

    def download(self, source: MemoryRange, into: Array) -> None:
        self._fences.finish()
        self._select(raw.COPY_READ_BUFFER, source)
        self._gl.GetBufferSubData(
            raw.COPY_READ_BUFFER, source.offset, into.nbytes, into.ctypes.data
        )


class StagedTransfers(Transfers):
    """For a real GPU, whose driver may move an arena into host memory if the host touches it.

    Bytes go through pinned memory that stays mapped. Copying them there takes one thread four times
    as long as the bus does, so several threads copy pieces while launches move the others.
    """

    flags = 0

    def __init__(self, context: moderngl.Context, gl: raw.GLFunctions, fences: Fences) -> None:
        super().__init__(context, gl, fences)
        # The fences of the launches that may yet touch the staging memory.
        self._moving = deque[Fence]()
        self._filled = 0

    @cached_property
    def _staging(self) -> tuple[MemoryRange, Array]:
        return mapped_buffer(self._context, self._gl, STAGING)

    @cached_property
    def _outbox(self) -> tuple[MemoryRange, Array]:
        return mapped_buffer(self._context, self._gl, SMALL)

    @cached_property
    def _inbox(self) -> tuple[MemoryRange, Array]:
        return mapped_buffer(self._context, self._gl, INBOX)

    @cached_property
    def _movers(self) -> list[Any]:
        texts = [
            render("dispatch/move.comp", copies=copies, proves=False) for copies in (False, True)
        ]
        return [self._context.compute_shader(text) for text in texts]

    @cached_property
    def _proving_mover(self) -> Any:
        return self._context.compute_shader(render("dispatch/move.comp", copies=True, proves=True))

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(PIECES - 1, "kernelwire-copy")

    def _bind(self, size: int, *ranges: MemoryRange) -> int:
        """Prepare a launch of a mover, and give its groups."""
        quads = ceil_div(size, 16)
        self._context.mglo.memory_barrier(raw.SHADER_STORAGE_BARRIER_BIT, False)
        for point, memory in enumerate(ranges):
            memory.arena.buffer.mglo.bind_to_storage_buffer(point, memory.offset, 16 * quads)
        return min(ceil_div(quads, 256), 65535)

    def _move(self, size: int, *ranges: MemoryRange) -> None:
        self._movers[len(ranges) - 1].mglo.run(self._bind(size, *ranges), 1, 1)

    def copy(self, source: MemoryRange, target: MemoryRange, size: int) -> None:
        self._move(size, target, source)

    def clear(self, target: MemoryRange, size: int) -> None:
        self._move(size, target)

    def _offered(self, target: Array, source: Array) -> Future[None]:
        try:
            return self._threads.submit(np.copyto, target, source)
        except RuntimeError:
            # Once the main thread has ended, helpers take no work, though other threads go on.
            return Future()

    def _copy_pieces(
        self, target: Array, source: Array, pieces: Iterable[slice]
    ) -> Iterator[slice]:
        """Copy on the host, and give each piece once it is done.

        This thread copies the last, and takes back whatever no helper has started by then.
        """
        jobs = {}
        for piece in pieces:
            if piece.stop < len(source):
                jobs[self._offered(target[piece], source[piece])] = piece
            else:
                np.copyto(target[piece], source[piece])
                yield piece
        while jobs:
            job = next((job for job in jobs if job.done()), None)
            job = job or next((job for job in jobs if job.cancel()), None) or next(iter(jobs))
            piece = jobs.pop(job)
            if job.cancelled():
                np.copyto(target[piece], source[piece])
            else:
                job.result()
            yield piece

    def _move_piece(self, source: MemoryRange, target: MemoryRange, piece: slice) -> None:
        ends = _after(source, piece.start), _after(target, piece.start)
        self.copy(*ends, piece.stop - piece.start)

    def _settle(self) -> None:
        while self._moving:
            self._fences.reached(self._moving.popleft())

    def _arriving(self, source: MemoryRange, pieces: list[slice]) -> Iterator[slice]:
        """Move pieces into the staging memory, and give each once it is there."""
        self._settle()
        for piece in pieces:
            self._move_piece(source, self._staging[0], piece)
            is_last = piece is pieces[-1]
            self._moving.append(self._fences.receipted() if is_last else self._fences.plain())
            self._gl.Flush()
        for piece in pieces:
            self._fences.reached(self._moving.popleft())
            yield piece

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
        for start in range(0, len(data), STAGING):
            part = data[start : start + STAGING]
            self._settle()
            for piece in self._copy_pieces(host, part, _pieces(len(part))):
                self._move_piece(staging, _after(target, start), piece)
                self._gl.Flush()
            self._moving.append(self._fences.plain())

    def download(self, source: MemoryRange, into: Array) -> None:
        data = into.reshape(-1).view(np.uint8)
        if len(data) <= SMALL:
            outbox, host = self._outbox
            self._fences.finish_with(self._proving_mover, self._bind(len(data), outbox, source))
            data[:] = host[: len(data)]
            return
        for start in range(0, len(data), STAGING):
            part = data[start : start + STAGING]
            pieces = self._arriving(_after(source, start), _pieces(len(part)))
            list(self._copy_pieces(part, self._staging[1][: len(part)], pieces))


def _pieces(nbytes: int) -> list[slice]:
    count = min(max(nbytes // LEAST_PIECE, 1), PIECES)
    size = ceil_div(nbytes, count * ALIGNMENT) * ALIGNMENT
    return [slice(start, min(start + size, nbytes)) for start in range(0, nbytes, size)]


def _after(memory: MemoryRange, skipped: int) -> MemoryRange:
    return MemoryRange(memory.arena, memory.offset + skipped, memory.size - skipped)
