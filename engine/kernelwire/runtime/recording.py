"""What one walk of a graph leaves behind, so that the next run need not walk it.

A recording is segments with read-backs between them. It can be replayed while each read-back
gives what it gave before, and no file that a node depends on has changed.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..dtypes import Array
from ..errors import KernelwireError
from ..gpu.device import Device
from ..kernel.buffer import Buffer, Storage
from ..kernel.ops import Check, Loop, Op
from ..kernel.trace import Stamp, stamp
from ..plan import plan, prune, separate
from .executor import Held, Segment
from .ledger import Ledger

# A loop that reads back in every pass would otherwise grow its recording without end.
MAX_STAGES = 256


class Aborted(Exception):
    """A segment failed, perhaps for another node than the one that is being traced."""

    def __init__(self, error: KernelwireError) -> None:
        self.error = error


class Options(NamedTuple):
    fuse: bool = True
    check: bool = False
    profile: bool = False
    # Keep the first output of every node, and those that `look` names as wires.
    previews: bool = False
    look: frozenset[str] = frozenset()


@dataclass(frozen=True)
class _Run:
    segment: Segment
    dropped: tuple[Storage, ...]


@dataclass(frozen=True)
class _Guard:
    buffer: Buffer
    values: bytes


def settled(buffer: Buffer, held: Held) -> Buffer:
    """A buffer of the trace as one that has its values, and keeps them."""
    storage = buffer.storage
    if storage not in held:
        return buffer
    own = Storage(storage.nbytes, held[storage])
    return replace(buffer, storage=own)


@dataclass(eq=False)
class Recording:
    """`inputs` stand for the values of each run. With `bake`, work that depends on none of them is
    done once and its results become constants.
    """

    device: Device
    options: Options
    inputs: dict[str, Buffer]
    step: Buffer
    bake: bool = False
    split: Collection[str] = ()
    uses_step: bool = False
    replayable: bool = True
    ledger: Ledger = field(default_factory=Ledger)
    outputs: dict[str, Buffer] = field(default_factory=dict)
    retained: dict[str, dict[str, Buffer]] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    files: list[tuple[Path, Stamp]] = field(default_factory=list)
    passes: Counter[Loop] = field(default_factory=Counter)
    _stages: list[_Run | _Guard] = field(default_factory=list)

    def flush(self, ops: Sequence[Op], keep: Collection[Storage], held: Held) -> None:
        """Run these ops now, leaving in `held` only what is in `keep`."""
        given = [buffer.storage for buffer in [*self.inputs.values(), self.step]]
        self.ledger.recorded(ops)
        try:
            if self.bake:
                fixed, ops = separate(prune(ops, keep), {*held, *given})
                constants: Held = {}
                self._run(fixed, {*keep, *(s for op in ops for s in op.inputs)}, constants, True)
                for storage, block in constants.items():
                    storage.memory = block
            segment = self._run(ops, keep, held, False)
        except KernelwireError as error:
            raise Aborted(error) from None
        dropped = tuple(held.keys() - {*keep, *given})
        for storage in dropped:
            del held[storage]
        if segment:
            self._add(_Run(segment, dropped))

    def _run(
        self, ops: Sequence[Op], keep: Collection[Storage], held: Held, baked: bool
    ) -> Segment | None:
        planned = plan(ops, keep, self.device.limits, self.options.fuse)
        if not planned.steps:
            return None
        segment = Segment(planned, self.device, self.options.profile, self.passes)
        segment.run(held)
        self.ledger.planned(segment, baked)
        return segment

    def read(self, buffer: Buffer, held: Held) -> Array:
        """Download a value that the rest of the walk will depend on."""
        values = settled(buffer, held).numpy()
        if buffer.storage in held:
            self._add(_Guard(buffer, values.tobytes()))
        return values

    def _add(self, stage: _Run | _Guard) -> None:
        self.replayable &= len(self._stages) < MAX_STAGES
        if self.replayable:
            self._stages.append(stage)
        else:
            self._stages.clear()

    @property
    def is_current(self) -> bool:
        return all(stamp(path) == then for path, then in self.files)

    def replay(self, held: Held) -> bool:
        """Run it again on the inputs in `held`. False if a read-back differs on the way."""
        self.passes.clear()
        for stage in self._stages:
            if isinstance(stage, _Run):
                stage.segment.run(held)
                for storage in stage.dropped:
                    held.pop(storage, None)
            elif settled(stage.buffer, held).numpy().tobytes() != stage.values:
                return False
        self.device.hand_over()
        return True
