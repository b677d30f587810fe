"""What a run gives back: its outputs, and a report of every node and launch."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeAlias

from ..errors import GraphError, KernelwireError, suggest
from ..kernel.buffer import Buffer, Form, Shaped
from ..kernel.dispatch import Mode
from ..kernel.limits import Triple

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


class MissingOutput(GraphError, KeyError):
    """A result has no output of that name."""


class Result(Mapping[str, Any]):
    """The graph's outputs by name: NumPy arrays, or buffers if they were not downloaded.

    `forms` tells which of them are pictures, and `step` is the number of the last pass. `files`
    were read, and `written` were written. `Session.inspect` fills `errors` and `buffers`, which
    holds values by node and port.
    """

    def __init__(
        self,
        outputs: dict[str, Buffer],
        download: bool,
        reports: Callable[[], Reports],
        warnings: list[str],
        device: str,
        step: int,
    ) -> None:
        self._outputs: Mapping[str, Any] = outputs
        self._forms: Mapping[str, Shaped] = outputs
        if download:
            self._outputs = {name: buffer.numpy() for name, buffer in outputs.items()}
            self._forms = self.forms
        self._build = reports
        self.warnings, self.device, self.step = warnings, device, step
        self.errors: list[KernelwireError] = []
        self.buffers: dict[str, dict[str, Buffer]] = {}
        self.files: list[Path] = []
        self.written: list[Path] = []

    @property
    def forms(self) -> dict[str, Form]:
        return {name: self._forms[name].form for name in self._outputs}

    @cached_property
    def _reports(self) -> Reports:
        return self._build()

    @property
    def nodes(self) -> dict[str, NodeReport]:
        return self._reports[0]

    @property
    def launches(self) -> list[LaunchReport]:
        """Every launch, in order."""
        return self._reports[1]

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str) or name not in self._outputs:
            raise MissingOutput(f"there is no output {name!r}. {suggest(str(name), self._outputs)}")
        return self._outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    def __getstate__(self) -> dict[str, Any]:
        """With the reports made, since what makes them holds on to the GPU's objects."""
        return vars(self) | {"_reports": self._reports, "_build": None}

    def __repr__(self) -> str:
        return f"<Result {', '.join(f'{n}: {form.describe()}' for n, form in self.forms.items())}>"

    def to_dict(self) -> dict[str, Any]:
        """The report, as `--report` writes it."""
        return {
            "device": self.device,
            "step": self.step,
            "nodes": {id: node.to_dict() for id, node in self.nodes.items()},
            "launches": [launch.to_dict() for launch in self.launches],
            "warnings": self.warnings,
            "written": [str(path) for path in self.written],
        }
