"""A plan on the device.

Shaders are built and compiled once. The calls that run them depend only on where the slots lie,
and the pool gives a repeated plan the same few arrangements, so each is worked out once too.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from typing import TypeAlias

import numpy as np

from ..errors import KernelwireError
from ..gpu import raw
from ..gpu.commands import Commands, Prepared
from ..gpu.device import Device
from ..gpu.memory import Block, Range
from ..gpu.raw import Command
from ..kernel.buffer import Storage
from ..kernel.ops import Clear, Copy, Launch, Loop, Op
from ..kernel.shader import Shader
from ..plan import Plan, rotation

# The memory of a run's inputs, and of the results of the segments that it has been through.
Held: TypeAlias = dict[Storage, Block]

ARRANGEMENTS = 16


def resident(storage: Storage, device: Device) -> Block:
    """The memory of a value that exists. One that only the host has is uploaded, once."""
    if storage.memory is None:
        assert storage.data is not None
        storage.memory = device.upload(storage.data, storage.padded)
    assert isinstance(storage.memory, Block)
    return storage.memory


class Segment:
    """A plan, ready to run. Loops add their passes to `passes`."""

    def __init__(self, plan: Plan, device: Device, profile: bool, passes: Counter[Loop]) -> None:
        self.plan = plan
        self._device, self._profile = device, profile
        self._prepared: dict[Launch, Prepared] = {}
        self._loops: dict[Loop, _Looping] = {}
        self._calls: dict[tuple[Range, ...], list[Command]] = {}
        self._results = [(storage, plan.slots[storage]) for storage in plan.results]
        self._proven = False
        uniforms = bytearray()
        for step in plan.steps:
            op = step.op
            try:
                if isinstance(op, Launch):
                    self._announce(op.node)
                    shader = op.kernel.build(op, device.limits)
                    self._prepared[op] = Prepared(device, shader, op.geometry, uniforms)
                elif isinstance(op, Loop) and step.body:
                    body = Segment(step.body, device, profile, passes)
                    self._loops[op] = _Looping(op, body, device, passes)
            except KernelwireError as error:
                error.node = error.node or op.node
                raise
        data = np.frombuffer(uniforms, np.uint8)
        try:
            self._uniforms = device.upload(data, len(data) or 1, device.uniforms)
        except KernelwireError as error:
            error.node = plan.steps[0].op.node if plan.steps else None
            raise

    def _announce(self, node: str) -> None:
        if Device.announce:
            Device.announce(node)

    def launches(self, loop: Loop | None = None) -> list[tuple[Launch, Shader, Loop | None]]:
        """Each launch in order, with its shader and the innermost loop that it is in."""
        found: list[tuple[Launch, Shader, Loop | None]] = []
        for step in self.plan.steps:
            if isinstance(step.op, Launch):
                found.append((step.op, self._prepared[step.op].shader, loop))
            elif isinstance(step.op, Loop):
                found += self._loops[step.op].body.launches(step.op)
        return found

    def run(self, held: Held) -> None:
        """Run the plan, and add its results to `held`."""
        device = self._device
        blocks = [
            held.get(place) or self.take(slot, place)  # type: ignore[arg-type]
            for slot, place in enumerate(self.plan.places)
        ]
        ranges = tuple([block.range for block in blocks])
        if self._proven:
            for function, arguments in self.calls(ranges):
                function(*arguments)
            device.check(self.plan.steps[-1].op.node)
        else:
            # The first time, ask after each step, so that an error names the right node.
            for function, arguments in self._arranged(ranges, careful=True):
                function(*arguments)
            self._proven = True
        for storage, slot in self._results:
            held[storage] = blocks[slot]

    def take(self, slot: int, place: int | Storage) -> Block:
        """Memory for a slot: so many fresh bytes, or those of a value that exists."""
        try:
            if isinstance(place, int):
                return self._device.pool.take(place)
            return resident(place, self._device)
        except KernelwireError as error:
            ops, slots = [step.op for step in self.plan.steps], self.plan.slots
            users = [op for op in ops if slot in map(slots.get, op.outputs + op.inputs)]
            error.node = next((op.node for op in users or ops), None)
            raise

    def calls(self, ranges: tuple[Range, ...]) -> list[Command]:
        calls = self._calls.get(ranges)
        if calls is None:
            if len(self._calls) >= ARRANGEMENTS:
                self._calls.clear()
            calls = self._calls[ranges] = self._arranged(ranges, careful=False)
        return calls

    def _arranged(self, ranges: Sequence[Range], careful: bool) -> list[Command]:
        device, commands = self._device, Commands()
        memory = {storage: ranges[slot] for storage, slot in self.plan.slots.items()}
        for step in self.plan.steps:
            op: Op = step.op
            match op:
                case Launch():
                    self._launch(commands, op, step.barrier, memory)
                case Clear():
                    commands.add(device.transfers.clear, memory[op.target], op.target.padded)
                case Copy():
                    size = min(op.source.padded, op.target.padded)
                    commands.add(device.transfers.copy, memory[op.source], memory[op.target], size)
                case Loop():
                    commands.add(self._loops[op].run, memory)
            if not isinstance(op, Launch):
                commands.forget()
            if careful:
                commands.add(device.check, op.node)
        return commands.calls

    def _launch(
        self, commands: Commands, launch: Launch, barrier: bool, memory: dict[Storage, Range]
    ) -> None:
        device, prepared = self._device, self._prepared[launch]
        watched = Device.announce is not None and not prepared.shader.trusted
        if barrier or self._profile:
            commands.add(device.context.mglo.memory_barrier, raw.SHADER_STORAGE_BARRIER_BIT, False)
        if Device.announce:
            commands.add(Device.announce, launch.node)
        if self._profile:
            commands.add(device.timer.start)
        try:
            prepared.emit(commands, memory, self._uniforms.range)
        except KernelwireError as error:
            error.node = error.node or launch.node
            raise
        if self._profile:
            commands.add(device.timer.stop, launch)
        if watched:
            commands.add(device.finish)
            commands.forget()


class _Looping:
    """A loop: its body's calls, with the memory of each carry changing sides after every pass."""

    def __init__(self, loop: Loop, body: Segment, device: Device, passes: Counter[Loop]) -> None:
        self.body = body
        self._loop, self._device, self._passes = loop, device, passes
        self._source = rotation(loop, body.plan)

    def run(self, outside: dict[Storage, Range]) -> None:
        loop, body, transfers = self._loop, self.body, self._device.transfers
        places, slots = body.plan.places, body.plan.slots
        own = {at: body.take(at, size) for at, size in enumerate(places) if isinstance(size, int)}
        first = tuple(
            own[at].range if isinstance(place, int) else outside[place]
            for at, place in enumerate(places)
        )
        for carry, start in zip(loop.carries, first, strict=False):
            transfers.copy(outside[carry.initial], start, carry.current.padded)
        sides = [first]
        while (following := tuple(sides[-1][slot] for slot in self._source)) != first:
            sides.append(following)
        done = self._repeat(sides)
        last = sides[(done - 1) % len(sides)]
        for outer, inner in loop.results.items():
            transfers.copy(last[slots[inner]], outside[outer], min(inner.padded, outer.padded))
        transfers.upload(outside[loop.passes], np.array([done], np.int32))
        self._passes[loop] += done

    def _repeat(self, sides: list[tuple[Range, ...]]) -> int:
        loop = self._loop
        passes = islice(cycle([self.body.calls(ranges) for ranges in sides]), loop.count)
        if loop.until is None:
            for calls in passes:
                for function, arguments in calls:
                    function(*arguments)
            return loop.count
        flag, slot = np.zeros(1, np.uint32), self.body.plan.slots[loop.until]
        for number, calls in enumerate(passes):
            for function, arguments in calls:
                function(*arguments)
            self._device.download(sides[number % len(sides)][slot], flag)
            if flag[0]:
                return number + 1
        return loop.count
