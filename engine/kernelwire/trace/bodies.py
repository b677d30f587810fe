"""The graphs inside `subgraph` and `repeat` nodes: finding them, and checking them to any depth."""

from collections.abc import Mapping
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import files
from ..collector import uncollected
from ..errors import GraphError, KernelwireError
from ..graph import Bound, Document, Resolved, from_dict, keep_doubles, load, resolve
from ..graph.document import INPUTS, VERSION
from ..graph.file import MAX_NODES
from ..graph.library import PREFIX, library_path
from ..graph.resolve import NESTING as NESTING
from ..kernel.node import REDEFINED
from ..kernel.trace import Stamp, stamp
from ..live import SETTABLE
from ..lru import LruCache

MAX_NESTING = 32

_chain: ContextVar[tuple[Path | None, ...]] = ContextVar("chain", default=())
_files: LruCache[Path, "Checked"] = LruCache(64)


@dataclass(frozen=True)
class Checked:
    """A resolved graph whose bodies are valid too, the files that say so, and its nodes in all."""

    resolved: Resolved
    files: tuple[tuple[Path, Stamp], ...]
    size: int
    depth: int
    bodies: Mapping[str, "Checked"]
    redefinitions: int = field(default_factory=REDEFINED.__len__)

    @property
    def has_current_types(self) -> bool:
        return self.redefinitions == len(REDEFINED)

    @property
    def is_current(self) -> bool:
        # What is wrong may lie in a file that could not even be named.
        if self.resolved.problems or not self.has_current_types:
            return False
        return all(stamp(path) == then for path, then in self.files)

    @cached_property
    def inputs(self) -> list[str]:
        return self.resolved.document.of_type(*INPUTS)

    def of_type(self, *types: str) -> list[tuple[str, Bound]]:
        """Such nodes at any depth, by the ids that reports give them."""
        found = [(id, node) for id, node in self.resolved.nodes.items() if node.type.name in types]
        for id, inner in self.bodies.items():
            found += [(f"{id}.{own}", node) for own, node in inner.of_type(*types)]
        return found

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is valid, feeds nothing to a next pass, and has only data for inputs."""
        resolved = self.resolved
        return not (resolved.problems or resolved.feeds or self.live_nodes or self.of_type("video"))

    @cached_property
    def has_host_nodes(self) -> bool:
        own = any(node.type.host for node in self.resolved.nodes.values())
        return own or any(body.has_host_nodes for body in self.bodies.values())

    @cached_property
    def live_nodes(self) -> dict[str, str]:
        """The type of each clock, mouse and key."""
        return {id: node.type.name for id, node in self.of_type(*SETTABLE)}

    @cached_property
    def named_files(self) -> list[tuple[str, Path]]:
        """The files that parameters name for reading, at any depth, each with its node."""
        found = []
        for id, node in self.resolved.nodes.items():
            for name, param in node.type.params.items():
                if param.names_files and isinstance(value := node.params.get(name), str):
                    with suppress(KernelwireError):  # The node reports a name that is none.
                        found.append((id, files.located(self.resolved.document.folder, value)))
            inner = self.bodies[id].named_files if id in self.bodies else []
            found += [(f"{id}.{own}", path) for own, path in inner if own not in node.node.inputs]
        return found

    @cached_property
    def writes(self) -> bool:
        nodes = self.resolved.nodes.values()
        return any(node.type.name == "output" and node.params["path"] for node in nodes)


def body_path(graph: str, folder: Path) -> Path:
    path = files.located(folder, graph)
    # Most systems allow a colon in a file's name.
    return library_path(graph) if graph.startswith(PREFIX) and not path.is_file() else path


def body_document(graph: str | Mapping[str, Any] | None, folder: Path) -> Document:
    """The document that a `graph` parameter names or holds."""
    if isinstance(graph, str):
        return load(body_path(graph, folder))
    return from_dict({"kernelwire": VERSION, **(graph or {"nodes": {}})}, folder)


def body(graph: str | Mapping[str, Any], folder: Path) -> Checked:
    """The valid body of a node, or its first problem."""
    if not isinstance(graph, str):
        checked = resolve_deeply(body_document(graph, folder))
    else:
        path, chain = body_path(graph, folder).resolve(), _chain.get()
        if path in chain:
            names = [*(link.name for link in chain[chain.index(path) :] if link), path.name]
            raise GraphError(f"the graph includes itself: {' → '.join(names)}.")
        known = _files.get(path)
        if known is None or not known.is_current:
            own = (path, stamp(path))
            inner = resolve_deeply(body_document(graph, folder))
            known = _files.put(path, replace(inner, files=(own, *inner.files)))
        checked = known
    checked.resolved.check()
    return checked


def resolve_valid(document: Document) -> Checked:
    """As `resolve_deeply`, but the first problem is raised."""
    checked = resolve_deeply(document)
    checked.resolved.check()
    return checked


@uncollected()
def resolve_deeply(document: Document) -> Checked:
    """Resolve a document, counting the problems of each body against the node that holds it."""
    chain = (*_chain.get(), document.path and document.path.resolve())
    if len(chain) > MAX_NESTING + 1:
        raise GraphError(f"subgraphs are nested more than {MAX_NESTING} deep.")
    resolved = resolve(document)
    paths = [path for node in resolved.nodes.values() for path in node.ports.files]
    paths += [path for error in resolved.problems.values() for path in getattr(error, "files", ())]
    stamps = {path: stamp(path) for path in paths}
    size, depth, bodies = len(document.nodes), 0, {}
    token = _chain.set(chain)
    try:
        for id, node in list(resolved.nodes.items()):
            if node.type.name not in NESTING or node.node.bypass:
                continue
            try:
                inner = bodies[id] = body(node.params["graph"], document.folder)
                stamps |= dict(inner.files)
                size, depth = size + inner.size, max(depth, inner.depth + 1)
                if size > MAX_NODES:
                    raise GraphError(f"the graph expands to more than {MAX_NODES:,} nodes.")
                if depth > MAX_NESTING:
                    raise GraphError(f"subgraphs are nested more than {MAX_NESTING} deep.")
            except KernelwireError as error:
                error.node = f"{id}.{error.node}" if error.node else id
                resolved.problems[id] = error
                del resolved.nodes[id]
                if len(chain) > 1:
                    break
    finally:
        _chain.reset(token)
    keep_doubles(resolved, {id: inner.resolved for id, inner in bodies.items()})
    return Checked(resolved, tuple(stamps.items()), size, depth, bodies)
