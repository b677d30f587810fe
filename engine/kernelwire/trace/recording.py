"""`Recording`: all that a trace found, as a value, so that the next run need not trace."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..gpu.executor import Executable, Held
from ..graph import Resolved
from ..ir.buffer import Buffer, Storage
from ..ir.ops import Check, Loop
from ..ir.variables import Variable
from ..kernel.padding import Count
from ..kernel.trace import Probe, Stamp, stamp
from ..plan import Plan
from ..result.notes import Notes


class Options(NamedTuple):
    fuse: bool = True
    check: bool = False
    profile: bool = False
    # Keep the first output of every node, and those that `look` names as wires.
    previews: bool = False
    look: frozenset[str] = frozenset()
    # The nodes whose indirect launches have proved too large for one dispatch.
    split: frozenset[str] = frozenset()
    # For an export: no `expect` nodes, no variables, and nothing that only this driver likes.
    export: bool = False
    # For a pass that the editor plays: every input and number may differ in a replay.
    playing: bool = False
    probe: Probe | None = None


class Varying(NamedTuple):
    """What may differ in a replay: these inputs' values, these numbers, and any count.

    With `operands`, so may the numbers that cost nothing to keep adjustable. With `bake`, work that
    depends on none of them is done once, and its results become constants.
    """

    inputs: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    operands: bool = False
    bake: bool = False


@dataclass(frozen=True, eq=False)
class Segment:
    """The work between two read-backs. No later stage needs the storages in `dropped`."""

    plan: Plan
    executable: Executable
    dropped: tuple[Storage, ...]


@dataclass(frozen=True, eq=False)
class Readback:
    """A node downloads a buffer into a variable. If that is pinned, this guards what follows."""

    node: str
    buffer: Buffer
    variable: Variable


# A tuple of variables is worked out on the host, each from those before it.
Stage: TypeAlias = Segment | Readback | tuple[Variable, ...]


@dataclass(frozen=True, eq=False)
class Recording:
    """Stages to go through in order, and then checks to judge and outputs to hand over.

    `inputs`, `step` and `moment` stand for the values of each run, and `numbers` are the variables
    that a replay may set. `retained` has the outputs that are kept to be looked at or cached, by
    node and port. `rows` has the variable length of each of those and of the outputs, if it has
    one. There are no `stages` if there would be too many. It holds only while its `files` are
    unchanged.
    """

    graph: Resolved
    options: Options
    inputs: Mapping[str, Buffer]
    step: Buffer | None
    moment: Variable | None
    # Stands for each pass's `HostCalls`, if the graph has a host node.
    host_calls: Variable | None
    numbers: Mapping[str, Variable]
    stages: tuple[Stage, ...] | None
    checks: tuple[Check, ...]
    outputs: Mapping[str, Buffer]
    retained: Mapping[str, Mapping[str, Buffer]]
    rows: Mapping[Buffer, Variable]
    # The lengths that a replay may leave on the GPU, where a report can look them up.
    loose: Mapping[Variable, Count]
    files: tuple[tuple[Path, Stamp], ...]
    notes: Notes

    @property
    def is_current(self) -> bool:
        return all(stamp(path) == then for path, then in self.files)


@dataclass(slots=True)
class RunState:
    """What one run has: its memory, the variables whose `values` are not those of the trace, and
    the passes that each loop made.
    """

    held: Held = field(default_factory=dict)
    values: dict[Variable, Any] = field(default_factory=dict)
    passes: Counter[Loop] | None = None

    def run(self, executable: Executable) -> None:
        executable.run(self.held)
        if executable.passes:
            self.passes = executable.passes + (self.passes or Counter())

    def settled(self, buffer: Buffer, rows: Variable | None = None) -> Buffer:
        """A buffer of the trace as one that has this run's values, and keeps them."""
        storage, shape = buffer.storage, buffer.shape
        if storage.variable is not None:
            own = Storage(storage.nbytes, data=self.values.get(storage.variable, storage.data))
        elif (block := self.held.get(storage)) is not None:
            own = Storage(storage.nbytes, block)
        else:
            own = storage
        if rows is not None:
            shape = (self.values.get(rows, rows.value), *shape[1:])
        elif own is storage:
            return buffer
        return Buffer(
            shape,
            buffer.dtype,
            own,
            channels=buffer.channels,
            tag=buffer.tag,
            channel_axis=buffer.channel_axis,
            queues=buffer.queues,
            channels_known=buffer.channels_known,
            narrow=buffer.narrow,
        )
