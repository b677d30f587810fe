"""The ports to show for each node, also when they cannot be worked out."""

from dataclasses import dataclass, field

from kernelwire.errors import KernelwireError

from ..engine import (
    NESTING,
    Document,
    Node,
    NodeType,
    Ports,
    body_document,
    node_type,
    ports_of,
    stamp,
)

NO_PORTS = Ports((), ())


@dataclass(frozen=True)
class NodeInfo:
    """A node's type, None for a placeholder, and its ports.

    With a `problem`, such as a shader that does not parse, they are the last that it had.
    `undefined` are the macros that its shader lacks, and `body` is the graph that it holds.
    """

    node: Node
    type: NodeType | None
    ports: Ports
    problem: str = ""
    stamps: tuple[object, ...] = ()
    undefined: tuple[str, ...] = ()
    body: Document | None = field(default=None, compare=False)


class PortCache:
    """Keeps each node's ports until the node or one of its files changes."""

    def __init__(self) -> None:
        self._known: dict[str, NodeInfo] = {}
        self._doubted: set[str] = set()

    def get(self, document: Document, id: str, prefix: str = "") -> NodeInfo:
        node, key = document.nodes[id], prefix + id
        last = self._known.get(key)
        if last and last.node is node and key not in self._doubted:
            return last
        self._doubted.discard(key)
        kind, undefined, body = None, (), None
        try:
            kind = node_type(node.type)
            ports, problem = ports_of(node, document.folder), ""
            if node.type in NESTING:
                body = body_document(node.params.get("graph"), document.folder)
        except KernelwireError as error:
            ports = last.ports if last and last.node.type == node.type else NO_PORTS
            problem, undefined = error.reason, getattr(error, "undefined", ())
        info = NodeInfo(node, kind, ports, problem, tuple(map(stamp, ports.files)), undefined, body)
        self._known[key] = info
        return info

    def recheck_files(self) -> bool:
        """Mark the nodes whose files may have changed, and return whether there are any."""
        for key, info in self._known.items():
            stamps = tuple(map(stamp, info.ports.files))
            if info.type and (info.problem or stamps != info.stamps):
                self._doubted.add(key)
        return bool(self._doubted)

    def keep_only(self, document: Document, prefix: str) -> None:
        """Forget the nodes that are gone, so that a long session does not grow."""
        if len(self._known) > 2 * len(document.nodes) + 64:
            keys = {prefix + id for id in document.nodes}
            self._known = {key: info for key, info in self._known.items() if key in keys}
            self._doubted &= keys
