"""Turning a selection into a subgraph or a loop, and a subgraph back into its nodes."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import networkx as nx

from kernelwire.errors import GraphError

from ..engine import ARRAY_INPUTS, CONTROL_PARAMS, Document, Node, Wire, dependencies, to_dict
from ..model import clipboard, edits
from ..model.bodies import body_of, embedded
from ..model.geometry import Box, whole
from ..model.hints import input_hints
from .arrange import COLUMN
from .cards import WIDTH
from .scene import Scene

# These name the inputs and outputs of the graph that holds them, so they stay where they are.
PORT_TYPES = (*ARRAY_INPUTS, "output")
PORT_STEP = 200


def grouped(scene: Scene, selection: Collection[str], loop: bool) -> tuple[Document, str]:
    """The document with one node in place of the selection, and its id. It computes the same.

    A loop starts with one pass, each output feeding an input of its own shape and type.
    """
    document = scene.document
    ids = {id for id in selection if document.nodes[id].type not in PORT_TYPES}
    if not ids:
        raise GraphError("select the nodes to group. Inputs and outputs stay outside.")
    _check_whole(document, ids)

    def named(wire: Wire) -> Wire:
        pin = scene.output_pin(wire)
        return Wire(wire.node, pin.port.name) if pin and pin.port else wire

    wires = [(id, w) for id in sorted(document.nodes) for _, w in document.nodes[id].wires()]
    entering = {named(w): w for id, w in wires if id in ids and w.node not in ids}
    leaving = {named(w): w for id, w in wires if id not in ids and w.node in ids}
    unread = sorted(ids - {wire.node for _, wire in wires})
    leaving |= {named(Wire(id)): Wire(id) for id in unread if scene.cards[id].output(None)}
    taken, names = set(ids), {}
    for wire in (*entering, *leaving):
        wanted = (
            wire.node if wire in entering else "out" if len(leaving) == 1 else f"{wire.node}_out"
        )
        names[wire] = edits.fresh_id(wanted, taken)
        taken.add(names[wire])

    def inside(wire: Wire) -> Wire:
        return wire if wire.node in ids else Wire(names[named(wire)])

    body = clipboard.piece(document, ids)
    body = replace(body, nodes={id: edits.rewired(n, inside) for id, n in body.nodes.items()})
    bounds = Box.union(scene.boxes[id] for id in ids)
    for row, wire in enumerate(entering):
        place = bounds.left - COLUMN, bounds.top + row * PORT_STEP
        body = edits.add(body, names[wire], _input_like(document.nodes.get(wire.node)), place)
    unfed = list(entering) if loop else []
    for row, (wire, written) in enumerate(leaving.items()):
        fed = next((one for one in unfed if _alike(scene, one, wire)), None)
        unfed = [one for one in unfed if one != fed]
        params = {"feeds": names[fed]} if fed else {}
        output = Node(type="output", inputs={"x": str(written)}, params=params)
        body = edits.add(
            body, names[wire], output, (bounds.right + 64, bounds.top + row * PORT_STEP)
        )

    new = edits.fresh_id("loop" if loop else "group", document.nodes)

    def outside(wire: Wire) -> Wire:
        return Wire(new, names[named(wire)]) if wire.node in ids else wire

    nodes = {
        id: edits.rewired(node, outside) for id, node in document.nodes.items() if id not in ids
    }
    inputs = {names[wire]: str(written) for wire, written in entering.items()}
    node = Node(
        type="repeat" if loop else "subgraph", inputs=inputs, params={"graph": to_dict(body)}
    )
    place = whole((bounds.middle[0] - WIDTH / 2, bounds.top))
    return edits.add(edits.delete(replace(document, nodes=nodes), ids), new, node, place), new


def _input_like(source: Node | None) -> Node:
    """A port that a slider feeds is such a slider too, for when the group is used elsewhere."""
    default = input_hints(source).default if source else None
    if source is None or default is None or source.params.keys().isdisjoint(CONTROL_PARAMS):
        return Node(type="input")
    return Node(type="input", inputs={"default": default}, params=_without_file(source))


def _without_file(node: Node) -> dict[str, Any]:
    """The parameters that an input keeps when its value is written in place."""
    kept = (*CONTROL_PARAMS, "dtype", "channels") if node.type == "input" else ()
    return {name: value for name, value in node.params.items() if name in kept}


def _alike(scene: Scene, one: Wire, other: Wire) -> bool:
    forms = scene.value_on(one)[1], scene.value_on(other)[1]
    return None in forms or forms[0] == forms[1]


def _check_whole(document: Document, ids: set[str]) -> None:
    """A node that lies between two of the selected would both feed the group and read it."""
    graph = dependencies(document)
    before, after = (
        {id for layer in nx.bfs_layers(way, sorted(ids)) for id in layer}
        for way in (graph, graph.reverse(copy=False))
    )
    if between := sorted((before & after) - ids):
        raise GraphError(f"{between[0]} lies between the selected nodes. Select it too.")


def ungrouped(document: Document, id: str) -> tuple[Document, list[str]]:
    """The document with a subgraph's nodes in its place, and their ids."""
    node = document.nodes[id]
    if node.type == "repeat" and (node.params.get("count", 1) != 1 or "until" in node.params):
        raise GraphError(f"{id} is a loop, and its nodes alone would run only once.")
    body = embedded(body_of(document, id), document)
    # The subgraph's name stays taken until the wires from it are led elsewhere.
    opened, names, _ = clipboard.merged(document, body, document.layout.get(id, (0, 0)))
    ends = {
        o: dict(opened.nodes[names[o]].wires()).get(("inputs", "x")) for o in body.of_type("output")
    }
    given: dict[str, Wire] = {}
    for port in body.of_type(*ARRAY_INPUTS):
        socket, inner = edits.input_socket(node, port), opened.nodes[names[port]]
        wire, value = dict(node.wires()).get(socket), edits.value_at(node, socket)
        converts = inner.type == "input" and inner.params.keys() & {"dtype", "channels"}
        if wire and not converts:
            given[names[port]] = wire
        elif value is not None:
            kept = _without_file(inner)
            default = {"default": str(wire) if wire else value}
            opened = edits.put(opened, names[port], Node(type="input", inputs=default, params=kept))

    def route(wire: Wire) -> Wire | None:
        end = ends.get(wire.port or next(iter(ends), "")) if wire.node == id else wire
        return end and given.get(end.node, end)

    nodes = {key: edits.rewired(one, route) for key, one in opened.nodes.items()}
    gone = {id, *given, *(names[output] for output in ends)}
    kept_ids = [name for name in names.values() if name not in gone]
    return edits.delete(replace(opened, nodes=nodes), gone), kept_ids
