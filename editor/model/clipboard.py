"""Pieces of graphs: cutting one out, carrying it as text, and merging it into another graph."""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from kernelwire.errors import GraphError

from ..engine import Document, Node, from_dict, is_shader, relocated, to_dict
from . import annotations, edits
from .geometry import Box, Point, minus, plus, whole
from .shaders import kernel_of


def piece(document: Document, ids: Collection[str], notes: Collection[str] = ()) -> Document:
    """Some nodes and notes, with their wires from the others still in them.

    The frames and the reroute points that lie wholly among them come too.
    """
    part = Document(
        {id: document.nodes[id] for id in ids},
        {id: document.layout[id] for id in ids if id in document.layout},
        {id: document.notes[id] for id in notes},
        folder=document.folder,
        frames=annotations.whole_frames(document, ids, notes),
        reroutes=document.reroutes,
    )
    return annotations.pruned(part)


def to_text(document: Document, ids: Collection[str], notes: Collection[str]) -> str:
    """A graph file of the selection, with the folder in which its files are found."""
    alone = edits.delete(document, document.nodes.keys() - set(ids))
    return json.dumps({**to_dict(piece(alone, ids, notes)), "folder": str(document.folder)})


def from_text(text: str, folder: Path) -> Document:
    """Copied nodes, any graph file's text, or a compute shader, which becomes a `kernel` node."""
    try:
        data = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        if is_shader(text):
            return Document({"kernel": kernel_of({"source": text}, folder)})
        raise GraphError("the clipboard holds neither nodes nor a compute shader.") from None
    origin = data.pop("folder", None) if isinstance(data, dict) else None
    copied = from_dict(data, Path(origin) if isinstance(origin, str) else folder)
    alone = {id: _within(node, copied) for id, node in copied.nodes.items()}
    return relocated(replace(copied, nodes=alone), folder / "pasted.json")


def _within(node: Node, document: Document) -> Node:
    return edits.rewired(node, lambda wire: wire if wire.node in document.nodes else None)


def corner_of(part: Document) -> Point:
    places = [part.layout[id] for id in part.nodes if id in part.layout]
    places += [note.position for note in part.notes.values()]
    return Box.around(places).corner if places else (0, 0)


def merged(
    document: Document, part: Document, corner: Point
) -> tuple[Document, dict[str, str], list[str]]:
    """The document with a piece at `corner`; the new name of each node; and those of the notes."""
    shift = minus(whole(corner), corner_of(part))
    names: dict[str, str] = {}
    taken = {*document.nodes, *part.nodes}
    for id in part.nodes:
        names[id] = edits.fresh_id(id, taken) if id in document.nodes else id
        taken.add(names[id])
    nodes = {}
    for id, node in part.nodes.items():
        # Only one output may feed an input, and the original does.
        if node.type == "output" and node.params.get("feeds") not in list(part.nodes):
            node = edits.with_value(node, ("params", "feeds"), None)
        nodes[names[id]] = edits.renamed(node, names)
    places = {names[id]: plus(at, shift) for id, at in part.layout.items() if id in names}
    if len(nodes) == 1 and not places:
        places = dict.fromkeys(nodes, whole(corner))
    document = edits.move(replace(document, nodes={**document.nodes, **nodes}), places)
    notes = []
    for id, note in part.notes.items():
        notes.append(edits.fresh_id(id, document.notes))
        moved = note.model_copy(update={"position": plus(note.position, shift)})
        document = edits.set_note(document, notes[-1], moved)
    part = annotations.renamed(part, names, dict(zip(part.notes, notes, strict=True)))
    return _with_annotations(document, part, shift), names, notes


def _with_annotations(document: Document, part: Document, shift: Point) -> Document:
    """The document with a piece's frames and reroute points, under ids that are free."""
    for id, frame in part.frames.items():
        document = annotations.set_frame(document, edits.fresh_id(id, document.frames), frame)
    points: dict[str | None, str] = {}
    for id in part.reroutes:
        points[id] = edits.fresh_id(id, {*document.reroutes, *points.values()})
    moved = {
        points[id]: point.model_copy(
            update={"position": plus(point.position, shift), "after": points.get(point.after)}
        )
        for id, point in part.reroutes.items()
    }
    return replace(document, reroutes={**document.reroutes, **moved})
