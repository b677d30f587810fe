"""Turning packed memory into words and back, for those who cannot take it as it lies.

See `ir/packing.py`. These launches belong to no plan. They change the first two storage points.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..dtypes import Array, DType, admitted, stored
from ..glsl import templates
from ..ir.buffer import Storage
from ..ir.dispatch import ceil_div
from ..ir.packing import packing_for, room, worth_packing
from . import raw
from .memory import Allocation, MemoryRange

if TYPE_CHECKING:
    from .device import Device


class Packer:
    def __init__(self, device: "Device") -> None:
        self._device = device
        self._programs: dict[tuple[DType, bool], Any] = {}

    def upload(self, array: Array, storage: Storage) -> Allocation:
        """Memory for a storage with these values. Narrow ones are packed, or else widened here."""
        if array.nbytes == storage.nbytes:
            return self._device.upload(np.asarray(array, order="C"), storage.padded)
        packing = packing_for(array.dtype, array.size, self._device.limits)
        layout = stored(admitted(array.dtype, False)) if packing is None else packing
        block = self._device.upload(np.asarray(array, layout, "C"), room(storage, packing))
        block.packing = packing
        return block

    def words(self, block: Allocation, keep: bool = True) -> Allocation:
        """The block itself, or its values unpacked. With `keep`, the block holds on to those."""
        if block.packing is None:
            return block
        if block.unpacked is not None:
            return block.unpacked
        values = block.range.size // block.packing.itemsize
        words = self._device.pool.take(4 * values)
        self._convert(block.range, words.range, block.packing, values, packs=False)
        block.unpacked = words if keep else None
        return words

    def pack(self, block: Allocation, target: MemoryRange, dtype: DType, values: int) -> None:
        """Write the block's first values to `target` as elements of 8 or 16 bits."""
        if block.packing == dtype:
            self._device.transfers.copy(block.range, target, values * dtype.itemsize)
        else:
            self._convert(self.words(block, keep=False).range, target, dtype, values, packs=True)

    def download(self, block: Allocation, into: Array) -> None:
        """See `Memory.read`."""
        with self._device as device:
            if into.itemsize >= 4:
                block = self.words(block, keep=False)
            elif block.packing == into.dtype:
                pass
            elif not device.limits.software and worth_packing(into.size, device.limits):
                packed = device.pool.take(into.nbytes)
                self.pack(block, packed.range, into.dtype, into.size)
                block = packed
            else:
                self.download(block, words := np.empty(into.shape, stored(admitted(into.dtype))))
                np.copyto(into, words, "unsafe")
                return
            device.download(block.range, into)

    def _convert(
        self, source: MemoryRange, target: MemoryRange, dtype: DType, values: int, packs: bool
    ) -> None:
        context, quads = self._device.context, ceil_div(values, 4)
        if (dtype, packs) not in self._programs:
            text = templates.render("packing/convert.comp", dtype=dtype, packs=packs)
            self._programs[dtype, packs] = context.compute_shader(templates.expand(text, set()))
        sizes = 16 * quads, 4 * dtype.itemsize * quads
        ranges = (source, target) if packs else (target, source)
        context.memory_barrier(raw.SHADER_STORAGE_BARRIER_BIT)
        for point, (memory, size) in enumerate(zip(ranges, sizes, strict=True)):
            memory.arena.buffer.mglo.bind_to_storage_buffer(point, memory.offset, size)
        self._programs[dtype, packs].run(min(ceil_div(quads, 256), 65535))
