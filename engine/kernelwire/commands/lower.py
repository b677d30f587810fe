"""Lowering a plan to commands. Loops, barriers, textures and split launches are settled here.

Each step of the plan becomes a task: a launch's shader is generated, its uniform blocks are
appended to one array of bytes, and its storages become slot numbers. A loop's body is lowered once,
with the swaps of slots that make one pass's results the next one's inputs. Nothing here calls
OpenGL, so the executor and an export share the result.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..dtypes import Array, stored
from ..errors import DispatchError, naming
from ..ir.buffer import Storage
from ..ir.dispatch import Geometry, most_groups, spell, split
from ..ir.limits import Limits, Triple
from ..ir.ops import Clear, Copy, Launch, Loop
from ..ir.shader import SPLIT_BYTES, Shader
from ..ir.variables import Variable
from ..plan import Plan, rotation
from .data import (
    Barrier,
    BindBuffer,
    BindTexelBuffer,
    BindUniforms,
    ClearSlot,
    Command,
    CommandList,
    CopySlot,
    Flush,
    RunLoop,
    RunShader,
    SetUniform,
    ShaderSource,
    Task,
)
from .textures import texture_commands

# The largest offset alignment that OpenGL lets a driver ask for.
ALIGNMENT = 256

_SUFFIXES = {"f4": "fv", "f8": "dv", "i4": "iv", "u4": "uiv", "i8": "i64vARB", "u8": "ui64vARB"}


def lower(plan: Plan, limits: Limits) -> CommandList:
    """Generate the plan's shaders, and the commands that run them on a device with these limits."""
    lowering = _Lowering(plan, limits)
    tasks = lowering.tasks(plan, range(len(plan.places)))
    return CommandList(
        tasks=tasks,
        slots=tuple(lowering.slots),
        users=tuple(lowering.users.get(slot, "") for slot in range(len(lowering.slots))),
        results=tuple((storage, plan.slots[storage]) for storage in plan.results),
        uniforms=bytes(lowering.uniforms),
        patches=tuple(lowering.patches),
        packed=plan.packed,
    )


class _Lowering:
    """What the tasks of one command list share: its slots, and its uniform blocks."""

    def __init__(self, plan: Plan, limits: Limits) -> None:
        self.slots: list[Storage | int | None] = list(plan.places)
        self.users: dict[int, str] = {}
        self.uniforms = bytearray()
        self.patches: list[tuple[int, Variable]] = []
        self._limits = limits

    def tasks(self, plan: Plan, numbers: Sequence[int]) -> tuple[Task, ...]:
        """`numbers` has the list's slot for each of the plan's."""
        slots = {storage: numbers[slot] for storage, slot in plan.slots.items()}
        tasks = []
        for step in plan.steps:
            op = step.op
            for storage in [*op.outputs, *op.inputs]:
                self.users.setdefault(slots[storage], op.node)
            match op:
                case Launch():
                    with naming(op.node):
                        shader = op.kernel.build(op, self._limits)
                        commands = self._launch(shader, op.geometry, step.barrier, slots)
                        tasks.append(Task(op.node, tuple(commands), op, shader))
                case Clear():
                    tasks.append(Task(op.node, (ClearSlot(slots[op.target], op.target.padded),)))
                case Copy():
                    size = min(op.source.padded, op.target.padded)
                    copy = CopySlot(slots[op.source], slots[op.target], size)
                    tasks.append(Task(op.node, (copy,)))
                case Loop() if step.body:
                    tasks.append(Task(op.node, (self._loop(op, step.body, slots),), op))
        return tuple(tasks)

    def _loop(self, loop: Loop, body: Plan, outside: Mapping[Storage, int]) -> RunLoop:
        numbers, scratch = [], []
        for place in body.places:
            numbers.append(len(self.slots) if isinstance(place, int) else outside[place])
            if isinstance(place, int):
                scratch.append((len(self.slots), place))
                self.slots.append(None)
        inside = {storage: numbers[slot] for storage, slot in body.slots.items()}
        sources = [numbers[source] for source in rotation(loop, body)]
        return RunLoop(
            count=loop.count,
            scratch=tuple(scratch),
            start=tuple(
                CopySlot(outside[carry.initial], slot, carry.current.padded)
                for carry, slot in zip(loop.carries, numbers, strict=False)
            ),
            body=self.tasks(body, numbers),
            until=None if loop.until is None else inside[loop.until],
            swaps=tuple((to, of) for to, of in zip(numbers, sources, strict=True) if to != of),
            end=tuple(
                CopySlot(inside[inner], outside[outer], min(inner.padded, outer.padded))
                for outer, inner in loop.results.items()
            ),
            passes=outside[loop.passes],
        )

    def _launch(
        self, shader: Shader, geometry: Geometry, barrier: bool, slots: Mapping[Storage, int]
    ) -> Iterator[Command]:
        parts = _dispatches(shader, geometry, self._limits)
        fetching = shader.fetching if self._limits.buffer_texels else None
        source = fetching.text if fetching else shader.binary or shader.text
        texels = fetching.words if fetching else {}
        indirect = None if geometry.indirect is None else slots[geometry.indirect.storage]
        # The plan's barriers order storage blocks only.
        if parts and (indirect is not None or texels or _binds_more_than_storage(shader)):
            yield Barrier(everything=True)
        elif barrier:
            yield Barrier()
        if not parts:
            return
        # Moving texels may borrow a storage point, so textures come before and after the buffers.
        afterwards: list[Command] = []
        for binding in shader.bindings:
            if binding.texture:
                before, after = texture_commands(binding, slots[binding.storage], self._limits)
                yield from before
                afterwards += after
        for binding in shader.bindings:
            slot, nbytes = slots[binding.storage], max(binding.nbytes, 1)
            if binding.kind in ("image", "sampler"):
                continue
            if words := texels.get(binding.index):
                yield BindTexelBuffer(binding.index, words, slot, nbytes)
                afterwards.append(BindTexelBuffer(binding.index, words, None, 0))
            else:
                yield BindBuffer(binding.kind, binding.index, slot, nbytes)
        for location, value in shader.loose.items():
            yield _loose_uniform(source, location, value)
        for blocks, groups in parts:
            for index, data in blocks.items():
                yield self._uniform_block(index, data, shader)
            yield RunShader(source, groups, indirect)
            if self._limits.dispatch_steps and len(parts) > 1:
                yield Flush()
        yield from afterwards

    def _uniform_block(self, index: int, data: bytes, shader: Shader) -> BindUniforms:
        self.uniforms += bytes(-len(self.uniforms) % ALIGNMENT)
        start = len(self.uniforms)
        self.uniforms += data
        self.patches += [(start + p.offset, p.variable) for p in shader.patches if p.block == index]
        return BindUniforms(index, start, len(data))


def _binds_more_than_storage(shader: Shader) -> bool:
    return any(binding.kind != "storage" for binding in shader.bindings)


def _dispatches(
    shader: Shader, geometry: Geometry, limits: Limits
) -> list[tuple[dict[int, bytes], Triple]]:
    """The uniform blocks and the groups of each dispatch that a launch takes on this device."""
    if geometry.indirect is None:
        parts = split(geometry.groups, most_groups(geometry, limits))
    else:
        parts = [((0, 0, 0), (0, 0, 0))]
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


def _loose_uniform(source: ShaderSource, location: int, value: Array) -> SetUniform:
    """`value` is elements × rows × columns, a vector being one column."""
    count, rows, columns = value.shape
    data = np.ascontiguousarray(value, stored(value.dtype))
    suffix, raw = _SUFFIXES[data.dtype.str[1:]], data.tobytes()
    if columns == 1:
        return SetUniform(source, location, f"ProgramUniform{rows}{suffix}", (count,), raw)
    size = f"{columns}" if rows == columns else f"{columns}x{rows}"
    # Transposed, since the rows come first.
    return SetUniform(source, location, f"ProgramUniformMatrix{size}{suffix}", (count, 1), raw)
