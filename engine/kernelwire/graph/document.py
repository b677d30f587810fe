"""A graph as it is written. Documents are values: an edit makes a new one that shares the rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from pydantic import BaseModel, ConfigDict

from .annotations import NodeFrame, Note, OpeningView, Reroute

VERSION = 1
# A longer list is data, and is not searched for wires.
SHORT_LIST = 64
# The types of node that take a value from outside. Only the first two can be fed or be ports.
ARRAY_INPUTS = ("input", "image")
INPUTS = (*ARRAY_INPUTS, "video")
# The parameters of an `input` that only choose its control in the editor.
CONTROL_PARAMS = ("range", "control", "choices")

# Where a wire ends in a node: ("inputs", "x"), ("params", "uniforms", "gain") or ("dispatch",).
Socket: TypeAlias = tuple[str | int, ...]


class Wire(NamedTuple):
    """Where a wire starts. A port of None is the node's first output."""

    node: str
    port: str | None = None

    @classmethod
    def parse(cls, text: str) -> "Wire":
        node, dot, port = text.partition(".")
        return cls(node, port if dot else None)

    def __str__(self) -> str:
        return self.node if self.port is None else f"{self.node}.{self.port}"


def wired_from(value: object) -> str | None:
    """The wire of a parameter written {"from": "node.port"}."""
    if isinstance(value, dict) and value.keys() == {"from"} and isinstance(value["from"], str):
        return value["from"]
    return None


def _wires(value: object, socket: Socket) -> Iterator[tuple[Socket, Wire]]:
    if source := wired_from(value):
        yield socket, Wire.parse(source)
    elif isinstance(value, dict) or (isinstance(value, list) and len(value) <= SHORT_LIST):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, dict | list):
                yield from _wires(item, (*socket, key))


def with_entry(whole: Any, path: Sequence[str | int], value: object) -> Any:
    """A copy of nested mappings and lists with a value at the end of a path."""
    if not path:
        return value
    copy = whole.copy()
    copy[path[0]] = with_entry(whole[path[0]], path[1:], value) if path[1:] else value
    return copy


class Node(BaseModel):
    """One node, unchecked: its type may be unknown and its values wrong.

    A node with `bypass` gives its first input as its first output. `exposed` names parameters that
    the editor also shows on the subgraph or loop that holds the node.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    type: str
    inputs: dict[str, Any] = {}
    params: dict[str, Any] = {}
    dispatch: dict[str, Any] | None = None
    bypass: bool = False
    exposed: tuple[str, ...] = ()

    def wires(self) -> Iterator[tuple[Socket, Wire]]:
        """Every wire into this node, with the place where it ends."""
        for port, value in self.inputs.items():
            if source := (value if isinstance(value, str) else wired_from(value)):
                yield ("inputs", port), Wire.parse(source)
        for name, value in self.params.items():
            # The wires in a graph that is written in place are its own.
            if name != "graph":
                yield from _wires(value, ("params", name))
        if self.dispatch and isinstance(self.dispatch.get("from"), str):
            yield ("dispatch",), Wire.parse(self.dispatch["from"])

    def rewired(self, sources: Mapping[Socket, str]) -> "Node":
        """The node with the wires that end at these sockets starting somewhere else."""
        parts = {"inputs": dict(self.inputs), "params": dict(self.params)}
        dispatch = self.dispatch
        for (place, *path), source in sources.items():
            if place == "dispatch":
                dispatch = {**(dispatch or {}), "from": source}
                continue
            wire = source if place == "inputs" else {"from": source}
            parts[str(place)] = with_entry(parts[str(place)], path, wire)
        return self.model_copy(update={**parts, "dispatch": dispatch})


@dataclass(frozen=True)
class Document:
    """`folder` is where its files are looked for, and `path` the file that it came from."""

    nodes: Mapping[str, Node] = field(default_factory=dict)
    layout: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    notes: Mapping[str, Note] = field(default_factory=dict)
    title: str = ""
    description: str = ""
    folder: Path = field(default_factory=Path.cwd)
    path: Path | None = None
    frames: Mapping[str, NodeFrame] = field(default_factory=dict)
    reroutes: Mapping[str, Reroute] = field(default_factory=dict)
    view: OpeningView = field(default_factory=OpeningView)

    def of_type(self, *types: str) -> list[str]:
        """The ids of the nodes of these types, sorted."""
        return sorted(id for id, node in self.nodes.items() if node.type in types)
