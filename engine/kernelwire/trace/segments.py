"""Turning the ops of a trace into the stages of a recording, and running each as it is made."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from ..commands import lower
from ..dtypes import Array, DType
from ..errors import KernelwireError
from ..gpu.device import Device
from ..gpu.executor import Executable
from ..ir.buffer import Buffer, Form, Storage
from ..ir.ops import Launch, Loop, Op
from ..ir.packing import Packed, packing_for
from ..ir.terms import Patched
from ..ir.uses import parts_of
from ..ir.variables import Variable
from ..plan import plan, prune, separate
from ..result.notes import Notes
from .recording import Options, Readback, RunState, Segment, Stage

# A loop that reads back in every pass would otherwise grow its recording without end.
MAX_STAGES = 512


class SegmentFailed(Exception):
    """A segment failed, perhaps for another node than the one that is being traced."""

    def __init__(self, error: KernelwireError) -> None:
        self.error = error


class Segmenter:
    """Plans, lowers and runs the ops of a trace, one segment at a time.

    `given` holds the storages that come from outside in each run, and `derived` collects the
    variables that the trace derives.
    """

    def __init__(self, device: Device, options: Options, notes: Notes, bake: bool) -> None:
        self.state = RunState()
        self.given: set[Storage] = set()
        self.derived: list[Variable] = []
        self._device, self._options, self._notes, self._bake = device, options, notes, bake
        self._limits = replace(device.limits, buffer_texels=0) if options.export else device.limits
        self._stages: list[Stage] | None = []
        self._read: dict[tuple[Storage, Form], Variable] = {}

    def flush(self, ops: Sequence[Op], keep: Collection[Storage]) -> None:
        """Run these ops now, and hold on only to what is in `keep`."""
        held = self.state.held
        self._notes.recorded(ops)
        try:
            if self._bake:
                ops = self._baked(prune(ops, keep), keep)
            segment = self._run(ops, keep, self.state, baked=False)
        except KernelwireError as error:
            raise SegmentFailed(error) from None
        dropped = tuple(held.keys() - {*keep, *self.given})
        for storage in dropped:
            del held[storage]
        if segment:
            self._add(replace(segment, dropped=dropped))

    def _baked(self, ops: Sequence[Op], keep: Collection[Storage]) -> list[Op]:
        """Run the ops that no replay would change, and give the others."""
        changing = {*self.state.held, *(s for op in ops if _has_variables(op) for s in op.outputs)}
        fixed, rest = separate(ops, changing)
        constants = RunState()
        self._run(fixed, {*keep, *(s for op in rest for s in op.inputs)}, constants, baked=True)
        for storage, block in constants.held.items():
            storage.memory = block
        return rest

    def _run(
        self, ops: Sequence[Op], keep: Collection[Storage], state: RunState, baked: bool
    ) -> Segment | None:
        planned = plan(ops, keep, self._limits, self._options.fuse, self._packed(ops))
        if not planned.steps:
            return None
        commands = lower(planned, self._limits)
        executable = Executable(commands, self._device, self._options.profile)
        state.run(executable)
        self._notes.planned(commands.launches(), baked)
        return Segment(planned, executable, ())

    def _packed(self, ops: Sequence[Op]) -> Packed | None:
        """The inputs that are packed. An export's program knows only words."""
        if self._options.export:
            return None
        found = {storage: self._packing(storage) for op in ops for storage in op.inputs}
        return {storage: packing for storage, packing in found.items() if packing is not None}

    def _packing(self, storage: Storage) -> DType | None:
        if memory := self.state.held.get(storage) or storage.memory:
            return memory.packing
        if (data := storage.data) is None or data.nbytes == storage.nbytes:
            return None
        return packing_for(data.dtype, data.size, self._limits)

    def read(self, buffer: Buffer, node: str) -> Array | Variable:
        """Download a value, which is a variable if a replay might find another."""
        if buffer.storage not in self.state.held:
            return buffer.numpy()
        key = buffer.storage, buffer.form
        if key not in self._read:
            self._read[key] = Variable(self.state.settled(buffer).numpy())
            self._add(Readback(node, buffer, self._read[key]))
        return self._read[key]

    def _add(self, stage: Stage) -> None:
        if self._stages is not None:
            self._stages += [tuple(self.derived), stage]
            if len(self._stages) > MAX_STAGES and not self._options.export:
                self._stages = None
        self.derived.clear()

    def stages(self, wanted: Iterable[Variable | None]) -> tuple[Stage, ...] | None:
        """The stages, with only those variables that lead to a use, a pin or one `wanted`."""
        if self._stages is None:
            return None
        needed, kept = set(wanted), list[Stage]()
        for stage in reversed([*self._stages, tuple(self.derived)]):
            if isinstance(stage, Segment):
                commands = stage.executable.commands
                needed.update(variable for _, variable in commands.patches)
                needed.update(s.variable for s in commands.slots if isinstance(s, Storage))
            elif isinstance(stage, Readback):
                if not (stage.variable.pinned or stage.variable in needed):
                    continue
            else:
                for variable in reversed(stage):
                    if variable.pinned or variable in needed:
                        needed.add(variable)
                        needed.update(variable.parents)
                stage = tuple(variable for variable in stage if variable in needed)
            if stage:
                kept.append(stage)
        return tuple(reversed(kept))


def _has_variables(op: Op) -> bool:
    if any(storage.variable is not None for storage in op.inputs):
        return True
    if isinstance(op, Loop):
        return isinstance(op.count, Variable) or any(map(_has_variables, op.body))
    return isinstance(op, Launch) and (
        any(isinstance(value, Variable) for value in op.uniforms.values())
        or any(isinstance(term, Patched) for term in parts_of(op.terms))
    )
