"""What a trace records: launches, clears, copies and loops over storage that is written once.

An op names the storages that it reads and writes, and that is all that the plan needs in order to
drop, move, fuse and order it. A launch holds terms and not yet a shader: the text is generated
last, once fusion has settled what the launch does.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeAlias

from .alarms import Judge
from .buffer import Buffer, Storage
from .dispatch import Geometry
from .limits import Limits
from .packing import Packed
from .shader import Shader
from .terms import Term
from .uses import Uses
from .variables import Variable


class ShaderBuilder(Protocol):
    """Whatever can write the shader of a launch."""

    @property
    def name(self) -> str: ...

    def build(self, launch: "Launch", limits: Limits) -> Shader: ...


@dataclass(frozen=True)
class Store:
    """An output that the kernel writes through a function, one call for each element.

    The function also computes `results` at that position: elementwise work that follows the
    kernel. The elementwise kernel itself has results and no `value`.
    """

    size: int
    value: Buffer | None
    results: tuple[tuple[Buffer, Term], ...] = ()
    # Whether the results may read other buffers.
    loads: bool = True

    @property
    def buffers(self) -> list[Buffer]:
        value = [] if self.value is None else [self.value]
        return [*value, *(buffer for buffer, _ in self.results)]


@dataclass(frozen=True)
class Change:
    """`after` starts as a copy of `before`. The plan skips the copy where nothing can tell."""

    before: Buffer
    after: Buffer
    coherent: bool = False


@dataclass(eq=False)
class Launch:
    """One kernel over one geometry, with its arguments by name.

    `uses` and `cost` sum up the terms in `loads` and `stores`. The plan fills in the last four
    fields: the terms that stand in for storages, the outputs that need no memory after all, the
    other nodes whose work this launch does, and the storages that it finds or leaves packed.
    """

    node: str
    kernel: ShaderBuilder
    geometry: Geometry
    pinned: bool = False
    reads: dict[str, Buffer] = field(default_factory=dict)
    writes: dict[str, Buffer] = field(default_factory=dict)
    changes: dict[str, Change] = field(default_factory=dict)
    scratch: dict[str, Buffer] = field(default_factory=dict)
    loads: dict[str, Term] = field(default_factory=dict)
    stores: dict[str, Store] = field(default_factory=dict)
    uniforms: dict[str, Any] = field(default_factory=dict)
    # The format of each argument that the shader sees as an image.
    images: dict[str, str] = field(default_factory=dict)
    uses: Uses = field(default_factory=dict)
    cost: int = 0
    inlined: dict[Storage, Term] = field(default_factory=dict)
    unwritten: frozenset[Storage] = frozenset()
    fused: tuple[str, ...] = ()
    packed: Packed = field(default_factory=dict)

    @property
    def elementwise(self) -> Store | None:
        """Its only store, if the launch does nothing but evaluate terms."""
        store = next(iter(self.stores.values()), None)
        return store if store and store.value is None else None

    @property
    def terms(self) -> list[Term]:
        """All the elementwise work that it does."""
        results = [term for store in self.stores.values() for _, term in store.results]
        return [*self.loads.values(), *results, *self.inlined.values()]

    @property
    def whole_inputs(self) -> list[Storage]:
        """What it reads other than through terms, and so needs in memory."""
        buffers = [*self.reads.values(), *self.scratch.values()]
        buffers += [change.before for change in self.changes.values()]
        groups = self.geometry.indirect
        return [buffer.storage for buffer in [*buffers, groups] if buffer is not None]

    @property
    def inputs(self) -> list[Storage]:
        return [*self.whole_inputs, *self.uses]

    @property
    def outputs(self) -> list[Storage]:
        buffers = [*self.writes.values(), *(change.after for change in self.changes.values())]
        buffers += [buffer for store in self.stores.values() for buffer in store.buffers]
        return [buffer.storage for buffer in buffers if buffer.storage not in self.unwritten]

    @property
    def nbytes(self) -> int:
        """The memory that its inputs and outputs take."""
        return sum(
            s.nbytes // 4 * self.packed[s].itemsize if s in self.packed else s.nbytes
            for s in {*self.inputs, *self.outputs}
        )

    def copy(self) -> "Launch":
        return replace(self, stores=dict(self.stores), inlined=dict(self.inlined))


@dataclass(frozen=True, eq=False)
class Clear:
    """Fill a storage with zero bytes."""

    node: str
    target: Storage

    @property
    def inputs(self) -> list[Storage]:
        return []

    @property
    def outputs(self) -> list[Storage]:
        return [self.target]


@dataclass(frozen=True, eq=False)
class Copy:
    """Fill a storage with the first bytes of another."""

    node: str
    source: Storage
    target: Storage

    @property
    def inputs(self) -> list[Storage]:
        return [self.source]

    @property
    def outputs(self) -> list[Storage]:
        return [self.target]


@dataclass(frozen=True)
class Carry:
    """A value that goes round a loop: the body reads `current` and writes `following`."""

    initial: Storage
    current: Storage
    following: Storage


@dataclass(frozen=True, eq=False)
class Loop:
    """Run `body` up to `count` times, stopping after a pass that leaves `until` true.

    `results` maps each storage that the loop makes to the body's storage whose last value it
    takes, and `passes` gets the number of passes as an int32. A replay may change the count
    if it is a variable.
    """

    node: str
    body: tuple["Op", ...]
    carries: tuple[Carry, ...]
    results: dict[Storage, Storage]
    count: int | Variable
    passes: Storage
    until: Storage | None = None

    @property
    def captured(self) -> list[Storage]:
        """What the body reads from outside, or passes on from there untouched."""
        own = {carry.current for carry in self.carries}
        own.update(storage for op in self.body for storage in op.outputs)
        read = [storage for op in self.body for storage in op.inputs]
        read += [*self.results.values(), *(carry.following for carry in self.carries)]
        read += [self.until] if self.until else []
        return [storage for storage in dict.fromkeys(read) if storage not in own]

    @property
    def inputs(self) -> list[Storage]:
        return [*(carry.initial for carry in self.carries), *self.captured]

    @property
    def outputs(self) -> list[Storage]:
        return [*self.results, self.passes]


Op: TypeAlias = Launch | Clear | Copy | Loop


@dataclass(frozen=True)
class Check:
    """A look that the host takes at small buffers once the results are ready.

    If the buffer is a status that starts as the zeros of `start`, a loop carries it through all
    of its passes. Any other check sees a loop's last pass. With `groups`, its first three words
    are the groups that this storage gave an indirect launch.
    """

    node: str
    judge: Judge
    buffers: tuple[Buffer, ...]
    start: Clear | None = None
    groups: Storage | None = None
