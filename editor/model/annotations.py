"""Frames and reroute points in a document: pure edits, and keeping them in step with the nodes.

A frame is a list of members, and a reroute point a list of the wires that are drawn through it.
Neither is part of what the graph computes, so an edit of nodes and wires need not think of them:
`pruned` runs after every edit, and drops whatever has lost its members or its wires.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from ..engine import Document, Node, NodeFrame, Reroute, Wire
from .geometry import Point, whole


def fed_input(node: Node) -> str | None:
    """The input to which an `output` node hands its value for the next pass."""
    fed = node.params.get("feeds") if node.type == "output" else None
    return fed if isinstance(fed, str) else None


def frame_of(document: Document, node: str) -> str | None:
    return next((id for id, frame in document.frames.items() if node in frame.nodes), None)


def set_frame(document: Document, id: str, frame: NodeFrame | None) -> Document:
    """Add or replace a frame, or with None remove it. Its members stay where they are."""
    others = {key: one for key, one in document.frames.items() if key != id}
    return replace(document, frames=others | ({id: frame} if frame else {}))


def into_frame(
    document: Document, id: str | None, nodes: Collection[str], notes: Collection[str] = ()
) -> Document:
    """Take nodes and notes out of their frames, and put them in this one."""

    def members(old: tuple[str, ...], moved: Collection[str], key: str) -> tuple[str, ...]:
        return tuple(sorted({*old, *moved} if key == id else {*old} - {*moved}))

    frames = {
        key: frame.model_copy(
            update={
                "nodes": members(frame.nodes, nodes, key),
                "notes": members(frame.notes, notes, key),
            }
        )
        for key, frame in document.frames.items()
    }
    return replace(document, frames=frames)


def chain(reroutes: Mapping[str, Reroute], last: str | None) -> list[str]:
    """The points from the source up to this one. A file's ring of points ends where it closes."""
    points: list[str] = []
    while last is not None and last in reroutes and last not in points:
        points.append(last)
        last = reroutes[last].after
    return points[::-1]


def set_reroute(document: Document, id: str, **changes: object) -> Document:
    changed = document.reroutes[id].model_copy(update=changes)
    return replace(document, reroutes={**document.reroutes, id: changed})


def add_reroute(
    document: Document, id: str, source: Wire, place: Point, after: str | None
) -> Document:
    """A point with no wires yet, to be followed by `lead_through`."""
    point = Reroute(source=str(source), position=whole(place), after=after)
    return replace(document, reroutes={**document.reroutes, id: point})


def lead_through(document: Document, id: str, reader: str, before: str | None) -> Document:
    """Draw the wire to `reader` from point `id`, and no longer from the point `before`."""
    if before:
        others = tuple(one for one in document.reroutes[before].readers if one != reader)
        document = set_reroute(document, before, readers=others)
    readers = tuple(sorted({*document.reroutes[id].readers, reader}))
    return set_reroute(document, id, readers=readers)


def remove_reroutes(document: Document, ids: Collection[str]) -> Document:
    """Remove points. Their wires stay, and go on through the other points."""
    for id in ids:
        gone = document.reroutes[id]
        rest = {
            key: point.model_copy(update={"after": gone.after}) if point.after == id else point
            for key, point in document.reroutes.items()
            if key != id
        }
        document = replace(document, reroutes=rest)
        if gone.after is not None and gone.after in rest:
            for reader in gone.readers:
                document = lead_through(document, gone.after, reader, None)
    return document


def _is_wired(document: Document, source: Wire, reader: str) -> bool:
    if source.node not in document.nodes or reader not in document.nodes:
        return False
    return fed_input(document.nodes[source.node]) == reader or any(
        wire.node == source.node and (wire.port == source.port or None in (wire.port, source.port))
        for _, wire in document.nodes[reader].wires()
    )


def pruned(document: Document) -> Document:
    """Without members and wires that are gone, and the frames and points that this leaves empty."""
    if not (document.frames or document.reroutes):
        return document
    frames = {}
    for id, frame in document.frames.items():
        nodes = tuple(node for node in frame.nodes if node in document.nodes)
        notes = tuple(note for note in frame.notes if note in document.notes)
        if nodes or notes:
            frames[id] = frame.model_copy(update={"nodes": nodes, "notes": notes})
    reroutes = {}
    for id, point in document.reroutes.items():
        source = Wire.parse(point.source)
        readers = tuple(reader for reader in point.readers if _is_wired(document, source, reader))
        reroutes[id] = point.model_copy(update={"readers": readers})
    used = {one for id, point in reroutes.items() if point.readers for one in chain(reroutes, id)}
    return replace(document, frames=frames, reroutes={id: reroutes[id] for id in sorted(used)})


def renamed(document: Document, nodes: Mapping[str, str], notes: Mapping[str, str]) -> Document:
    """The frames, points and opening view, referring to nodes and notes by their new names."""

    def new(ids: tuple[str, ...], names: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(sorted(names.get(id, id) for id in ids))

    frames = {
        id: frame.model_copy(
            update={"nodes": new(frame.nodes, nodes), "notes": new(frame.notes, notes)}
        )
        for id, frame in document.frames.items()
    }
    reroutes = {}
    for id, point in document.reroutes.items():
        node, port = Wire.parse(point.source)
        source = str(Wire(nodes.get(node, node), port))
        update = {"source": source, "readers": new(point.readers, nodes)}
        reroutes[id] = point.model_copy(update=update)
    shown = {"node": document.view.node, "over": document.view.over}
    view = document.view.model_copy(update={k: id and nodes.get(id, id) for k, id in shown.items()})
    return replace(document, frames=frames, reroutes=reroutes, view=view)


def whole_frames(
    document: Document, nodes: Collection[str], notes: Collection[str]
) -> dict[str, NodeFrame]:
    """The frames all of whose members are among these."""
    chosen_nodes, chosen_notes = set(nodes), set(notes)
    return {
        id: frame
        for id, frame in document.frames.items()
        if chosen_nodes.issuperset(frame.nodes) and chosen_notes.issuperset(frame.notes)
    }
