"""Which wires can work, and the edits that put a node into a wire or take it out."""

from collections.abc import Collection
from contextlib import suppress

import networkx as nx

from kernelwire.errors import KernelwireError

from ..colors import ColorKey
from ..engine import Document, Form, Socket, Wire, common_shape, dependencies
from ..model import edits
from ..model.formatting import sentence
from ..model.geometry import plus
from ..model.values import takes_lists
from .arrange import COLUMN
from .cards import Card
from .paths import WirePath
from .rows import Row
from .scene import Scene


def spelled(card: Card, port: str) -> Wire:
    """A wire as a file writes it: without the port only where that will always be the first."""
    kind, outputs = card.info.type, card.info.ports.outputs
    steady = kind and (kind.computed is None or kind.family == "elementwise")
    return Wire(card.id, None if steady and outputs and outputs[0].name == port else port)


def mismatch(color_key: ColorKey, form: Form | None, row: Row, family: str) -> str | None:
    """Why a row of a node of this family cannot take a value, if that is so."""
    port, param = row.port, row.param
    if row.stray or not row.has_pin:
        return f"{row.label} takes no wire."
    # A graph's own ports, and a placeholder's, pass on anything.
    if color_key == "unknown" or (port and family == "graph"):
        return None
    wanted = port.kind if port else "array"
    if (color_key == "queue") != (wanted == "queue"):
        if color_key == "queue":
            return f"{row.label} takes values, not queues. Read them with queue_items or dequeue."
        return f"{row.label} takes queues, and this is {form.describe() if form else 'values'}."
    if wanted == "table" and color_key != "table":
        return f"{row.label} takes a table. Make one with record."
    if color_key == "table" and (param or family in ("elementwise", "filter", "picture", "signal")):
        return f"{row.label} takes numbers, not a table. Take one field of it first."
    # A built-in node's uniform parameter may differ from one element to the next.
    single = param and not takes_lists(param) and (not param.uniform or family == "kernel")
    if single and form and form.size > 1:
        return f"{row.label} takes one number, and this is {form.describe()}. Reduce it first."
    return None


def cycle(scene: Scene, source: Wire, id: str) -> str | None:
    """The cycle that a wire into a node would close, such as "a → b → a"."""
    with suppress(nx.NetworkXNoPath):
        ring = nx.shortest_path(dependencies(scene.state.current), source.node, id)[::-1]
        if len(ring) > 5:
            ring[2:-1] = ["…"]
        return " → ".join([*ring, id])
    return None


def loop_refusal(scene: Scene) -> str | None:
    """Why the graph on show can have no feedback."""
    if scene.state.enclosing_type == "subgraph":
        return "A subgraph runs once, so it has no next pass. Feed it from outside, or use a loop."
    return None


def refusal(scene: Scene, source: Wire, id: str, socket: Socket) -> str | None:
    """Why a wire cannot work, even as feedback, or None if nothing known speaks against it."""
    if (ring := cycle(scene, source, id)) and (reason := loop_refusal(scene)):
        return f"That makes a cycle: {ring}. {reason}"
    return value_refusal(scene, source, id, socket)


def value_refusal(scene: Scene, source: Wire, id: str, socket: Socket) -> str | None:
    card, (color_key, form) = scene.cards[id], scene.value_on(source)
    if socket == edits.DISPATCH:
        if color_key not in ("unknown", "int") or (form and form.size not in (1, 3)):
            return "Indirect dispatch takes one integer, a count of threads, or three, the groups."
        return None
    family = card.info.type.family if card.info.type else "graph"
    row = next(row for row in card.rows if row.socket == socket)
    if reason := mismatch(color_key, form, row, family):
        return reason
    if form and row.port and family == "elementwise":
        wires = [r.wire for r in card.rows if r.port and r.wire and r is not row]
        others = [other for wire in wires if (other := scene.value_on(wire)[1])]
        try:
            for other in others:
                common_shape(other.shape, form.shape)
        except KernelwireError as error:
            return sentence(error.reason)
    return None


def free_input(scene: Scene, source: Wire, id: str) -> Socket | None:
    """The first unwired input that can take the value, an empty one before one with a number."""
    rows = [row for row in scene.cards[id].rows if row.port and not row.wire]
    rows.sort(key=lambda row: row.value is not None)
    return next((r.socket for r in rows if not value_refusal(scene, source, id, r.socket)), None)


def insertion(scene: Scene, id: str, link: WirePath) -> tuple[Socket, Wire] | None:
    """The input and the output by which a node would sit in a wire, if it can."""
    if link.is_feedback:
        return None
    card = scene.cards[id]
    socket = free_input(scene, link.source, id)
    outputs = [
        p for p in card.info.ports.outputs if (p.kind == "queue") == (link.color_key == "queue")
    ]
    return (socket, spelled(card, outputs[0].name)) if socket and outputs else None


def inserted(document: Document, id: str, link: WirePath, socket: Socket, out: Wire) -> Document:
    """The node in the wire, with what follows moved right if there is no room for it."""
    document = edits.wire(document, link.source, id, socket)
    document = edits.wire(document, out, link.node, link.socket)
    graph, layout = dependencies(document), document.layout
    for before, after in ((link.source.node, id), (id, link.node)):
        if (short := layout[before][0] + COLUMN - 24 - layout[after][0]) > 0:
            pushed = nx.ancestors(graph, after) | {after}
            layout = {k: plus(at, (short, 0)) if k in pushed else at for k, at in layout.items()}
    return edits.move(document, layout)


def dissolved(document: Document, ids: Collection[str]) -> Document:
    """Remove nodes, and join what read each to what its first input read."""

    def route(wire: Wire) -> Wire | None:
        passed = set()
        while wire.node in ids and wire.node not in passed:
            passed.add(wire.node)
            inputs = [w for s, w in document.nodes[wire.node].wires() if s[0] == "inputs"]
            if not inputs:
                return None
            wire = inputs[0]
        return wire

    for id, node in document.nodes.items():
        if (joined := edits.rewired(node, route)) is not node:
            document = edits.put(document, id, joined)
    return edits.delete(document, ids)
