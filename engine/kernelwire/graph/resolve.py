"""What a document means: each node's type, checked values and wires, and the order to run in.

A document holds whatever was typed. Resolving checks each node by itself against its type, and
gives a `Bound` for a valid one and a problem for any other. Problems are collected and not raised,
so that the editor can run the rest of a graph that is half built.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from pydantic import ValidationError

from ..dtypes import admit, to_json
from ..errors import GraphError, KernelwireError, suggest
from ..ir.buffer import Buffer, constant
from ..ir.dispatch import Dispatch
from ..ir.terms import Operand
from ..kernel.node import NodeType, node_type
from ..kernel.signature import REQUIRED, Param, Port, Ports
from .document import ARRAY_INPUTS, Document, Node, Socket, Wire

AUTO = Dispatch()
_SCALARS = (int, float, str, np.generic)
# The types of node that hold a graph.
NESTING = ("subgraph", "repeat")
# Finding the nearest name looks at every node, so only this many problems get such a hint.
MOST_HINTS = 20
LONGEST_CYCLE_SHOWN = 24


@dataclass(frozen=True)
class Bound:
    """A valid node. `literals` are its unwired inputs, and each wire names its port.

    A parameter with a wire in it is as written; the others are validated or their defaults.
    `warnings` are about what stands at a socket. An `exact` input node keeps float64.
    """

    id: str
    node: Node
    type: NodeType
    ports: Ports
    literals: dict[str, Operand]
    params: dict[str, Any]
    wires: dict[Socket, Wire]
    dispatch: Dispatch
    warnings: dict[Socket, str] = field(default_factory=dict)
    exact: bool = False

    @cached_property
    def output_names(self) -> dict[str, None]:
        """In order, and quick to look in."""
        return dict.fromkeys(port.name for port in self.ports.outputs)

    @cached_property
    def spelling(self) -> str:
        """Text that differs for any two nodes that might compute different things."""
        node = self.node
        inputs = {port: value for port, value in node.inputs.items() if port in self.literals}
        parts = [node.type, id(self.type), inputs, node.params, node.dispatch, node.bypass]
        types = [getattr(value, "dtype", None) for value in self.literals.values()]
        return spelling([*parts, *types, self.exact])


def spelling(value: object) -> str:
    """Text that differs for any two values that might compute different things."""
    if value is None or isinstance(value, _SCALARS):
        return repr(value)
    return json.dumps(to_json(value), default=_spelled)


def _spelled(value: object) -> str:
    """What JSON cannot hold counts by identity."""
    if isinstance(value, Buffer):
        return f"{value.storage.serial} {value.form}"
    return repr(value)


@dataclass(frozen=True)
class Resolved:
    """The valid nodes, each after those that it reads, and what is wrong with the others."""

    document: Document
    nodes: dict[str, Bound]
    problems: dict[str, KernelwireError] = field(default_factory=dict)

    def check(self) -> None:
        """Raise the first problem."""
        if self.problems:
            raise next(iter(self.problems.values())).with_traceback(None)

    @cached_property
    def feeds(self) -> dict[str, str]:
        """For each input that is fed, the output that feeds it."""
        outputs = [node for node in self.nodes.values() if node.type.name == "output"]
        return {node.params["feeds"]: node.id for node in outputs if node.params["feeds"]}


def wiring(document: Document) -> "nx.DiGraph[str]":
    """An edge from each node to each that it reads."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(sorted(document.nodes))
    for id in sorted(document.nodes):
        wires = sorted(document.nodes[id].wires(), key=str)
        graph.add_edges_from((id, wire.node) for _, wire in wires if wire.node in document.nodes)
    return graph


def affected(document: Document, changed: Iterable[str]) -> set[str]:
    """These nodes, and all that depend on them."""
    layers = nx.bfs_layers(wiring(document).reverse(copy=False), list(changed))
    return {id for layer in layers for id in layer}


def ports_of(node: Node, folder: Path) -> Ports:
    """A node's ports. Computed ones need only the parameters that they are computed from."""
    kind = node_type(node.type)
    if kind.computed is None:
        return kind.fixed_ports
    return kind.ports(_params(kind, node, strict=False), folder)


def resolve(document: Document) -> Resolved:
    graph = wiring(document)
    problems: dict[str, KernelwireError] = {}
    if not nx.is_directed_acyclic_graph(graph):
        for members in nx.strongly_connected_components(graph):
            if len(members) > 1 or graph.has_edge(min(members), min(members)):
                ring = [edge[0] for edge in nx.find_cycle(graph.subgraph(members), min(members))]
                way = [ring[0], *reversed(ring)]
                if len(ring) > LONGEST_CYCLE_SHOWN:
                    way[LONGEST_CYCLE_SHOWN:-1] = ["…"]
                text = " → ".join(way)
                reason = f"the wires form a cycle: {text}. To loop, use an output's `feeds`."
                problems |= {id: GraphError(reason, id) for id in sorted(members)}
    # Depth first from each end, so that a value is used soon after it is made.
    graph.add_edges_from([("", id) for id, readers in graph.in_degree() if not readers])
    nodes: dict[str, Bound] = {}
    for id in nx.dfs_postorder_nodes(graph, "") if "" in graph else ():
        if id and id not in problems:
            try:
                nodes[id] = _bind(id, document, nodes, hints=len(problems) < MOST_HINTS)
            except KernelwireError as error:
                error.node = id if error.node is None else f"{id}.{error.node}"
                problems[id] = error
    resolved = Resolved(document, nodes, problems)
    _check_feeds(resolved)
    return resolved


def _check_feeds(resolved: Resolved) -> None:
    inputs = dict.fromkeys(resolved.document.of_type(*ARRAY_INPUTS))
    fed: dict[str, str] = {}
    for id, node in list(resolved.nodes.items()):
        target = node.params["feeds"] if node.type.name == "output" else None
        if target and target not in inputs:
            advice = f" {suggest(target, inputs)}" if len(resolved.problems) < MOST_HINTS else ""
            reason = f"there is no input {target!r} to feed.{advice}"
        elif target in fed:
            reason = f"{fed[target]} feeds {target} already."
        else:
            fed |= {target: id} if target else {}
            continue
        resolved.problems[id] = GraphError(reason, id)
        del resolved.nodes[id]


def _params(kind: NodeType, node: Node, strict: bool) -> dict[str, Any]:
    wired = {socket[1] for socket, _ in node.wires() if socket[0] == "params"}
    params = {}
    for name, param in kind.params.items():
        value = node.params.get(name, param.default)
        if value is REQUIRED:
            if strict:
                raise GraphError(f"the parameter {name!r} needs a value.")
            value = None
        elif name in wired:
            if not param.wirable:
                raise GraphError(f"{name} cannot be wired: only numbers can.")
        elif name in node.params:
            value = _validated(param, value)
        params[name] = value
    return params


def _validated(param: Param, value: Any) -> Any:
    try:
        return param.validate(value.tolist() if _is_plain(value, param.widget) else value)
    except GraphError:
        # An array that was given for a list of numbers is saved as a typed value.
        if isinstance(value, dict) and value.keys() == {"value", "dtype"}:
            return param.validate(value["value"])
        raise


def _is_plain(value: object, widget: str) -> bool:
    return isinstance(value, np.generic) or (isinstance(value, np.ndarray) and widget != "json")


def _bind(id: str, document: Document, earlier: Mapping[str, Bound], hints: bool) -> Bound:
    node = document.nodes[id]
    kind = node_type(node.type)
    stray = node.params.keys() - kind.params.keys()
    if stray:
        # An input that is given a value reads like a parameter, and may be written as one.
        ports = ports_of(node, document.folder)
        if unknown := stray - {port.name for port in ports.inputs}:
            name = min(unknown)
            raise GraphError(f"{node.type} has no parameter {name!r}. {suggest(name, kind.params)}")
        inputs = {**node.inputs, **{name: node.params[name] for name in stray}}
        own = {name: value for name, value in node.params.items() if name not in stray}
        node = node.model_copy(update={"inputs": inputs, "params": own})
    params = _params(kind, node, strict=not node.bypass)
    ports = kind.ports(params, document.folder)
    if ports.open:
        extra = sorted(node.inputs.keys() - {port.name for port in ports.inputs})
        ports = replace(ports, inputs=(*ports.inputs, *(Port(name, bare=True) for name in extra)))
    wires = {socket: _source(wire, document, earlier, hints) for socket, wire in node.wires()}
    literals, warnings = _literals(node, kind, ports, wires)
    for socket, wire in node.wires():
        if wire.port is None and (doubt := _doubt(earlier.get(wire.node))):
            warnings[socket] = doubt
    dispatch = dispatch_of(node.dispatch)
    return Bound(
        id,
        node,
        kind,
        ports,
        literals=literals,
        params=params,
        wires=wires,
        dispatch=dispatch,
        warnings=warnings,
    )


def _doubt(source: Bound | None) -> str | None:
    """A body's outputs are in the order of their names, so nobody chose which is first."""
    if source is None or source.type.name not in NESTING:
        return None
    names = [port.name for port in source.ports.outputs]
    if source.type.name == "repeat":
        names.remove("passes")
    if len(names) < 2:
        return None
    return (
        f"the wire {source.id!r} takes {names[0]!r}, the first by name of the outputs "
        f"{', '.join(names)}. Write '{source.id}.{names[0]}', or the one that you mean."
    )


def _literals(
    node: Node, kind: NodeType, ports: Ports, wires: Mapping[Socket, Wire]
) -> tuple[dict[str, Operand], dict[Socket, str]]:
    known = {port.name: port for port in ports.inputs}
    literals: dict[str, Operand] = {}
    warnings: dict[Socket, str] = {}
    for name, value in node.inputs.items():
        if name not in known:
            advice = "It is a parameter." if name in kind.params else suggest(name, known)
            raise GraphError(f"{node.type} has no input {name!r}. {advice}")
        if value is None or ("inputs", name) in wires:
            continue
        bare = known[name].bare and isinstance(value, int | float)
        if isinstance(value, Buffer) or (bare and not isinstance(value, np.generic)):
            literals[name] = value
            continue
        losses: list[str] = []
        try:
            literals[name] = constant(admit(value, None, losses.append))
        except GraphError as error:
            raise GraphError(f"input {name}: {error.reason}") from None
        if losses:
            warnings["inputs", name] = f"input {name}: {losses[0]}"
    for name, port in known.items():
        if not (port.optional or node.bypass or name in literals or ("inputs", name) in wires):
            raise GraphError(f"the input {name!r} needs a wire or a value.")
    return literals, warnings


def _source(wire: Wire, document: Document, earlier: Mapping[str, Bound], hints: bool) -> Wire:
    if wire.node not in document.nodes:
        advice = f" {suggest(wire.node, document.nodes)}" if hints else ""
        raise GraphError(f"there is no node {wire.node!r}.{advice}")
    if wire.node not in earlier:
        # That node's own problem is the one to report.
        return wire
    names = earlier[wire.node].output_names
    if not names:
        raise GraphError(f"{wire.node} has no output to wire from.")
    if wire.port is not None and wire.port not in names:
        advice = f" {suggest(wire.port, names)}" if hints else ""
        raise GraphError(f"{wire.node} has no output {wire.port!r}.{advice}")
    return Wire(wire.node, wire.port or next(iter(names)))


def dispatch_of(setting: object) -> Dispatch:
    """A dispatch setting as it is written, checked."""
    try:
        return Dispatch.model_validate(setting) if setting else AUTO
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]) if first["loc"] else ""
        fields = {info.alias or name: info for name, info in Dispatch.model_fields.items()}
        if first["type"] == "extra_forbidden":
            reason = f"dispatch has no key {key!r}. {suggest(key, fields)}"
        elif key == "mode":
            modes = fields["mode"].annotation.__args__  # type: ignore[union-attr]
            given = str(first["input"])
            reason = f"there is no dispatch mode {given!r}. {suggest(given, modes)}"
        else:
            text = first["msg"].removeprefix("Value error, ").replace("Input", "it")
            reason = f"dispatch {key}".strip() + f": {text}."
        raise GraphError(reason) from None
