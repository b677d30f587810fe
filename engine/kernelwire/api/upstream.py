"""A graph's inputs and outputs by name, and the part of it that some outputs need."""

from collections.abc import Iterable
from dataclasses import replace

import networkx as nx

from ..errors import GraphError, suggest
from ..graph import Document
from ..graph.document import ARRAY_INPUTS, INPUTS
from ..graph.resolve import wiring


def check_names(document: Document, inputs: Iterable[str], outputs: Iterable[str] = ()) -> None:
    """Refuses a name that is not one of the graph's inputs, or outputs."""
    for names, types in ((inputs, INPUTS), (outputs, ("output",))):
        known = document.of_type(*types)
        for name in names:
            if name not in known:
                raise GraphError(f"there is no {types[0]} {name!r}. {suggest(name, known)}")


def upstream_of(document: Document, ends: Iterable[str]) -> Document:
    """The document with only these nodes, those that they read, and the inputs that they feed."""
    ends = list(ends)
    fed = [document.nodes[id].params.get("feeds") for id in ends]
    ends += [id for id in document.of_type(*ARRAY_INPUTS) if id in fed]
    kept = {id for layer in nx.bfs_layers(wiring(document), ends) for id in layer}
    return replace(document, nodes={id: node for id, node in document.nodes.items() if id in kept})
