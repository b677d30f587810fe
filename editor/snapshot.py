"""What the last run showed, as plain data. The worker makes it and the window draws it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from kernelwire.errors import KernelwireError

from .engine import Array, Form, LaunchReport, Limits, NodeReport, top_level


@dataclass(frozen=True, eq=False)
class Preview:
    """A thumbnail or summary of a value. Snapshots share the object while the value is unchanged.

    `data` is H×W×4 bytes for a picture, points or a plot, and for queues each one's fill from 0 to
    1. `text` is the whole of a number or a text, and a caption for the others.
    """

    kind: Literal["picture", "points", "plot", "queue", "number", "text"]
    form: Form
    text: str = ""
    data: Array | None = None


@dataclass(frozen=True, eq=False)
class Refresh:
    """News of a few nodes of a playing graph. `warnings` and `reads` come once for all nodes."""

    nodes: Mapping[str, NodeReport] = field(default_factory=dict)
    previews: Mapping[str, Preview] = field(default_factory=dict)
    warnings: tuple[str, ...] | None = None
    reads: frozenset[str] | None = None

    def then(self, later: "Refresh") -> "Refresh":
        return Refresh(
            {**self.nodes, **later.nodes},
            {**self.previews, **later.previews},
            self.warnings if later.warnings is None else later.warnings,
            self.reads if later.reads is None else later.reads,
        )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Everything is by node id, which inside a subgraph or a loop is like "outer.inner".

    A `stale` node has failed, or waits for one that has, and keeps the preview and the launches of
    its last good run. While Fuse is on, each of `fused` would run as one launch, and `fusion` is
    the launches and the GPU time of such a run. `limits` is None until the device has answered.
    """

    nodes: Mapping[str, NodeReport] = field(default_factory=dict)
    previews: Mapping[str, Preview] = field(default_factory=dict)
    errors: Mapping[str, KernelwireError] = field(default_factory=dict)
    stale: frozenset[str] = frozenset()
    fused: tuple[frozenset[str], ...] = ()
    fusion: tuple[int, float] | None = None
    limits: Limits | None = None
    warnings: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    step: int = 0
    # Whether some times include the work that a driver puts off until a program's first launch.
    is_cold: bool = False
    # Which of "clock", "mouse", "key" and "video" the graph read.
    reads: frozenset[str] = frozenset()
    # In the midst of a first run, the number of nodes that have run and that of all.
    progress: tuple[int, int] | None = None

    def launches(self, id: str) -> list[LaunchReport]:
        """The node's launches, the main one first, whether it ran just now or earlier."""
        report = self.nodes.get(id)
        return (report.launches or report.cached_launches) if report else []

    def gpu_ms(self, id: str) -> float | None:
        """The time of the node's launches, which include those of the nodes inside it."""
        times = [one.gpu_ms * one.runs for one in self.launches(id) if one.gpu_ms is not None]
        return sum(times) if times else None

    def form(self, id: str, port: str | None = None) -> Form | None:
        """The shape and type on an output, by default the first."""
        outputs = self.nodes[id].outputs if id in self.nodes else {}
        return outputs.get(port) if port else next(iter(outputs.values()), None)

    def refreshed(self, news: Refresh, step: int) -> "Snapshot":
        whole = Refresh(self.nodes, self.previews, self.warnings, self.reads).then(news)
        return replace(self, step=step, **vars(whole))

    def after(self, earlier: "Snapshot") -> "Snapshot":
        """This run, completed with the previews that it did not make again."""
        nodes, stale = dict(self.nodes), set()
        for id, old in earlier.nodes.items():
            top = self.nodes.get(top_level(id))
            if top is None or top.type != earlier.nodes[top.id].type:
                continue
            report = nodes.get(id, NodeReport(id, old.type, "skipped"))
            if top.status in ("failed", "skipped") and (old.outputs or id in earlier.previews):
                # A launch that ran and was then judged wrong is the one to show.
                launches = [] if report.launches else earlier.launches(id)
                nodes[id] = replace(report, cached_launches=launches, outputs=old.outputs)
                stale.add(id)
        previews = {
            id: preview
            for id, preview in earlier.previews.items()
            if id in nodes and nodes[id].type == earlier.nodes[id].type
        }
        return replace(
            self,
            nodes=nodes,
            previews=previews | dict(self.previews),
            stale=frozenset(stale),
            fused=tuple(group for group in earlier.fused if group <= nodes.keys()),
            fusion=earlier.fusion,
        )
