"""Values given for one run, as `--set soft.sigma=3` and `params={"soft.sigma": 3}` give them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..arguments import by_name
from ..dtypes import as_text
from ..errors import GraphError, suggest
from ..ir.dispatch import as_written
from ..kernel.node import node_type
from .document import Document, Node


def overridden(document: Document, values: Mapping[str, Any]) -> Document:
    """The document with each NODE.NAME, or NODE.NAME.KEY for an entry of a mapping, set.

    NAME is a parameter, an input or "dispatch".
    """
    nodes = dict(document.nodes)
    for key, value in values.items():
        id, _, rest = str(key).partition(".")
        if id not in nodes:
            raise GraphError(f"cannot set {key}: there is no node {id!r}. {suggest(id, nodes)}")
        if not rest:
            raise GraphError(f"cannot set {key}: name a parameter too, as in {id}.NAME.")
        nodes[id] = _with(nodes[id], rest, as_text(value))
    return replace(document, nodes=nodes)


def _with(node: Node, path: str, value: Any) -> Node:
    name, _, key = path.partition(".")
    if name == "dispatch":
        setting = {**(node.dispatch or {}), key: value} if key else as_written(value)
        return node.model_copy(update={"dispatch": dict(by_name(setting, "dispatch")) or None})
    if name in node.inputs and name not in node_type(node.type).params:
        return node.model_copy(update={"inputs": {**node.inputs, path: value}})
    if key:
        entries = node.params.get(name)
        value = {**(entries if isinstance(entries, dict) else {}), key: value}
    return node.model_copy(update={"params": {**node.params, name: value}})
