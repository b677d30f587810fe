"""Finding the quickest dispatch setting of each node on this device.

The graph is run once, for the values on each node's wires. A node is then cut out with those as its
inputs and timed under each setting, so a trial costs only its own launches.
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from ..errors import DeviceLostError, GraphError, KernelwireError, suggest
from ..gpu.device import device
from ..graph import Bound, Document, Node, overridden
from ..ir.dispatch import Dispatch, triple
from ..ir.limits import Triple
from ..overwrites import Overwrites
from ..result import LaunchReport, Result, top_level
from ..runtime.session import HasDocument, tuned_session
from ..runtime.writing import files_read
from ..trace.bodies import resolve_valid
from ..trace.tunings import remember, tunings_path

ROWS = [(32,), (64,), (128,), (256,), (512,), (1024,)]
TILES = [(8, 8), (16, 8), (16, 16), (32, 4), (32, 8), (64, 4), (32, 32)]
PER_THREAD = [1, 4, 16]
RUNS = 5
# A setting must be this much quicker than the engine's choice, or the difference may be noise.
MARGIN = 0.95
# An idle card needs this long under load to reach its clock.
WARM_UP = 0.7


@dataclass(frozen=True)
class Trial:
    """One setting and the node's time with it, or why it was `rejected`.

    The engine's own choice has no `setting`.
    """

    setting: Dispatch | None
    local: Triple
    per_thread: int
    gpu_ms: float | None = None
    rejected: str | None = None


@dataclass(frozen=True)
class Tuning:
    """The trials of one node, the engine's own choice first, and the one that `auto` now uses."""

    node: str
    trials: tuple[Trial, ...]
    best: Trial


def tune(
    graph: HasDocument | Document,
    node: str | None = None,
    inputs: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
) -> list[Tuning]:
    """Try settings on one node, or on each that has a launch, and remember the best.

    A setting that changes one bit of the node's results is rejected. Nothing is written to the
    graph: `auto` finds the setting by device, kernel and size class.
    """
    document = overridden(graph if isinstance(graph, Document) else graph.document, params or {})
    checked = resolve_valid(document)
    resolved = checked.resolved
    Overwrites(files_read(checked, inputs or {})).check(tunings_path())
    if node is not None and top_level(node) not in resolved.nodes:
        raise GraphError(f"there is no node {node!r}. {suggest(node, resolved.nodes)}")
    tunings: list[Tuning] = []
    session = tuned_session(document, {}, cache=True)
    for id, bound in resolved.nodes.items():
        if node is not None and id != top_level(node):
            continue
        wires = {str(wire) for wire in bound.wires.values()}
        around = session.inspect(inputs, previews=False, profile=False, look=wires)
        if any(wire.port not in around.buffers.get(wire.node, ()) for wire in bound.wires.values()):
            raise around.errors[0]
        if bound.type.family != "graph" or "graph" in bound.params:
            tunings += _IsolatedNode(document, bound, around).tunings(node)
    return tunings


class _IsolatedNode:
    """One node of a graph by itself, with its inputs on the GPU."""

    def __init__(self, document: Document, bound: Bound, around: Result) -> None:
        id, node = bound.id, bound.node
        sources = {wire: f"{id} {number}" for number, wire in enumerate({*bound.wires.values()})}
        if bound.dispatch.mode != "indirect":
            node = node.model_copy(update={"dispatch": None})
        node = node.rewired({socket: sources[wire] for socket, wire in bound.wires.items()})
        nodes = {id: node, **{source: Node(type="input") for source in sources.values()}}
        self._document, self._id = replace(document, nodes=nodes), id
        self._inputs = {name: around.buffers[w.node][str(w.port)] for w, name in sources.items()}
        self._look = [f"{id}.{port.name}" for port in bound.ports.outputs]

    def _runs(self, settings: Mapping[str, Dispatch]) -> Iterator[Result]:
        session = tuned_session(self._document, settings)
        while True:
            result = session.inspect(self._inputs, previews=False, look=self._look)
            if result.errors:
                raise result.errors[0]
            yield result

    def _bits(self, result: Result) -> dict[str, bytes]:
        buffers = result.buffers.get(self._id, {})
        return {port: buffer.numpy().tobytes() for port, buffer in buffers.items()}

    def tunings(self, only: str | None) -> Iterator[Tuning]:
        runs = self._runs({})
        first = next(runs)
        mains = {one.node: one for one in first.launches if one.main and one.mode == "auto"}
        if mains and not device().limits.software:
            end = time.perf_counter() + WARM_UP
            while time.perf_counter() < end:
                next(runs)
        for id, launch in mains.items():
            if only in (None, id, self._id):
                key = first.nodes[id].tuning
                own = Trial(None, launch.local, launch.per_thread, _time(runs, id))
                expected = self._bits(first)
                settings = _settings(launch, first.nodes[id].type)
                trials = [self._trial(id, key, setting, expected) for setting in settings]
                timed = [t for t in trials if t.gpu_ms and t.gpu_ms < MARGIN * (own.gpu_ms or 0)]
                best = min(timed, key=lambda trial: trial.gpu_ms or 0, default=own)
                remember(key, best.setting)
                yield Tuning(id, (own, *trials), best)

    def _trial(self, id: str, key: str, setting: Dispatch, expected: dict[str, bytes]) -> Trial:
        trial = Trial(setting, triple(setting.local or 1), setting.per_thread or 1)
        runs = self._runs({key: setting})
        try:
            result = next(runs)
        except DeviceLostError:
            raise
        except KernelwireError as error:
            return replace(trial, rejected=error.reason)
        if not result.nodes[id].tuned:
            return replace(trial, rejected="the node refuses it.")
        if self._bits(result) != expected:
            return replace(trial, rejected="it changes the result.")
        return replace(trial, gpu_ms=_time(runs, id))


def _time(runs: Iterator[Result], id: str) -> float:
    return median(next(runs).nodes[id].gpu_ms or 0 for _ in range(RUNS))


def _settings(launch: LaunchReport, kind: str) -> list[Dispatch]:
    """A user's kernel decides for itself what a thread does, so only its local size is tried."""
    counts = PER_THREAD if kind != "kernel" else [1]
    shapes = [("auto", local) for local in ROWS] if launch.flat else [("cover", t) for t in TILES]
    return [
        Dispatch.model_validate({"mode": mode, "local": list(local), "per_thread": count})
        for mode, local in shapes
        for count in counts
    ]
