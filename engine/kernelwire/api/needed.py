"""The part of a graph that its outputs need."""

from collections.abc import Iterable
from dataclasses import replace

import networkx as nx

from ..graph import Document
from ..graph.resolve import wiring


def needed(document: Document, ends: Iterable[str]) -> Document:
    """The document with only these nodes, those that they read, and the inputs that they feed."""
    ends = list(ends)
    ends += [
        fed for id in ends if (fed := document.nodes[id].params.get("feeds")) in document.nodes
    ]
    kept = {id for layer in nx.bfs_layers(wiring(document), ends) for id in layer}
    return replace(document, nodes={id: node for id, node in document.nodes.items() if id in kept})
