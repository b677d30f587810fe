"""Building reports, from what a trace noted of its nodes and what one run of it measured.

`Notes` belong to a recording and are shared by all its replays; `Measured` is what one run adds.
The reports are put together only when someone asks for them, so a replay pays nothing for them.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from ..errors import KernelwireError
from ..grid import Grid
from ..ir.buffer import Form, Storage
from ..ir.findings import Finding, FindingText
from ..ir.limits import Triple
from ..ir.ops import Launch, Loop, Op
from ..ir.shader import Shader
from ..ir.variables import Variable
from ..kernel.padding import Count
from .reports import LaunchReport, NodeReport, Reports, Status, top_level

# A loop that is traced pass by pass is reported by its first launches.
MAX_LAUNCHES = 50_000

# With its shader, and the innermost loop that it is in.
Planned: TypeAlias = tuple[Launch, Shader, Loop | None]


@dataclass
class Notes:
    """What a trace found out about its nodes, by their ids. `rows` has variable lengths by port."""

    types: dict[str, str] = field(default_factory=dict)
    forms: dict[str, dict[str, Form]] = field(default_factory=dict)
    rows: dict[tuple[str, str], Variable] = field(default_factory=dict)
    errors: dict[str, KernelwireError] = field(default_factory=dict)
    skipped: set[str] = field(default_factory=set)
    cached: dict[str, NodeReport] = field(default_factory=dict)
    warnings: list[tuple[str, str]] = field(default_factory=list)
    tunings: dict[str, str] = field(default_factory=dict)
    # The live sources that each top-level node has read: clock, mouse, key, video.
    live: dict[str, frozenset[str]] = field(default_factory=dict)
    # What the file of each output that has a spacing or a channel axis is to say.
    grids: dict[str, Grid] = field(default_factory=dict)
    tuned: set[str] = field(default_factory=set)
    launches: list[Planned] = field(default_factory=list)
    # The launches that ran once, to make constants.
    baked: list[Planned] = field(default_factory=list)
    # The nodes that described a launch, whether or not it was kept.
    launching: set[str] = field(default_factory=set)

    def recorded(self, ops: Iterable[Op]) -> None:
        for op in ops:
            if isinstance(op, Loop):
                self.recorded(op.body)
            elif isinstance(op, Launch):
                self.launching.add(op.node)

    def planned(self, launches: list[Planned], baked: bool) -> None:
        own = self.baked if baked else self.launches
        if len(own) < MAX_LAUNCHES:
            own += launches

    def reuse(self, reports: Sequence[NodeReport], warnings: Sequence[tuple[str, str]]) -> None:
        """These nodes' results came from the cache."""
        self.cached |= {report.id: report for report in reports}
        self.types |= {report.id: report.type for report in reports}
        self.warnings += warnings


@dataclass(slots=True)
class Measured:
    """What differs between runs of one recording.

    `found` has the warnings of this run's checks, `groups` those of each indirect launch by its
    storage, and `values` the variables that differ from the trace's. `counts` are still on the GPU.
    """

    notes: Notes
    errors: Mapping[str, KernelwireError]
    skipped: set[str]
    found: list[tuple[str, str]]
    times: Mapping[Hashable, float]
    passes: Mapping[Loop, int]
    groups: Mapping[Storage, Triple]
    values: Mapping[Variable, Any]
    counts: dict[Variable, Count] = field(default_factory=dict)

    @property
    def warnings(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys([*self.notes.warnings, *self.found]))

    def reports(self) -> Reports:
        notes = self.notes
        launches = [self._launch_report(*planned) for planned in notes.launches]
        own, fused_into = _by_node(launches)
        baked, baked_into = _by_node(self._launch_report(*planned) for planned in notes.baked)
        warnings = defaultdict(list)
        for node, message in self.warnings:
            for id in _with_parents(node):
                warnings[id].append(f"{node[len(id) + 1 :]}: {message}" if id != node else message)
        findings = self._findings()
        errors = {
            id: error
            for top, error in self.errors.items()
            for id in _with_parents(error.node or top)
        }
        nodes = {}
        for id, kind in notes.types.items():
            if id in notes.cached:
                nodes[id] = notes.cached[id]
                continue
            statuses: list[tuple[Status, bool]] = [
                ("failed", id in errors),
                ("skipped", top_level(id) in self.skipped),
                ("ran", id in own),
                ("fused", id in fused_into),
                ("cached", id in baked or id in baked_into),
                ("skipped", id in notes.launching),
            ]
            status: Status = next((status for status, applies in statuses if applies), "ran")
            nodes[id] = NodeReport(
                id,
                kind,
                status,
                launches=self._main_first(id, own.get(id, [])),
                outputs=self._forms(id),
                warnings=warnings[id],
                error=errors.get(id),
                fused_into=fused_into[id] if status == "fused" else None,
                cached_launches=self._main_first(id, baked.get(id, []))
                if status == "cached"
                else [],
                tuned=id in notes.tuned,
                tuning=notes.tunings.get(id, ""),
                findings=findings.get(id, []),
            )
        return nodes, launches

    def _findings(self) -> dict[str, list[Finding]]:
        found = [
            (error.node or top, finding)
            for top, error in self.errors.items()
            for finding in getattr(error, "findings", ())
        ]
        found += [(id, text.finding) for id, text in self.warnings if isinstance(text, FindingText)]
        by_node = defaultdict(list)
        for node, finding in found:
            for id in _with_parents(node):
                by_node[id].append(replace(finding, node=node))
        return by_node

    def _main_first(self, id: str, launches: list[LaunchReport]) -> list[LaunchReport]:
        """A node that only holds others has their launches, which stay in order."""
        if id not in self.notes.launching:
            return launches
        return sorted(launches, key=lambda launch: not launch.main)

    def _forms(self, id: str) -> dict[str, Form]:
        forms = dict(self.notes.forms.get(id, {}))
        for port, form in forms.items():
            if (rows := self.notes.rows.get((id, port))) is None:
                continue
            count = self.counts.get(rows)
            length = count.read() if count else self.values.get(rows, rows.value)
            forms[port] = replace(form, shape=(length, *form.shape[1:]))
        return forms

    def _launch_report(self, launch: Launch, shader: Shader, loop: Loop | None) -> LaunchReport:
        geometry = launch.geometry
        if geometry.indirect is not None:
            groups = self.groups.get(geometry.indirect.storage, geometry.groups)
            geometry = replace(geometry, groups=groups)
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
            nbytes=launch.nbytes,
            gpu_ms=self.times.get(launch),
            runs=self.passes.get(loop, 0) if loop else 1,
            main=geometry.main,
            fused=tuple(id for id in dict.fromkeys(launch.fused) if id != launch.node),
            _text=shader.text,
            _binary=shader.binary,
        )


def _by_node(
    launches: Iterable[LaunchReport],
) -> tuple[dict[str, list[LaunchReport]], dict[str, str]]:
    """Each node's launches, and for each fused node the one whose launch does its work."""
    own: dict[str, list[LaunchReport]] = {}
    fused_into = {}
    for launch in launches:
        for id in _with_parents(launch.node):
            own.setdefault(id, []).append(launch)
        fused_into.update(
            {id: launch.node for fused in launch.fused for id in _with_parents(fused)}
        )
    return own, fused_into


def _with_parents(id: str) -> list[str]:
    parts = id.split(".")
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]
