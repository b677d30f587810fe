"""Running a command list.

Commands name slots, and OpenGL wants buffers and offsets. So for each *table*, which gives every
slot its range of memory, the commands are turned once into a flat list of ready calls. The pool
gives a repeated run the same few tables, and running it is then a loop over such a list. A new
value of a variable is written over the old one in the uniform blocks, and changes no call.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_int, c_ubyte, c_uint, c_void_p
from itertools import cycle, islice
from typing import Any, TypeAlias

import numpy as np

from ..commands import (
    AttachBuffer,
    Barrier,
    BindBuffer,
    BindLevel,
    BindTexelBuffer,
    BindTexture,
    BindUniforms,
    ClearSlot,
    Command,
    CommandList,
    CopySlot,
    Flush,
    MoveTexels,
    RunLoop,
    RunShader,
    SetUniform,
    Task,
)
from ..errors import KernelwireError, naming
from ..ir.buffer import Storage
from ..ir.ops import Loop
from ..ir.variables import Variable
from . import progress, raw
from .device import Device
from .memory import Allocation, MemoryRange
from .programs import CompiledProgram, CompileError

# The memory of a run's inputs, and of the results of the command lists that it has been through.
Held: TypeAlias = dict[Storage, Allocation]
Table: TypeAlias = tuple[Any, ...]
Call: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...]]

# The tables whose calls are kept, for the list itself and for each loop.
TABLES = 16
_LOCATION = 0x930E


def resident(storage: Storage, device: Device) -> Allocation:
    """The memory of a value that exists. One that only the host has is uploaded, once."""
    if storage.memory is None:
        assert storage.data is not None
        storage.memory = device.packer.upload(storage.data, storage)
    assert isinstance(storage.memory, Allocation)
    return storage.memory


class Executable:
    """A command list with its shaders compiled. `passes` counts those of its loops in one run."""

    def __init__(self, commands: CommandList, device: Device, profile: bool) -> None:
        self.commands = commands
        self.passes = Counter[Loop]()
        self._device, self._profile = device, profile
        self._programs: dict[str | bytes, CompiledProgram] = {}
        self._calls: dict[RunLoop | None, dict[Table, list[Call]]] = {None: {}}
        self._has_run = False
        places = list(enumerate(commands.slots))
        self._inputs = [
            (n, s, s not in commands.packed) for n, s in places if isinstance(s, Storage)
        ]
        self._fresh = [(n, nbytes) for n, nbytes in places if isinstance(nbytes, int)]
        self._compile(commands.tasks)
        self._bytes = np.frombuffer(bytearray(commands.uniforms), np.uint8)
        self._values: Mapping[Variable, Any] = {}
        self._patched = [variable.value for _, variable in commands.patches]
        with naming(commands.tasks[0].node):
            self._uniforms = device.upload(self._bytes, len(self._bytes) or 1, device.uniforms)

    def _compile(self, tasks: Sequence[Task]) -> None:
        for task in tasks:
            for command in task.commands:
                if isinstance(command, RunLoop):
                    self._calls[command] = {}
                    self._compile(command.body)
                elif isinstance(command, RunShader) and command.source not in self._programs:
                    progress.announce(task.node)
                    with naming(task.node):
                        self._programs[command.source] = self._program(command.source, task)

    def _program(self, source: str | bytes, task: Task) -> CompiledProgram:
        try:
            return self._device.programs.get(source)
        except CompileError as error:
            explain = task.shader and task.shader.explain
            raise explain(error.log) if explain else error from None

    def patch(self, values: Mapping[Variable, Any]) -> None:
        """Give variables these values, and the others those that they were traced with.

        A mapping that has been given here must not change afterwards.
        """
        if values is self._values:
            return
        first, end, self._values = len(self._bytes), 0, values
        for number, (offset, variable) in enumerate(self.commands.patches):
            value = values.get(variable, variable.value)
            if value is not self._patched[number]:
                self._patched[number] = value
                self._bytes.data[offset : offset + value.nbytes] = value.tobytes()
                first, end = min(first, offset), max(end, offset + value.nbytes)
        if first < end:
            self._device.overwrite(self._uniforms.range, first, self._bytes[first:end])

    def run(self, held: Held) -> None:
        """Run the commands, and add their results to `held`."""
        device, commands = self._device, self.commands
        blocks: list[Any] = [None] * len(commands.slots)
        slot = 0
        try:
            for slot, storage, as_words in self._inputs:
                block = held.get(storage) or resident(storage, device)
                blocks[slot] = device.packer.words(block) if as_words else block
            for slot, nbytes in self._fresh:
                blocks[slot] = device.pool.take(nbytes)
        except KernelwireError as error:
            error.node = commands.users[slot] or None
            raise
        table = tuple([block and block.range for block in blocks])
        if self.passes:
            self.passes.clear()
        if self._has_run:
            for function, arguments in self._calls_of(None, table):
                function(*arguments)
            device.check(commands.tasks[-1].node)
        else:
            # The first time, ask after each task, so that an error names the right node.
            for task in commands.tasks:
                with naming(task.node):
                    for function, arguments in self._resolved([task], table):
                        function(*arguments)
                    device.check()
            self._has_run = True
        for storage, slot in commands.results:
            held[storage] = blocks[slot]
            blocks[slot].packing = commands.packed.get(storage)

    def _calls_of(self, loop: RunLoop | None, table: Table) -> list[Call]:
        known = self._calls[loop]
        if (calls := known.get(table)) is None:
            if len(known) >= TABLES:
                known.clear()
            calls = known[table] = self._resolved(loop.body if loop else self.commands.tasks, table)
        return calls

    def _resolved(self, tasks: Sequence[Task], table: Table) -> list[Call]:
        device, hear = self._device, progress.listener.get()
        calls: list[Call] = []
        # What each point was last bound to, so that it is not bound to the same again.
        bound: dict[tuple[str, int], Call] = {}
        for task in tasks:
            timed = self._profile and task.shader is not None
            if hear:
                calls.append((hear, (task.node,)))
            if timed:
                calls += [self._call(Barrier(), task, table), (device.timer.start, ())]
            for command in task.commands:
                with naming(task.node):
                    call = self._call(command, task, table)
                if isinstance(command, BindBuffer | BindUniforms):
                    point = getattr(command, "kind", "uniform"), command.index
                    if bound.get(point) == call:
                        continue
                    bound[point] = call
                calls.append(call)
            if timed:
                calls.append((device.timer.stop, (task.op,)))
            if awaited := hear and task.shader and not task.shader.trusted:
                calls.append((device.fences.finish, ()))
            if awaited or task.shader is None:
                bound.clear()
        return calls

    def _call(self, command: Command, task: Task, table: Table) -> Call:
        device = self._device
        match command:
            case Barrier(everything):
                bits = raw.ALL_BARRIER_BITS if everything else raw.SHADER_STORAGE_BARRIER_BIT
                return device.context.mglo.memory_barrier, (bits, False)
            case BindBuffer(kind, index, slot, nbytes):
                return self._binding(kind, index, table[slot], 0, nbytes)
            case BindUniforms(index, offset, nbytes):
                return self._binding("uniform", index, self._uniforms.range, offset, nbytes)
            case RunShader(source, groups, indirect):
                program = self._programs[source].shader.mglo
                if indirect is None:
                    return program.run, groups
                place = table[indirect]
                return program.run_indirect, (place.arena.buffer.mglo, place.offset)
            case BindTexelBuffer(unit, words, shown, nbytes):
                if shown is None:
                    return device.textures.show_buffer, (unit, words, 0, 0, 0)
                where = table[shown].arena.buffer.glo, table[shown].offset, nbytes
                return device.textures.show_buffer, (unit, words, *where)
            case BindTexture(texture):
                return device.textures.get(texture).bind, ()
            case BindLevel(texture, level, unit):
                return device.textures.get(texture).bind_level, (level, unit)
            case AttachBuffer(texture, shown, nbytes):
                attach = device.textures.get(texture).attach
                return attach, (None if shown is None else table[shown], nbytes)
            case MoveTexels(texture, slot, fills, target, offset):
                return device.textures.get(texture).move, (table[slot], fills, target, offset)
            case SetUniform():
                return self._set_uniform, (command,)
            case ClearSlot(slot, nbytes):
                return device.transfers.clear, (table[slot], nbytes)
            case CopySlot(slot, target, nbytes):
                return device.transfers.copy, (table[slot], table[target], nbytes)
            case Flush():
                return device.gl.Flush, ()
            case RunLoop():
                return self._loop, (command, task.op, table)

    def _binding(self, kind: str, index: int, place: MemoryRange, offset: int, nbytes: int) -> Call:
        buffer, start = place.arena.buffer, place.offset + offset
        if kind == "counter":
            where = raw.ATOMIC_COUNTER_BUFFER, index, buffer.glo, start, nbytes
            return self._device.gl.BindBufferRange, where
        mglo = buffer.mglo
        bind = mglo.bind_to_storage_buffer if kind == "storage" else mglo.bind_to_uniform_block
        return bind, (index, start, nbytes)

    def _set_uniform(self, command: SetUniform) -> None:
        gl, program = self._device.gl, self._programs[command.source].shader.glo
        # The driver drops a uniform that the shader does not use, and then refuses a value for it.
        if [command.location] in gl.resources(program, raw.UNIFORM, [_LOCATION]):
            numbers = (c_int, c_ubyte)[: len(command.arguments)]
            function = gl.load(command.function, None, c_uint, c_int, *numbers, c_void_p)
            function(program, command.location, *command.arguments, command.data)

    def _loop(self, loop: RunLoop, op: Loop, outside: Table) -> None:
        transfers, ranges = self._device.transfers, list(outside)
        scratch = []
        for slot, nbytes in loop.scratch:
            with naming(self.commands.users[slot] or op.node):
                scratch.append(self._device.pool.take(nbytes))
            ranges[slot] = scratch[-1].range
        for copy in loop.start:
            transfers.copy(ranges[copy.slot], ranges[copy.target], copy.nbytes)
        # The swaps come round to the first table after a few passes.
        tables: list[Table] = []
        while not tables or tuple(ranges) != tables[0]:
            tables.append(tuple(ranges))
            for slot, source in loop.swaps:
                ranges[slot] = tables[-1][source]
        done = self._repeat(loop, tables)
        last = tables[(done - 1) % len(tables)]
        for copy in loop.end:
            transfers.copy(last[copy.slot], last[copy.target], copy.nbytes)
        transfers.upload(outside[loop.passes], np.array([done], np.int32))
        self.passes[op] += done

    def _repeat(self, loop: RunLoop, tables: list[Table]) -> int:
        count: Any = loop.count
        if isinstance(count, Variable):
            count = self._values.get(count, count.value)
        passes = islice(cycle([self._calls_of(loop, table) for table in tables]), count)
        if loop.until is None:
            for calls in passes:
                for function, arguments in calls:
                    function(*arguments)
            return int(count)
        flag = np.zeros(1, np.uint32)
        for number, calls in enumerate(passes):
            for function, arguments in calls:
                function(*arguments)
            self._device.download(tables[number % len(tables)][loop.until], flag)
            if flag[0]:
                return number + 1
        return int(count)
