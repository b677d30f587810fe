"""Keeping the files that a graph reads within its reach when it is saved somewhere else."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import GraphError
from ..kernel.node import node_type
from .document import Document

_INCLUDE = re.compile(r'^\s*#\s*include\s*(?:["<]/?([^">\n]*))?', re.MULTILINE)


def relocated(document: Document, path: Path | None) -> Document:
    """The document at `path`. A file's name changes only where it would no longer be found.

    With no path it may go anywhere, so every file gets its absolute name.
    """
    old, new = document.folder, path and path.absolute().parent

    def name(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [name(item) for item in value]
        if isinstance(value, dict) and isinstance(value.get("nodes"), dict):
            return {**value, "nodes": {id: inline(node) for id, node in value["nodes"].items()}}
        if not isinstance(value, str):
            return value
        file = value.replace("\\", "/")
        return from_new(file) if is_lost(file) else value

    def is_lost(file: str) -> bool:
        """A folder of includes is lost if the one of its name at the new place lacks a file."""
        within = os.listdir(old / file) if os.path.isdir(old / file) else []  # noqa: PTH112, PTH208
        paths = [file, *(f"{file}/{entry}" for entry in within)]
        exists = os.path.exists
        return exists(old / file) and not (new and all(exists(new / each) for each in paths))

    def from_new(file: str) -> str:
        if new is None:
            return (old.resolve() / file).as_posix()
        if old.drive != new.drive:
            return (old / file).as_posix()
        return Path(os.path.relpath((old / file).resolve(), new.resolve())).as_posix()

    def params(kind: Any, values: Any) -> Any:
        try:
            known = node_type(str(kind)).params
        except GraphError:
            return values
        moved = {
            k: name(v) if k in known and known[k].names_files else v for k, v in values.items()
        }
        # A shader that is written in the graph looks for its includes beside the graph first.
        source = values.get("source") if "include_dirs" in known else None
        included = _INCLUDE.findall(source) if isinstance(source, str) else []
        # Where a macro gives the name, it is empty here, and stands for any file of the folder.
        if any(is_lost(file.replace("\\", "/") or ".") for file in included):
            others = moved.get("include_dirs") or []
            others = others if isinstance(others, list | tuple) else [others]
            moved["include_dirs"] = [from_new("."), *(it for it in others if it != from_new("."))]
        return moved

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
    return replace(document, nodes=nodes, folder=new or old, path=path and path.absolute())
