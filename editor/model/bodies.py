"""The graph inside a `subgraph` or `repeat` node: taking it out, and putting an edited one back."""

from dataclasses import replace

from kernelwire.errors import GraphError

from ..engine import ARRAY_INPUTS, NESTING, Document, Node, Wire, body_document, relocated, to_dict
from . import edits


def has_body(node: Node) -> bool:
    return node.type in NESTING and isinstance(node.params.get("graph"), str | dict)


def body_of(document: Document, id: str) -> Document:
    if id not in document.nodes or not has_body(document.nodes[id]):
        raise GraphError(f"{id} holds no graph to enter.")
    return body_document(document.nodes[id].params["graph"], document.folder)


def embedded(body: Document, outer: Document) -> Document:
    """The body as it is once it is written inside `outer`, from where it finds its files."""
    if body.path is None:
        return body
    return replace(relocated(body, outer.folder / body.path.name), path=None)


def with_body(outer: Document, id: str, old: Document, new: Document) -> Document:
    """Write a body in place. The wires outside follow a port that is renamed or removed."""
    node = edits.with_value(outer.nodes[id], ("params", "graph"), to_dict(new))
    for port, name in _changes(old, new, *ARRAY_INPUTS).items():
        socket = edits.input_socket(node, port)
        value, node = edits.value_at(node, socket), edits.with_value(node, socket, None)
        if name:
            node = edits.with_value(node, ("inputs", name), value)
    before = old.of_type("output")
    if before == new.of_type("output"):
        return edits.put(outer, id, node)
    changes = _changes(old, new, "output")
    if (until := node.params.get("until")) in list(changes):
        node = edits.with_value(node, ("params", "until"), changes[until])

    def route(wire: Wire) -> Wire | None:
        # The first output is the first by name, so a wire that means it must now name it.
        port = wire.port or next(iter(before), None)
        if wire.node != id or port is None:
            return wire
        return Wire(id, name) if (name := changes.get(port, port)) else None

    nodes = {**outer.nodes, id: node}
    return replace(outer, nodes={key: edits.rewired(one, route) for key, one in nodes.items()})


def _changes(old: Document, new: Document, *types: str) -> dict[str, str | None]:
    """The new name, or None, of each port that is gone. One out and one in is a renaming."""
    before, after = set(old.of_type(*types)), set(new.of_type(*types))
    gone, come = before - after, after - before
    return dict.fromkeys(gone, come.pop() if len(gone) == len(come) == 1 else None)
