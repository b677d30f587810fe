"""The user's own nodes: a folder of graph files, each named after its node.

A group is saved as its body, which can be opened and run like any graph. A kernel or a loop is
saved as a graph of that one node. Shaders and bodies are written into the file, and a graph gets a
copy of all that, so neither depends on the other afterwards.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from platformdirs import user_config_path

from kernelwire.errors import GraphError, KernelwireError

from ..engine import (
    ARRAY_INPUTS,
    LIBRARY,
    Document,
    Node,
    files,
    load_graph,
    ports_of,
    read_shader,
    relocated,
    save_graph,
    to_dict,
)
from . import edits
from .bodies import body_of, embedded, has_body

MOST_INCLUDES = 1000
_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]/?([^">\n]+)[">].*$', re.MULTILINE)
_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b.*$", re.MULTILINE)


def folder() -> Path:
    return user_config_path("kernelwire") / "library"


def saved() -> dict[str, Path]:
    """Each node's file by its name."""
    return {path.stem: path for path in sorted(folder().glob("*.json"))}


def path_for(name: str) -> Path:
    """The file of this name. Some systems ignore case, so all do here."""
    same = (path for own, path in saved().items() if own.casefold() == name.casefold())
    return next(same, folder() / f"{name}.json")


def save(document: Document, id: str, name: str) -> Path:
    """Save a node with the values that it has now, and without its wires."""
    if not re.fullmatch(r"\w[\w -]{0,59}", name):
        raise GraphError("a node's name is up to 60 letters, digits, spaces and hyphens.")
    node = edits.rewired(_self_contained(document, id), lambda _: None)
    alone = Document(
        {name: node.model_copy(update={"bypass": False, "exposed": ()})}, folder=document.folder
    )
    if node.type == "subgraph":
        alone = body_of(alone, name)
        for port in alone.of_type("input"):
            if (value := edits.value_at(node, edits.input_socket(node, port))) is not None:
                alone = edits.set_value(
                    alone, port, edits.input_socket(alone.nodes[port], "default"), value
                )
    save_graph(replace(alone, title=name), path := path_for(name))
    return path


def load(path: Path, into: Path) -> tuple[Node, str]:
    """A copy of a saved node for a graph in the folder `into`, and its description."""
    document = relocated(load_graph(path), into / path.name)
    nodes = list(document.nodes.values())
    if len(nodes) == 1 and not document.of_type(*ARRAY_INPUTS, "output"):
        return nodes[0], document.description
    return Node(type="subgraph", params={"graph": to_dict(document)}), document.description


def _self_contained(document: Document, id: str, outer: tuple[Path, ...] = ()) -> Node:
    """The node with its shader or its body written in it. Data and SPIR-V stay in their files."""
    node = document.nodes[id]
    if has_body(node) and (not str(node.params["graph"]).startswith(LIBRARY)):
        body = body_of(document, id)
        if body.path and body.path.resolve() in outer:
            raise GraphError(f"{body.path.name} includes itself.")
        chain = (*outer, body.path.resolve()) if body.path else outer
        nodes = {inner: _self_contained(body, inner, chain) for inner in body.nodes}
        whole = embedded(replace(body, nodes=nodes), document)
        return edits.with_value(node, ("params", "graph"), to_dict(whole))
    file, source = node.params.get("file"), node.params.get("source")
    if node.type != "kernel" or not (file or source) or str(file).lower().endswith(".spv"):
        return node
    path = files.located(document.folder, str(file)) if file else None
    listed = node.params.get("include_dirs") or []
    names = listed if isinstance(listed, list) else [listed]
    folders = [files.located(document.folder, str(name)) for name in names]
    text = read_shader(path) if path else str(source)
    text = _expanded(text, path.parent if path else document.folder, folders, [], (path,))
    kept = {key: value for key, value in node.params.items() if key not in ("file", "include_dirs")}
    alone = node.model_copy(update={"params": {**kept, "source": text}})
    try:
        ports_of(alone, folder())
    except KernelwireError:
        # It finds a file in some other way, such as through a macro.
        raise GraphError(f"{id} has an error, or needs a file that cannot be copied in.") from None
    return alone


def _expanded(
    text: str, own: Path, folders: Sequence[Path], seen: list[Path], chain: tuple[Path | None, ...]
) -> str:
    """The shader with the user's included files written in. Kernelwire's own stay included."""

    def included(match: re.Match[str]) -> str:
        places = (files.located(place, match[1]).resolve() for place in (own, *folders))
        if (path := next((path for path in places if path.is_file()), None)) is None:
            return match[0]
        inner = read_shader(path)
        if path in chain or (path in seen and _ONCE.search(inner)):
            return ""
        seen.append(path)
        if len(seen) > MOST_INCLUDES:
            raise GraphError(f"the shader has more than {MOST_INCLUDES:,} includes.")
        return _expanded(_ONCE.sub("", inner), path.parent, folders, seen, (*chain, path)).rstrip()

    return _INCLUDE.sub(included, text)
