"""Keeping the files that a graph reads within its reach when it is saved somewhere else."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import GraphError
from ..kernel.node import node_type
from .document import Document


def relocated(document: Document, path: Path) -> Document:
    """The document at `path`. A file's name changes only where it would no longer be found."""
    old, new = document.folder, path.absolute().parent

    def name(value: Any) -> Any:
        if isinstance(value, list):
            return [name(item) for item in value]
        if isinstance(value, dict) and isinstance(value.get("nodes"), dict):
            return {**value, "nodes": {id: inline(node) for id, node in value["nodes"].items()}}
        if not isinstance(value, str):
            return value
        file = value.replace("\\", "/")
        if os.path.exists(new / file) or not os.path.exists(old / file):  # noqa: PTH110
            return value
        same_drive = old.drive == new.drive
        target = (
            os.path.relpath((old / file).resolve(), new.resolve()) if same_drive else old / file
        )
        return Path(target).as_posix()

    def params(kind: Any, values: Any) -> Any:
        try:
            known = node_type(str(kind)).params
        except GraphError:
            return values
        return {k: name(v) if k in known and known[k].names_files else v for k, v in values.items()}

    def inline(node: Any) -> Any:
        if not isinstance(node, dict) or not isinstance(node.get("params"), dict):
            return node
        return {**node, "params": params(node.get("type"), node["params"])}

    nodes = {
        id: node
        if old == new
        else node.model_copy(update={"params": params(node.type, node.params)})
        for id, node in document.nodes.items()
    }
    return replace(document, nodes=nodes, folder=new, path=path.absolute())
