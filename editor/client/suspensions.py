"""`Suspensions`: the nodes that crashed the worker or were stopped, and so are not run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kernelwire.errors import KernelwireError, NodeError

from ..engine import Document, Node, NodeReport, affected, ports_of
from ..snapshot import Snapshot

ADVICE = "It will run again when it is changed, or with Run again."


class Suspensions:
    """Each lasts until its node is edited, and keeps all that depends on it from running too."""

    def __init__(self) -> None:
        # Each node as it was then, and what it failed with.
        self._nodes: dict[str, tuple[Node, KernelwireError]] = {}

    def __bool__(self) -> bool:
        return bool(self._nodes)

    def add(self, id: str, node: Node, error: KernelwireError) -> None:
        self._nodes[id] = node, NodeError(f"{error.reason} {ADVICE}", error.node)

    def clear(self) -> None:
        self._nodes.clear()

    def runnable(self, root: Document) -> dict[str, Node]:
        """The nodes that are to run. Those that have been edited are given another try."""
        self._nodes = {id: it for id, it in self._nodes.items() if root.nodes.get(id) == it[0]}
        left_out = affected(root, self._nodes) if self._nodes else set()
        return {id: node for id, node in root.nodes.items() if id not in left_out}

    def reported(self, snapshot: Snapshot, root: Document, sent: Document) -> Snapshot:
        """The snapshot of a run of `sent`, with reports on what was left out of it."""
        left_out = affected(root, self._nodes.keys() & root.nodes) - sent.nodes.keys()
        reports = {id: NodeReport(id, root.nodes[id].type, "skipped") for id in left_out}
        errors = dict(snapshot.errors)
        for id, (node, error) in self._nodes.items():
            errors[id] = errors[error.node or id] = error
            reports[id] = NodeReport(id, node.type, "failed", error=error)
        return replace(snapshot, nodes={**snapshot.nodes, **reports}, errors=errors)

    def files(self, folder: Path) -> Iterator[Path]:
        """Those that the nodes read, such as a shader that may be mended in another program."""
        for node, _ in self._nodes.values():
            with suppress(KernelwireError):
                yield from ports_of(node, folder).files
