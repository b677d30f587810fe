"""The graph file: reading it with clear errors, and writing it the same way every time."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from ..atomic import replacing
from ..dtypes import as_text, to_json
from ..errors import FileError, GraphError, suggest
from .annotations import Annotation, NodeFrame, Note, OpeningView, Reroute
from .document import VERSION, Document, Node

MAX_BYTES = 2**25
MAX_NODES = 100_000
MAX_DEPTH = 100

_FILE_NAME = re.compile(rb'"(?:path|file|graph)"\s{0,99}:\s{0,99}"[^"\n]{1,4096}"')
_ESCAPE = re.compile(rb'(\\[\\/"]|\\u[0-9a-fA-F]{4})|\\')


class GraphFile(BaseModel):
    """A Kernelwire graph."""

    model_config = ConfigDict(extra="forbid")

    schema_address: str | None = Field(None, alias="$schema")
    kernelwire: Literal[1]
    title: str = ""
    description: str = ""
    nodes: dict[str, Node] = Field(max_length=MAX_NODES)
    layout: dict[str, tuple[FiniteFloat, FiniteFloat]] = {}
    notes: dict[str, Note] = {}
    frames: dict[str, NodeFrame] = {}
    reroutes: dict[str, Reroute] = {}
    view: OpeningView = OpeningView()


# What each key of a file holds, for naming the keys that a misspelt one could be.
_MODELS: dict[str, type[BaseModel]] = {
    "nodes": Node,
    "notes": Note,
    "frames": NodeFrame,
    "reroutes": Reroute,
    "view": OpeningView,
}


def check_id(id: object) -> None:
    if not isinstance(id, str) or not id or "." in id:
        raise GraphError(f"{id!r} cannot be a node's id, which is text with no dots.")


def from_dict(data: object, folder: Path | None = None, path: Path | None = None) -> Document:
    """The document for a file's JSON. Only its form is checked; `resolve` checks its meaning."""
    if not isinstance(data, Mapping) or "kernelwire" not in data:
        raise GraphError(f'this is not a graph, which is an object with "kernelwire": {VERSION}.')
    if isinstance(data["kernelwire"], int) and data["kernelwire"] > VERSION:
        raise GraphError(
            f"the graph is in format {data['kernelwire']}, and this Kernelwire reads up to "
            f"{VERSION}. Upgrade Kernelwire."
        )
    if isinstance(data.get("nodes"), Mapping) and len(data["nodes"]) > MAX_NODES:
        raise GraphError(f"the graph has more than {MAX_NODES:,} nodes.")
    try:
        file = GraphFile.model_validate(_copied(data, 0))
    except ValidationError as error:
        raise GraphError(_explained(error)) from None
    for id in file.nodes:
        check_id(id)
    parts = {key: value for key, value in file if key not in ("schema_address", "kernelwire")}
    return Document(**parts, folder=(folder or Path()).absolute(), path=path)


def _copied(value: Any, depth: int) -> Any:
    """A copy that the caller's later changes cannot reach."""
    if depth > MAX_DEPTH:
        raise GraphError(f"the graph is nested more than {MAX_DEPTH} deep.")
    if isinstance(value, Mapping):
        return {key: _copied(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [v if isinstance(v, int | float) else _copied(v, depth + 1) for v in value]
    return value.copy() if isinstance(value, np.ndarray) else as_text(value)


def _explained(error: ValidationError) -> str:
    first = error.errors()[0]
    *within, key = map(str, first["loc"])
    where = f"{'.'.join(within[1:] if within[0] == 'nodes' else within)}: " if within else ""
    if first["type"] == "extra_forbidden":
        model = _MODELS[within[0]] if within else GraphFile
        keys = [field.alias or name for name, field in model.model_fields.items()]
        return f"{where}there is no key {key!r}. {suggest(key, keys)}"
    if first["type"] == "missing" and within[:1] != ["layout"]:
        return f"{where}the key {key!r} is missing."
    return f"{where.removeprefix(': ')}{key}: {first['msg'].replace('Input', 'it')}."


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise GraphError(f"the key {twice!r} is written twice.")
    return found


def _as_typed(data: bytes) -> bytes:
    """In a file's name, a backslash that is typed once is a backslash: data\\new.png."""
    return _FILE_NAME.sub(lambda name: _ESCAPE.sub(lambda e: e[1] or b"\\\\", name[0]), data)


def _hint(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    hints = {
        "the file is empty": not error.doc.strip(),
        "JSON has no comma after the last item": before[-1:] + after[:1] in (",}", ",]"),
        "JSON has no comments": after.startswith(("//", "/*", "#")),
        "JSON's quotes are straight double ones": after.startswith(("'", "“")),
        "a backslash is written twice": "escape" in error.msg,
    }
    return next((hint for hint, fits in hints.items() if fits), error.msg.removesuffix(" at"))


def loads(text: str | bytes, folder: Path | None = None, path: Path | None = None) -> Document:
    try:
        data = json.loads(text, object_pairs_hook=_unique)
    except json.JSONDecodeError as error:
        raise GraphError(f"line {error.lineno}, column {error.colno}: {_hint(error)}.") from None
    except UnicodeDecodeError:
        raise GraphError("this is not a graph file, which is UTF-8 text.") from None
    except (RecursionError, ValueError):
        raise GraphError("the JSON is nested too deeply, or holds too long a number.") from None
    return from_dict(data, folder, path)


def load(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise FileError(f"cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(data) > MAX_BYTES:
        raise GraphError(f"{path}: a graph file holds at most {MAX_BYTES // 2**20} MiB.")
    try:
        return loads(_as_typed(data), path.parent, path.absolute())
    except GraphError as error:
        raise GraphError(f"{path}: {error}") from None


def to_dict(document: Document) -> dict[str, Any]:
    """The document as JSON, with names sorted and defaults left out."""
    parts = {
        "title": document.title,
        "description": document.description,
        "nodes": {id: _node(document.nodes[id]) for id in sorted(document.nodes)},
        "layout": {id: _rounded(at) for id, at in sorted(document.layout.items())},
        "notes": {id: _rounded(dict(note)) for id, note in sorted(document.notes.items())},
        "frames": {id: _annotation(one) for id, one in sorted(document.frames.items())},
        "reroutes": {id: _annotation(one) for id, one in sorted(document.reroutes.items())},
        "view": _annotation(document.view),
    }
    return {"kernelwire": VERSION, **{k: v for k, v in parts.items() if v or k == "nodes"}}


def _rounded(value: Any) -> Any:
    """Places and sizes in their shortest spelling."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_rounded(item) for item in value]
    if isinstance(value, float):
        return int(value) if value == int(value) else round(value, 2)
    return value


def _annotation(annotation: Annotation) -> Any:
    return _rounded(annotation.model_dump(exclude_defaults=True))


def _node(node: Node) -> dict[str, Any]:
    # A bare "nan" would be read as a wire.
    inputs = {
        port: {"value": text} if isinstance(value, float) and isinstance(text, str) else text
        for port, value in node.inputs.items()
        for text in [to_json(value)]
    }
    parts = {"inputs": inputs, "params": to_json(node.params), "dispatch": to_json(node.dispatch)}
    parts["exposed"] = list(node.exposed)
    written = {key: _sorted(value) for key, value in parts.items() if value}
    return {"type": node.type, **written, **({"bypass": True} if node.bypass else {})}


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        first = ("kernelwire", "type", "mode", "value")
        keys = sorted(value, key=lambda key: (key not in first, str(key)))
        return {key: _sorted(value[key]) for key in keys}
    return value


def _laid_out(value: Any, depth: int) -> str:
    """A line for each part of a node, and more lines only where that would be long."""
    line = json.dumps(value, ensure_ascii=False)
    if not value or not isinstance(value, dict) or (depth > 2 and len(line) + 2 * depth < 88):
        return line
    indent = "  " * depth
    rows = [
        f"{indent}  {_laid_out(str(k), 0)}: {_laid_out(v, depth + 1)}" for k, v in value.items()
    ]
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}"


def dumps(document: Document) -> str:
    try:
        return _laid_out(to_dict(document), 0) + "\n"
    except TypeError as error:
        raise GraphError(
            f"a graph file holds only data, and this graph has more: {error}."
        ) from None


def save(document: Document, path: Path) -> Document:
    """Write the document, and give it as it now is: its files are still found from `path`."""
    from .relocate import relocated

    moved = relocated(document, path)
    # A lone surrogate, which JSON text can hold, is written as its escape.
    data = dumps(moved).encode("utf-8", "backslashreplace")
    with replacing(path) as draft:
        draft.write_bytes(data)
    return moved
