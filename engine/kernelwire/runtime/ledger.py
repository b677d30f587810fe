"""What a walk notes about nodes and launches, and the reports that a run makes of that."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..errors import KernelwireError
from ..kernel.buffer import Form
from ..kernel.dispatch import Geometry
from ..kernel.ops import Launch, Loop, Op
from ..kernel.shader import Shader
from ..kernel.told import Ran
from .executor import Segment
from .report import LaunchReport, NodeReport, Reports, Status

# A loop that is traced pass by pass is reported by its first launches.
MAX_LAUNCHES = 50_000


def top_level(id: str) -> str:
    return id.partition(".")[0]


@dataclass(frozen=True)
class Measured:
    """What differs between runs of one recording."""

    times: Mapping[Hashable, float]
    passes: Mapping[Loop, int]
    errors: Mapping[str, KernelwireError]
    skipped: set[str]
    # Warnings of the walk, which hold for every pass, and those of this pass's checks.
    standing: list[tuple[str, str]]
    found: list[tuple[str, str]]

    @property
    def warnings(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys([*self.standing, *self.found]))


@dataclass
class Ledger:
    types: dict[str, str] = field(default_factory=dict)
    forms: dict[str, dict[str, Form]] = field(default_factory=dict)
    errors: dict[str, KernelwireError] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)
    cached: dict[str, NodeReport] = field(default_factory=dict)
    warnings: list[tuple[str, str]] = field(default_factory=list)
    tunings: dict[str, str] = field(default_factory=dict)
    tuned: set[str] = field(default_factory=set)
    has_indirect: bool = False
    _launches: list[tuple[Launch, Shader, Loop | None]] = field(default_factory=list)
    _launching: set[str] = field(default_factory=set)
    _baked: set[str] = field(default_factory=set)

    def recorded(self, ops: Iterable[Op]) -> None:
        for op in ops:
            if isinstance(op, Loop):
                self.recorded(op.body)
            elif isinstance(op, Launch):
                self._launching.add(op.node)

    def planned(self, segment: Segment, baked: bool) -> None:
        launches = segment.launches()
        if baked:
            self._baked.update(id for one, _, _ in launches for id in (one.node, *one.fused))
        elif len(self._launches) < MAX_LAUNCHES:
            self._launches += launches
            self.has_indirect |= any(one.geometry.indirect is not None for one, _, _ in launches)

    def reports(self, measured: Measured) -> Reports:
        launches = [_launch_report(*entry, measured) for entry in self._launches]
        own, hosts, warnings = defaultdict(list), {}, defaultdict(list)
        for launch in launches:
            for id in _with_parents(launch.node):
                own[id].append(launch)
            hosts.update({id: launch.node for guest in launch.fused for id in _with_parents(guest)})
        for node, message in measured.warnings:
            for id in _with_parents(node):
                warnings[id].append(f"{node[len(id) + 1 :]}: {message}" if id != node else message)
        errors = {
            id: error
            for top, error in measured.errors.items()
            for id in _with_parents(error.node or top)
        }
        nodes = {}
        for id, kind in self.types.items():
            if id in self.cached:
                nodes[id] = self.cached[id]
                continue
            status = self._status(id, id in errors, id in own, id in hosts, measured.skipped)
            ordered = own[id] if id not in self._launching else sorted(own[id], key=_not_main)
            nodes[id] = NodeReport(
                id,
                kind,
                status,
                ordered,
                self.forms.get(id, {}),
                warnings[id],
                errors.get(id),
                fused_into=hosts[id] if status == "fused" else None,
                tuned=id in self.tuned,
                tuning=self.tunings.get(id, ""),
            )
        return nodes, launches

    def _status(self, id: str, failed: bool, ran: bool, fused: bool, skipped: set[str]) -> Status:
        options: list[tuple[Status, bool]] = [
            ("failed", failed),
            ("skipped", top_level(id) in skipped),
            ("ran", ran),
            ("fused", fused),
            ("cached", id in self._baked),
            ("skipped", id in self._launching),
        ]
        return next((status for status, applies in options if applies), "ran")


def _not_main(launch: LaunchReport) -> bool:
    return not launch.main


def _with_parents(id: str) -> list[str]:
    parts = id.split(".")
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]


def _as_it_ran(geometry: Geometry) -> Geometry:
    if geometry.indirect is not None and isinstance(geometry.indirect.tag, Ran):
        return replace(geometry, groups=geometry.indirect.tag.groups)
    return geometry


def _launch_report(
    launch: Launch, shader: Shader, loop: Loop | None, measured: Measured
) -> LaunchReport:
    geometry = _as_it_ran(launch.geometry)
    return LaunchReport(
        node=launch.node,
        kernel=launch.kernel.name,
        mode=geometry.mode,
        local=geometry.local,
        groups=geometry.groups,
        per_thread=geometry.per_thread,
        threads=geometry.threads,
        idle=geometry.idle,
        uncovered=0 if geometry.mode == "indirect" else geometry.uncovered,
        extent=geometry.extent,
        flat=geometry.flat,
        shared_bytes=shader.shared_bytes,
        nbytes=sum(storage.nbytes for storage in {*launch.inputs, *launch.outputs}),
        gpu_ms=measured.times.get(launch),
        runs=measured.passes.get(loop, 0) if loop else 1,
        main=geometry.main,
        fused=tuple(id for id in dict.fromkeys(launch.fused) if id != launch.node),
        _text=shader.text,
        _binary=shader.binary,
    )
