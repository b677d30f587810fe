"""Edits: pure functions from one document to the next, which shares all that they leave alone."""

import re
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kernelwire.errors import GraphError, KernelwireError

from ..engine import Document, Node, Note, Socket, Wire, check_id, node_type, ports_of, wired_from
from . import annotations
from .geometry import Point

DISPATCH: Socket = ("dispatch",)
# Where a feedback wire ends in an input. It is written at its other end, as an output's `feeds`.
FED: Socket = ("fed",)


def fresh_id(wanted: str, taken: Container[str]) -> str:
    """`wanted`, or the first of wanted_2, wanted_3, … that is free."""
    id, number = wanted, 1
    while id in taken:
        number += 1
        id = f"{re.sub(r'_[0-9]+$', '', wanted)}_{number}"
    return id


def put(document: Document, id: str, node: Node) -> Document:
    return replace(document, nodes={**document.nodes, id: node})


def add(document: Document, id: str, node: Node, position: Point) -> Document:
    _check_new(document, id)
    return move(put(document, id, node), {id: position})


def _check_new(document: Document, id: str) -> None:
    check_id(id)
    if id in document.nodes:
        raise GraphError(f"there is a node named {id!r} already.")


def move(document: Document, places: Mapping[str, Point]) -> Document:
    return replace(document, layout={**document.layout, **places})


def delete(document: Document, ids: Collection[str]) -> Document:
    """Remove nodes, the wires from them, and the `feeds` that name them."""
    nodes = {
        id: _refed(rewired(node, lambda wire: None if wire.node in ids else wire), ids, None)
        for id, node in document.nodes.items()
        if id not in ids
    }
    layout = {id: place for id, place in document.layout.items() if id not in ids}
    return replace(document, nodes=nodes, layout=layout)


def rename(document: Document, old: str, new: str) -> Document:
    if new == old:
        return document
    _check_new(document, new)
    names = {old: new}
    nodes = {names.get(id, id): renamed(node, names) for id, node in document.nodes.items()}
    layout = {names.get(id, id): place for id, place in document.layout.items() if id != new}
    return annotations.renamed(replace(document, nodes=nodes, layout=layout), names, {})


def renamed(node: Node, names: Mapping[str, str]) -> Node:
    """The node, referring to others by their new names."""
    node = rewired(node, lambda wire: wire._replace(node=names.get(wire.node, wire.node)))
    fed = node.params.get("feeds")
    return _refed(node, names, names.get(fed)) if isinstance(fed, str) else node


def _refed(node: Node, old: Container[str], new: str | None) -> Node:
    fed = annotations.fed_input(node)
    return with_value(node, ("params", "feeds"), new) if fed and fed in old else node


def bypass(document: Document, ids: Iterable[str], on: bool) -> Document:
    changed = {id: document.nodes[id].model_copy(update={"bypass": on}) for id in ids}
    return replace(document, nodes={**document.nodes, **changed})


def value_at(node: Node, socket: Socket) -> Any:
    """What is written at a socket, or None."""
    value: Any = getattr(node, str(socket[0]))
    for key in socket[1:]:
        if isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def with_value(node: Node, socket: Socket, value: Any) -> Node:
    """The node with a value written at a socket. None removes it, which leaves the default."""

    def written(whole: Any, keys: Socket) -> Any:
        if not keys:
            return value
        key = keys[0]
        if isinstance(key, int):
            # A list keeps its length, so an entry that loses its wire needs a number.
            entry = written(whole[key], keys[1:])
            empty: object = {} if keys[1:] else 1
            return [*whole[:key], empty if entry is None else entry, *whole[key + 1 :]]
        entries = dict(whole) if isinstance(whole, dict) and not wired_from(whole) else {}
        entries[key] = written(entries.get(key), keys[1:])
        if entries[key] is None:
            del entries[key]
        return entries or None

    part = str(socket[0])
    result = written(getattr(node, part), socket[1:])
    return node.model_copy(update={part: result or (None if part == "dispatch" else {})})


def with_wire(node: Node, socket: Socket, source: Wire | None) -> Node:
    if socket == DISPATCH:
        kept = {
            k: v for k, v in (node.dispatch or {}).items() if k in ("local", "per_thread", "of")
        }
        wired = {"mode": "indirect", "from": str(source)} if source else {}
        return with_value(node, socket, kept | wired)
    if source is None:
        return with_value(node, socket, None)
    return with_value(node, socket, str(source) if socket[0] == "inputs" else {"from": str(source)})


def rewired(node: Node, route: Callable[[Wire], Wire | None]) -> Node:
    """The node with each of its wires led elsewhere, or removed where `route` gives None."""
    for socket, source in list(node.wires()):
        if (new := route(source)) != source:
            node = with_wire(node, socket, new)
    return node


def wire(document: Document, source: Wire, id: str, socket: Socket) -> Document:
    return put(document, id, with_wire(document.nodes[id], socket, source))


def unwire(document: Document, id: str, socket: Socket) -> Document:
    if socket == FED:
        nodes = {key: _refed(node, [id], None) for key, node in document.nodes.items()}
        return replace(document, nodes=nodes)
    return put(document, id, with_wire(document.nodes[id], socket, None))


def input_socket(node: Node, port: str) -> Socket:
    """Where an input's value is written: a file may have it among the parameters."""
    if port in node.params and port not in node.inputs:
        with suppress(GraphError):
            if port not in node_type(node.type).params:
                return "params", port
    return "inputs", port


def set_value(document: Document, id: str, socket: Socket, value: Any) -> Document:
    """Write a value at any socket. A formula that loses a name loses that input too."""
    node = with_value(document.nodes[id], socket, value)
    if socket == ("params", "expression"):
        try:
            names = {port.name for port in ports_of(node, document.folder).inputs}
        except KernelwireError:
            # Half a formula keeps its wires.
            names = set(node.inputs)
        node = node.model_copy(
            update={"inputs": {name: v for name, v in node.inputs.items() if name in names}}
        )
    return put(document, id, node)


def set_param(document: Document, id: str, name: str, value: Any) -> Document:
    """Set a parameter, or one of a port's `fields` such as "uniforms.gain". None resets it."""
    return set_value(document, id, ("params", *name.split(".", 1)), value)


def rename_input(document: Document, id: str, old: str, new: str) -> Document:
    """Rename an input of a node that takes any names, such as a field of a `record`."""
    node = document.nodes[id]
    if not new or (new != old and new in node.inputs):
        raise GraphError(f"{id} has an input {new!r} already." if new else "it needs a name.")
    inputs = {new if name == old else name: value for name, value in node.inputs.items()}
    return put(document, id, node.model_copy(update={"inputs": inputs}))


def set_dispatch(document: Document, id: str, setting: Mapping[str, Any] | None) -> Document:
    """Replace the dispatch setting. Keys that are None, and a lone mode auto, are left out."""
    kept = {key: value for key, value in (setting or {}).items() if value is not None}
    return set_value(document, id, DISPATCH, None if kept == {"mode": "auto"} else kept)


def set_note(document: Document, id: str, note: Note) -> Document:
    return replace(document, notes={**document.notes, id: note})


def delete_notes(document: Document, ids: Container[str]) -> Document:
    return replace(document, notes={id: n for id, n in document.notes.items() if id not in ids})
