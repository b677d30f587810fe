"""`OpenDocument`: the session that runs the open document, and the buffers that it last gave.

The session has its cache on, so an edit runs only what it changes. The buffers of the last run stay
here for the viewer's queries, and a preview is made again only when the buffer behind it is new.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import networkx as nx

from kernelwire.errors import KernelwireError, NodeError

from ..engine import (
    Array,
    Document,
    Form,
    Live,
    LruCache,
    Node,
    NodeReport,
    Wire,
    ceil_div,
    dependencies,
    top_level,
)
from ..snapshot import Preview, Snapshot
from .defaults import with_defaults
from .gpu import Buffer, Result, Session, announce, device, is_queue, path_problems
from .kernels import Statistics, measure
from .previews import SIDE, preview
from .probes import MARK, probed
from .queries import Query
from .strided import Strided

# A first run has at most so many stages. Each needs the results before it to be in the cache
# still, so there are no more once those take so many bytes.
STAGES, STAGED_BYTES = 12, 2**28


@dataclass(frozen=True)
class RunRequest:
    """What to run. `opened` tells documents apart, and `path` is the entered body.

    `viewed` is an output in that body which the viewer needs. The run goes on by `steps` passes,
    which share `live` between them. With `retime`, nodes whose last times included compiling run
    again. With `staged`, a document's first run is made a few nodes at a time.
    """

    document: Document
    opened: int = 0
    path: tuple[str, ...] = ()
    viewed: Wire | None = None
    steps: int = 0
    reset: bool = False
    check: bool = False
    retime: bool = False
    live: Live | None = None
    staged: bool = False

    def edits_since(self, last: "RunRequest") -> dict[str, Node]:
        """The nodes that differ, or none if anything else does."""
        old, new = last.document.nodes, self.document.nodes
        rest = [replace(one, document=replace(one.document, nodes={})) for one in (self, last)]
        if old.keys() != new.keys() or rest[0] != replace(rest[1], reset=False):
            return {}
        return {id: node for id, node in new.items() if node is not old[id]}


@dataclass(frozen=True)
class ValueId:
    """A value: a node as reports name it, its output, and a field if that is a table.

    A query about it is also put to the value that it is compared `against`.
    """

    id: str
    port: str
    field: str | None = None
    against: "ValueId | None" = None


@dataclass(frozen=True, eq=False)
class Answer:
    """The result of a query: its `data`, and the statistics of the whole value.

    A queue, a scalar or an empty array has nothing but a `preview`.
    """

    source: ValueId
    query: Query
    form: Form
    data: Array | None = None
    stats: Statistics | None = None
    preview: Preview | None = None
    against: "Answer | None" = None


class OpenDocument:
    """`look` has the wires that a run must keep beside first outputs, and `cold` the nodes whose
    last times included compiling.
    """

    def __init__(self, opened: int = -1) -> None:
        self.request = RunRequest(Document(), opened)
        self.session = Session(Document(), cache=True)
        self.buffers: dict[str, dict[str, Buffer]] = {}
        self.look: list[str] = []
        self.cold: set[str] = set()
        self._probes: dict[str, Wire] = {}
        # The buffer behind each preview that was sent.
        self._shown: dict[str, object] = {}
        self._statistics = LruCache[object, Statistics](2)
        self._staged: int | None = 0

    def prepare(self, request: RunRequest) -> None:
        """Give the session the requested document, with probes if a body is entered."""
        request = replace(request, document=with_defaults(request.document))
        viewed = [request.viewed] if request.viewed else []
        document, self.request, self._probes = request.document, request, {}
        self.look = [] if request.path else [str(wire) for wire in viewed]
        if request.path:
            with suppress(KernelwireError):  # The run reports a body that cannot be read.
                document, self._probes = probed(document, request.path, viewed)
                self.look = [str(Wire(request.path[0], name)) for name in self._probes]
        self.session.graph = document

    def next_stage(self) -> tuple[int, int] | None:
        """Limit a first run to the nodes of its next stage, and give their number and that of all.

        None if the whole graph is to run.
        """
        document, done, self._staged = self.request.document, self._staged, None
        size = sum(buffer.nbytes for ports in self.buffers.values() for buffer in ports.values())
        if done is None or size >= STAGED_BYTES or self._probes:
            return None
        if not nx.is_directed_acyclic_graph(graph := dependencies(document)):
            return None
        nodes = document.nodes
        order = [id for id in nx.topological_sort(graph.reverse()) if nodes[id].type != "output"]
        done += ceil_div(len(order), STAGES)
        while done < len(order) and nodes[order[done - 1]].type == "input":
            done += 1
        if done >= len(order):
            return None
        self._staged = done
        self.session.graph = replace(document, nodes={id: nodes[id] for id in order[:done]})
        self.look += [str(wire) for node in nodes.values() for _, wire in node.wires()]
        return done, len(order)

    def keep(self, result: Result) -> dict[str, dict[str, Buffer]]:
        """Keep a run's buffers for the viewer, and give them by node and port."""
        path, buffers = self.request.path, {id: dict(ports) for id, ports in result.buffers.items()}
        for name, wire in self._probes.items():
            if (buffer := buffers.get(path[0], {}).pop(name, None)) is not None and wire.port:
                buffers.setdefault(".".join([*path, wire.node]), {})[wire.port] = buffer
        self.buffers |= buffers
        return buffers

    def reports(self, result: Result) -> dict[str, NodeReport]:
        """Those of a run, without the probes."""
        if not self._probes:
            return dict(result.nodes)
        return {
            id: replace(report, outputs={p: f for p, f in report.outputs.items() if MARK not in p})
            for id, report in result.nodes.items()
            if MARK not in id
        }

    def previewed(self, result: Result, nodes: dict[str, NodeReport]) -> dict[str, Buffer]:
        """The value that each node's preview shows."""
        return {
            id: ports[first]
            for id, ports in self.keep(result).items()
            if id in nodes and (first := next(iter(nodes[id].outputs), "")) in ports
        } | dict(result)

    def new_previews(
        self, values: Iterable[tuple[str, Buffer]], side: int = SIDE
    ) -> Iterator[tuple[str, Preview]]:
        """The previews of those values that the window does not have yet."""
        # A crash from here on is no node's fault.
        announce("")
        made: dict[object, Preview] = {}
        for id, buffer in values:
            if self._shown.get(id) != (identity := (_identity(buffer), side)):
                try:
                    made[identity] = made.get(identity) or preview(buffer, side)
                except KernelwireError:
                    made[identity] = Preview("text", buffer.form, "no preview")
                self._shown[id] = identity
                yield id, made[identity]

    def snapshot(self, result: Result) -> Snapshot:
        """All about a run that kept its previews. It has only the previews that are new."""
        nodes, document = self.reports(result), self.request.document
        values = self.previewed(result, nodes)
        # A node that has failed keeps its last good value, for the viewer.
        self.buffers = {
            id: ports
            for id, ports in self.buffers.items()
            if top_level(id) in document.nodes and (id in nodes or "." in id)
        }
        self._shown = {id: identity for id, identity in self._shown.items() if id in values}
        errors = {error.node or "": error for error in result.errors}
        for id, problem in path_problems(document).items():
            if id in nodes and id not in errors:
                errors[id], nodes[id] = problem, replace(nodes[id], error=problem)
        return Snapshot(
            nodes,
            dict(self.new_previews(values.items())),
            errors,
            limits=device().limits,
            warnings=tuple(result.warnings),
            files=tuple(result.files),
            step=result.step,
            is_cold=bool(self.cold),
            reads=result.live,
        )

    def value(self, source: ValueId) -> Buffer:
        if (buffer := self.buffers.get(source.id, {}).get(source.port)) is None:
            raise NodeError("it has no value.", source.id)
        return buffer

    def answer(self, source: ValueId, query: Query, stats: Statistics | None = None) -> Answer:
        """The value is measured, unless earlier `stats` are to serve."""
        buffer = self.value(source)
        if is_queue(buffer) or not buffer.size or not (buffer.shape or buffer.dtype.names):
            return Answer(source, query, buffer.form, preview=preview(buffer, digits=None))
        view, key = Strided.of(buffer, source.field), (_identity(buffer), source.field)
        stats = stats or self._statistics.get(key)
        stats = stats or self._statistics.put(key, measure(view.lanes()))
        against = self.answer(source.against, query) if source.against else None
        try:
            data = query.answer(view, stats)
        except (LookupError, ValueError):
            raise NodeError(f"{buffer.describe()} cannot be seen in this way.", source.id) from None
        return Answer(source, query, buffer.form, data, stats, against=against)


def _identity(buffer: Buffer) -> object:
    return buffer.storage.serial, buffer.form
