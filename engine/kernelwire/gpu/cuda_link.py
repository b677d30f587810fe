"""Arrays to and from CUDA, without leaving the card.

OpenGL may not touch a buffer while CUDA has it mapped, and an arena holds many values. So CUDA
sees one buffer only, the *port*. An array's bytes are copied there as they lie, and a launch
gathers them into an arena, in C order and in the type that a buffer holds. Going out, a launch
packs the values into the port, and they are copied to CUDA memory that the consumer then owns.
Both ways end by waiting for CUDA's copy, after which the other library may do anything with its
array on any stream.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from ..dtypes import FLOAT32, FLOAT64, INT32, Array, DType, stored
from ..errors import NodeError
from ..exchange import cuda
from ..exchange.dlpack import Foreign
from ..glsl.templates import expand, render
from ..ir.buffer import Buffer, Storage
from ..ir.dispatch import ceil_div
from ..ir.packing import packing_for, room
from ..narrowing import clears_narrowing, columns_of
from . import raw
from .memory import Allocation, Arena, MemoryRange

if TYPE_CHECKING:
    from .device import Device

# Registering a port and allocating CUDA memory each cost more than a copy, so both are kept for
# the next array, up to this size.
KEPT_BYTES = 2**29
KEPT_BLOCKS = 4
_STATUS = np.iinfo(INT32)


class _CudaBlock:
    """CUDA memory. Its last reference may go on any thread, so that only queues it for reuse."""

    def __init__(self, address: int, size: int, spare: deque[tuple[int, int]]) -> None:
        self.address, self._size, self._spare = address, size, spare

    def __del__(self) -> None:
        self._spare.append((self.address, self._size))


class CudaLink:
    def __init__(self, device: "Device") -> None:
        self._device = device
        self.ordinal = cuda.card_of_opengl()
        self._port: tuple[MemoryRange, cuda.SharedBuffer] | None = None
        self._returned: deque[tuple[int, int]] = deque()
        self._programs: dict[tuple[object, ...], Any] = {}

    def copy_in(self, array: Foreign, dtype: DType, storage: Storage, asked: bool) -> bool:
        """Give `storage` the array's values as `dtype`, if they can come this way.

        They cannot from another card, or if narrowing them may lose something, which the host
        must then judge. Of a type that was `asked` for, only an overflow is a loss.
        """
        before, span = array.extent()
        nbytes, device = span * array.itemsize, self._device
        if array.card != self.ordinal or nbytes > device.limits.buffer_bytes:
            return False
        with device, self._opened(nbytes) as (port, shared):
            in_order = _merged_axes(array)[1] == [1]
            packing = packing_for(array.dtype, span, device.limits) if in_order else None
            block = device.pool.take(room(storage, packing))
            block.packing = packing
            with shared.mapped() as address:
                cuda.copy(address, array.address - before * array.itemsize, nbytes)
            cuda.wait()
            if packing is not None:
                device.transfers.copy(port, block.range, nbytes)
            elif array.dtype == FLOAT64 and dtype == FLOAT32:
                columns = columns_of(array.shape)
                start = np.tile(np.array([_STATUS.max, _STATUS.min, 0], INT32), (columns, 1))
                status = device.upload(start, start.nbytes)
                self._gather(array, "narrowed", block.range, port, status.range)
                status.read(start)
                if not clears_narrowing(_from_keys(start[:, :2]), start[:, 2] != 0, asked):
                    return False
            else:
                kind = "bfloat16" if array.bfloat else array.dtype.name
                self._gather(array, kind, block.range, port)
        storage.memory = block
        return True

    def copy_out(self, buffer: Buffer) -> _CudaBlock:
        """The buffer's values in CUDA memory, as `numpy` would give them."""
        dtype, storage, device = buffer.downloaded.dtype, buffer.storage, self._device
        nbytes = buffer.size * dtype.itemsize
        with device, self._opened(nbytes) as (port, shared):
            block = self._allocate(max(nbytes, 1))
            if not nbytes:
                return block
            source = storage.memory
            if not isinstance(source, Allocation):
                values = np.asarray(buffer.numpy(), stored(buffer.dtype), order="C")
                source = device.upload(values, storage.padded)
            if dtype.itemsize >= 4:
                device.transfers.copy(device.packer.words(source, keep=False).range, port, nbytes)
            else:
                device.packer.pack(source, port, dtype, buffer.size)
            device.context.memory_barrier(raw.ALL_BARRIER_BITS)
            # After a reset the port would hold zeros, and CUDA would not know.
            device.fences.finish()
            with shared.mapped() as address:
                cuda.copy(block.address, address, nbytes)
            cuda.wait()
        return block

    @contextmanager
    def _opened(self, nbytes: int) -> Iterator[tuple[MemoryRange, cuda.SharedBuffer]]:
        """A port of at least this size, with CUDA's context current."""
        with cuda.current(self.ordinal):
            if self._port is None or self._port[0].size < nbytes:
                self._close()
                self._port = self._new_port(nbytes)
            try:
                yield self._port
            finally:
                if self._port[0].size > KEPT_BYTES:
                    self._close()

    def _new_port(self, nbytes: int) -> tuple[MemoryRange, cuda.SharedBuffer]:
        doubled = max(1 << (nbytes - 1).bit_length(), 2**20)
        size = doubled if doubled <= KEPT_BYTES else nbytes + -nbytes % 16
        buffer = self._device.context.buffer(reserve=size)
        try:
            if self._device.gl.GetError():
                raise NodeError(f"the GPU has no room for {size / 2**20:,.0f} MiB more.")
            return MemoryRange(Arena(buffer, size), 0, size), cuda.SharedBuffer(buffer.glo)
        except BaseException:
            buffer.release()
            raise

    def _close(self) -> None:
        if self._port:
            (port, shared), self._port = self._port, None
            shared.release()
            port.arena.buffer.release()

    def _allocate(self, size: int) -> _CudaBlock:
        spare = [self._returned.popleft() for _ in range(len(self._returned))]
        if spare:
            # A consumer lets go of an array while launches that read it are still queued.
            cuda.call("cuCtxSynchronize")
        address = next((address for address, held in spare if held == size), None)
        kept = 0
        for other, held in reversed(spare):
            if other == address:
                continue
            if len(self._returned) < KEPT_BLOCKS and kept + held <= KEPT_BYTES:
                self._returned.append((other, held))
                kept += held
            else:
                cuda.free(other)
        return _CudaBlock(address or cuda.allocate(size), size, self._returned)

    def _gather(self, array: Foreign, kind: str, target: MemoryRange, *rest: MemoryRange) -> None:
        sizes, strides = _merged_axes(array)
        if strides == [1] and array.itemsize >= 4 and kind != "narrowed":
            self._device.transfers.copy(rest[0], target, sizes[0] * array.itemsize)
            return
        program = self._program(kind=kind, size=array.itemsize, rank=len(sizes))
        axes = np.array([sizes, strides], INT32).T
        program["axes"].write(axes.tobytes())
        program["first"].value = array.extent()[0]
        if kind == "narrowed":
            program["columns"].value = columns_of(array.shape)
        self._launch(program, prod(sizes), target, *rest)

    def _program(self, **variables: object) -> Any:
        key = tuple(variables.values())
        if key not in self._programs:
            text = render("exchange/gather.comp", **variables)
            self._programs[key] = self._device.context.compute_shader(expand(text, set()))
        return self._programs[key]

    def _launch(self, program: Any, count: int, *ranges: MemoryRange) -> None:
        self._device.context.memory_barrier(raw.ALL_BARRIER_BITS)
        for point, memory in enumerate(ranges):
            memory.arena.buffer.mglo.bind_to_storage_buffer(point, memory.offset, memory.size)
        program["count"].value = count
        program.run(min(ceil_div(count, 256), 65535))


def _merged_axes(array: Foreign) -> tuple[list[int], list[int]]:
    """Sizes and strides of the fewest axes that reach the same elements in the same order."""
    sizes: list[int] = []
    strides: list[int] = []
    for size, stride in zip(array.shape, array.strides, strict=True):
        if size > 1 and sizes and strides[-1] == size * stride:
            sizes[-1], strides[-1] = sizes[-1] * size, stride
        elif size > 1:
            sizes.append(size)
            strides.append(stride)
    return sizes or [1], strides or [1]


def _from_keys(keys: Array) -> Array:
    """The floats whose order-keeping integers gather.comp wrote."""
    floats: Array = np.where(keys < 0, keys ^ _STATUS.max, keys).astype(INT32).view(FLOAT32)
    return floats
