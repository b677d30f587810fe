"""`subgraph`: another graph as one node. Its nodes are traced in place, so they fuse as usual."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ...graph import Resolved
from ...graph.document import ARRAY_INPUTS
from ...kernel import Buffer, File, Inputs, Port, Ports, evaluate, node
from ...kernel.trace import current
from ..bodies import body, body_document, body_path
from ..tracer import current_tracer

GraphParam: TypeAlias = File | dict[str, Any]


def body_ports(params: Mapping[str, Any], folder: Path) -> Ports:
    """The body's inputs and outputs, by name."""
    graph = params["graph"]
    document = body_document(graph, folder)

    def has_value(id: str) -> bool:
        inner = document.nodes[id]
        return "default" in {**inner.inputs, **inner.params} or bool(inner.params.get("path"))

    return Ports(
        tuple(Port(id, optional=has_value(id)) for id in document.of_type(*ARRAY_INPUTS)),
        tuple(Port(id) for id in document.of_type("output")),
        files=(body_path(graph, folder),) if isinstance(graph, str) else (),
    )


def entered_body(graph: GraphParam) -> Resolved:
    """The running node's body, whose files the node now depends on."""
    trace = current()
    checked = body(graph, trace.frame.folder)
    trace.files += checked.files
    return checked.resolved


@node(ports=body_ports, family="graph")
def subgraph(inputs: Inputs, graph: GraphParam) -> dict[str, Buffer]:
    """Another graph as one node, with that graph's inputs and outputs.

    Args:
        graph: A graph file, relative to this one, a graph written in place, or `library:NAME` for
            one that ships with Kernelwire.
    """
    tracer = current_tracer()
    given = {name: evaluate(value) for name, value in inputs.items()}
    return tracer.nested(entered_body(graph), given, tracer.scopes[-1].step)
