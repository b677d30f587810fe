"""The report of one launch, and of one node."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeAlias

from ..errors import GraphError, KernelwireError
from ..ir.buffer import Form
from ..ir.dispatch import Mode
from ..ir.findings import Finding
from ..ir.limits import Triple

Status: TypeAlias = Literal["ran", "fused", "cached", "skipped", "failed"]


@dataclass(frozen=True)
class LaunchReport:
    """One launch.

    `extent` counts the elements that it lies over; a `flat` launch numbers threads and elements in
    one row. `idle` threads have no element and `uncovered` elements no thread. `nbytes` is the size
    of its buffers. In a loop it has `runs`, and `gpu_ms` is their mean. `main` marks the launch
    that the node's dispatch setting governs, and `fused` names the other nodes that it does.
    """

    node: str
    kernel: str
    mode: Mode
    local: Triple
    groups: Triple
    per_thread: int
    threads: int
    idle: int
    uncovered: int
    extent: Triple
    flat: bool
    shared_bytes: int
    nbytes: int
    gpu_ms: float | None
    runs: int
    main: bool
    fused: tuple[str, ...]
    _text: str = field(repr=False)
    _binary: bytes | None = field(repr=False)

    def glsl(self) -> str:
        """The whole shader."""
        if self._binary:
            raise GraphError("this launch came from a SPIR-V file, and has no GLSL.", self.node)
        return self._text

    def spirv(self) -> bytes:
        from ..glsl import spirv

        return self._binary or spirv.compile(self._text)

    def spirv_asm(self) -> str:
        from ..glsl import spirv

        return spirv.disassemble(self.spirv())

    def to_dict(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}


@dataclass(frozen=True)
class NodeReport:
    """One node. Those in a subgraph or a loop have ids like "outer.inner".

    `launches` has the main launch first, then the others in order. A fused node has none and names
    the node that it is `fused_into`; a cached one has those of its last run in `cached_launches`.
    A node is skipped when nothing reads it, or when one that it reads has failed.
    """

    id: str
    type: str
    status: Status
    launches: list[LaunchReport] = field(default_factory=list)
    outputs: dict[str, Form] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: KernelwireError | None = None
    fused_into: str | None = None
    cached_launches: list[LaunchReport] = field(default_factory=list)
    # Whether `auto` stood for a tuned setting, and the name under which one is kept.
    tuned: bool = False
    tuning: str = field(default="", repr=False)
    # What checked mode found in it or in the nodes that it holds, as data.
    findings: list[Finding] = field(default_factory=list, repr=False)

    @property
    def gpu_ms(self) -> float | None:
        """The time of all of its launches, if the run was profiled."""
        times = [one.gpu_ms * one.runs for one in self.launches if one.gpu_ms is not None]
        return sum(times) if times else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "type": self.type,
            "status": self.status,
            "launches": [launch.to_dict() for launch in self.launches],
            "outputs": {
                port: {"shape": form.shape, "dtype": str(form.dtype)}
                for port, form in self.outputs.items()
            },
            "warnings": self.warnings,
            "error": self.error and str(self.error),
            "fused_into": self.fused_into,
            "tuned": self.tuned,
        }


Reports: TypeAlias = tuple[dict[str, NodeReport], list[LaunchReport]]


def top_level(id: str) -> str:
    """The node of the whole graph that has, or holds the node that has, this id."""
    return id.partition(".")[0]
