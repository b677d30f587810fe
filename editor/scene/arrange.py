"""Automatic layout. A frame is arranged by itself first, and then counts as one large node."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import networkx as nx

from ..engine import Document, dependencies, layout
from ..model import annotations, edits
from ..model.geometry import Box, Point, plus, whole
from .cards import WIDTH
from .paths import FRAME_PAD, FRAME_TITLE, WirePath

COLUMN, GAP = layout.COLUMN, layout.GAP
# The room above a frame, into which its title grows as the view zooms out.
TITLE_ROOM = 24


def arranged(document: Document, heights: Mapping[str, float], corner: Point) -> dict[str, Point]:
    """Places for the nodes in `heights`, from `corner`."""
    places = rearranged(document, heights, (), corner).layout
    return {id: places[id] for id in heights}


def rearranged(
    document: Document, heights: Mapping[str, float], notes: Collection[str], corner: Point
) -> Document:
    """The document with the nodes in `heights` and some notes laid out from `corner`."""
    graph = dependencies(document).reverse()
    graph.remove_nodes_from([id for id in document.nodes if id not in heights])
    # No node's id has a dot, so notes and frames are told from nodes by a leading one.
    sizes: dict[str, Point] = {id: (WIDTH, height) for id, height in heights.items()}
    sizes |= {f".note {id}": document.notes[id].size for id in notes}
    contents: dict[str, dict[str, Point]] = {}
    loose, owners = set(sizes), dict[str, str]()
    for id, frame in document.frames.items():
        if members := loose.intersection([*frame.nodes, *(f".note {n}" for n in frame.notes)]):
            key, inset = f".frame {id}", (FRAME_PAD, FRAME_PAD + FRAME_TITLE + TITLE_ROOM)
            contents[key] = inner = _under_notes(graph.subgraph(members), members, sizes, inset)
            box = Box.union(Box.at(place, *sizes[member]) for member, place in inner.items())
            sizes[key] = box.right + FRAME_PAD, box.bottom + FRAME_PAD
            loose, owners = loose - members | {key}, owners | dict.fromkeys(members, key)
    outer = nx.relabel_nodes(graph, owners)
    outer.remove_edges_from(list(nx.selfloop_edges(outer)))
    outer.add_nodes_from(contents)
    places = _under_notes(outer, loose, sizes, corner)
    for key, inner in contents.items():
        places |= {member: plus(places[key], place) for member, place in inner.items()}
    moved = {
        id: document.notes[id].model_copy(update={"position": places[f".note {id}"]})
        for id in notes
    }
    document = replace(document, notes={**document.notes, **moved})
    return edits.move(document, {id: places[id] for id in heights})


def _under_notes(
    graph: "nx.DiGraph[str]", ids: Collection[str], sizes: Mapping[str, Point], corner: Point
) -> dict[str, Point]:
    """The notes among `ids` in a row, and the graph below them."""
    places: dict[str, Point] = {}
    (left, top), below = corner, corner[1]
    for id in sorted(id for id in ids if id not in graph):
        places[id] = whole((left, top))
        left, below = left + sizes[id][0] + GAP, max(below, top + sizes[id][1] + GAP)
    return places | layout.layered(graph, sizes, (corner[0], below))


def with_reroutes_placed(document: Document, links: Iterable[WirePath]) -> Document:
    """The points of these wires in the gaps between columns, the last one before its reader.

    A point that several wires share goes with the leftmost reader, so that none runs backwards.
    """
    places: dict[str, Point] = {}
    for link in sorted(links, key=lambda link: document.layout[link.node][0]):
        placed = [places[id] for id in link.reroutes if id in places]
        start, end = placed[-1] if placed else link.curves[0][0], link.curve[-1]
        free = link.reroutes[len(placed) :]
        for after, id in enumerate(reversed(free)):
            share = 1 - after / len(free)
            columns = int((1 - share) * max(end[0] - start[0], 0) // COLUMN)
            x = end[0] - (COLUMN - WIDTH) / 2 - columns * COLUMN
            places[id] = whole((x, start[1] + share * (end[1] - start[1])))
    for id, place in places.items():
        document = annotations.set_reroute(document, id, position=place)
    return document
