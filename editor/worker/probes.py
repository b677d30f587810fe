"""Seeing inside a subgraph or a loop, whose values a run does not keep.

The graph that runs is a copy in which each node of the entered body is wired out through an
`output`, so a loop shows its last pass.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from kernelwire.errors import KernelwireError

from ..engine import Document, Node, Wire, ports_of, to_dict
from ..model import edits
from ..model.bodies import body_of, embedded

# A body's first output is its first by name, so a probe's name must come after every other.
MARK = "\U0010ffff"


def probed(
    document: Document, path: Sequence[str], viewed: Collection[Wire]
) -> tuple[Document, dict[str, Wire]]:
    """The document with probes, and the wire in the body behind each new output of `path[0]`."""
    id, *deeper = path
    body = embedded(body_of(document, id), document)
    if len(outputs := body.of_type("output")) == 1:
        # With the probes, a wire that names no output would be warned of.
        document = _naming(document, id, outputs[0])
    if deeper:
        body, wires = probed(body, deeper, viewed)
        sources = {name: Wire(deeper[0], name) for name in wires}
    else:
        shown = {wire for wire in viewed if wire.node in body.nodes}
        for inner, node in body.nodes.items():
            with suppress(KernelwireError):
                shown.update(Wire(inner, p.name) for p in ports_of(node, body.folder).outputs[:1])
        sources = wires = {f"{MARK}{n}": wire for n, wire in enumerate(sorted(shown))}
    probes = {name: Node(type="output", inputs={"x": str(wire)}) for name, wire in sources.items()}
    written = to_dict(replace(body, nodes={**body.nodes, **probes}, layout={}, notes={}))
    node = edits.with_value(document.nodes[id], ("params", "graph"), written)
    return edits.put(document, id, node), wires


def _naming(document: Document, id: str, port: str) -> Document:
    def route(wire: Wire) -> Wire:
        return Wire(id, port) if wire == Wire(id) else wire

    nodes = {key: edits.rewired(node, route) for key, node in document.nodes.items()}
    return replace(document, nodes=nodes)
