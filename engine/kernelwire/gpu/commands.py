"""A launch as a flat list of GL calls, which costs next to nothing to run again."""

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import DispatchError
from ..kernel.buffer import Storage
from ..kernel.dispatch import Geometry, most_groups, spell, split
from ..kernel.limits import Limits, Triple
from ..kernel.shader import SPLIT_BYTES, Shader
from . import raw
from .device import Device
from .memory import ALIGNMENT, Range
from .programs import CompileError
from .raw import Command
from .texels import texel_commands, with_texels
from .textures import texture_commands
from .uniforms import set_loose


@dataclass
class Commands:
    """Calls to make in order. A range that is bound already is not bound again."""

    calls: list[Command] = field(default_factory=list)
    _bound: dict[tuple[str, int], tuple[Any, ...]] = field(default_factory=dict)

    def add(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.calls.append((function, arguments))

    def bind(self, kind: str, index: int, memory: Range, offset: int, size: int) -> None:
        place = memory.arena, memory.offset + offset, size
        if self._bound.get((kind, index)) != place:
            self._bound[kind, index] = place
            buffer = memory.arena.buffer.mglo
            storage = kind == "storage"
            function = buffer.bind_to_storage_buffer if storage else buffer.bind_to_uniform_block
            self.add(function, index, *place[1:])

    def forget(self) -> None:
        """Something else has changed what is bound."""
        self._bound.clear()


def dispatches(
    shader: Shader, geometry: Geometry, limits: Limits
) -> list[tuple[dict[int, bytes], Triple]]:
    """The uniform blocks and the groups of each dispatch that a launch takes on this device."""
    largest = most_groups(geometry, limits)
    is_direct = geometry.indirect is None
    parts = split(geometry.groups, largest) if is_direct else [((0, 0, 0), (0, 0, 0))]
    block = shader.split_block
    if block is None:
        if len(parts) > 1:
            raise DispatchError(
                f"{spell(geometry.groups)} groups are more than this device's "
                f"{spell(limits.groups)}, and a SPIR-V module cannot be split."
            )
        return [(dict(shader.blocks), groups) for _, groups in parts]
    rest = shader.blocks[block][SPLIT_BYTES:]
    return [
        ({**shader.blocks, block: struct.pack("3I4x3I4x", *first, *geometry.groups) + rest}, groups)
        for first, groups in parts
    ]


class Prepared:
    """A compiled shader with its dispatches. Their uniform blocks are appended to `uniforms`."""

    def __init__(
        self, device: Device, shader: Shader, geometry: Geometry, uniforms: bytearray
    ) -> None:
        self.shader, self._geometry, self._device = shader, geometry, device
        parts = dispatches(shader, geometry, device.limits)
        text, self._texels = with_texels(device, shader)
        try:
            self._program = device.programs.get(shader.binary or text) if parts else None
        except CompileError as error:
            raise shader.explain(error.log) if shader.explain else error from None
        self._dispatches: list[tuple[list[tuple[int, int, int]], Triple]] = []
        for contents, groups in parts:
            blocks = []
            for index, data in contents.items():
                uniforms += bytes(-len(uniforms) % ALIGNMENT)
                blocks.append((index, len(uniforms), len(data)))
                uniforms += data
            self._dispatches.append((blocks, groups))

    def emit(self, commands: Commands, memory: Mapping[Storage, Range], uniforms: Range) -> None:
        if self._program is None:
            return
        device, program, groups = self._device, self._program.shader, self._geometry.indirect
        special = self._texels or any(one.kind != "storage" for one in self.shader.bindings)
        if special or groups is not None:
            # The plan's barriers order storage blocks only.
            commands.add(device.context.memory_barrier, raw.ALL_BARRIER_BITS)
        afterwards = self._bind(commands, memory)
        if self.shader.loose:
            for location, values in self.shader.loose.items():
                commands.add(set_loose, device.gl, program.glo, location, values)
        for blocks, counts in self._dispatches:
            for index, offset, size in blocks:
                commands.bind("uniform", index, uniforms, offset, size)
            if groups is not None:
                source = memory[groups.storage]
                commands.add(program.mglo.run_indirect, source.arena.buffer.mglo, source.offset)
            else:
                commands.add(program.mglo.run, *counts)
            if device.limits.dispatch_steps and len(self._dispatches) > 1:
                # The watchdog times all that the driver submits at once.
                commands.add(device.gl.Flush)
        commands.calls += afterwards

    def _bind(self, commands: Commands, memory: Mapping[Storage, Range]) -> list[Command]:
        afterwards: list[Command] = []
        for binding in self.shader.bindings:
            place, size = memory[binding.storage], max(binding.nbytes, 1)
            if binding.texture:
                before, after = texture_commands(self._device, binding, place)
                commands.calls += before
                afterwards += after
            elif words := self._texels.get(binding.index):
                show, hide = texel_commands(self._device, binding, words, place)
                commands.calls.append(show)
                afterwards.append(hide)
            elif binding.kind == "counter":
                where = binding.index, place.arena.buffer.glo, place.offset, size
                commands.add(self._device.gl.BindBufferRange, raw.ATOMIC_COUNTER_BUFFER, *where)
            else:
                commands.bind(binding.kind, binding.index, place, 0, size)
        return afterwards
