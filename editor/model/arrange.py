"""Automatic layout: a layered drawing of the graph.

Nodes go into columns in the order of the wires. A wire that skips columns gets a dummy node in
each, which keeps its way clear. Each node is then placed level with its neighbours, as far as the
order in its column allows. A frame is arranged by itself first, and then counts as one large node.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from statistics import fmean

import networkx as nx

from ..engine import Document, wiring
from . import edits
from .cards import WIDTH
from .geometry import Box, Point, plus, whole
from .paths import FRAME_PAD, FRAME_TITLE

COLUMN, GAP = WIDTH + 64, 24
SWEEPS, LONGEST_LANE = 3, 12
# A wire runs this far below the top of a card.
LANE = 40
# The room above a frame, into which its title grows as the view zooms out.
TITLE_ROOM = 24


def arranged(document: Document, heights: Mapping[str, float], corner: Point) -> dict[str, Point]:
    """Places for the nodes in `heights`, from `corner`."""
    layout = rearranged(document, heights, (), corner).layout
    return {id: layout[id] for id in heights}


def rearranged(
    document: Document, heights: Mapping[str, float], notes: Collection[str], corner: Point
) -> Document:
    """The document with the nodes in `heights` and some notes laid out from `corner`."""
    graph = wiring(document).reverse()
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
    return places | _layered(graph, sizes, (corner[0], below))


def _layered(
    graph: "nx.DiGraph[str]", sizes: Mapping[str, Point], corner: Point
) -> dict[str, Point]:
    """Unconnected parts go one under another."""
    parts = sorted(nx.weakly_connected_components(graph), key=lambda ids: (-len(ids), min(ids)))
    blocks = [_block(graph.subgraph(ids).copy(), sizes) for ids in parts]
    boxes = [Box.union(Box.at(at, *sizes[id]) for id, at in block.items()) for block in blocks]
    widths = [box.right + COLUMN - WIDTH for box in boxes]
    depths = [box.bottom + 2 * GAP for box in boxes]
    # Small parts share a shelf, so that many loose nodes do not make a tower.
    area = sum(width * depth for width, depth in zip(widths, depths, strict=True))
    room = max([*widths, (1.6 * area) ** 0.5])
    places: dict[str, Point] = {}
    left = top = bottom = 0.0
    for block, width, depth in zip(blocks, widths, depths, strict=True):
        if left + width > room:
            left, top = 0, bottom
        places |= {
            id: whole((corner[0] + left + x, corner[1] + top + y)) for id, (x, y) in block.items()
        }
        left, bottom = left + width, max(bottom, top + depth)
    return places


def _columns(graph: "nx.DiGraph[str]") -> list[list[str]]:
    # A graph with a cycle does not run, but must be seen to be mended.
    order = list(nx.dfs_postorder_nodes(graph))[::-1]
    rank = {id: number for number, id in enumerate(order)}
    column: dict[str, int] = {}
    for id in order:
        column[id] = max((column[s] + 1 for s in graph.pred[id] if s in column), default=0)
    # A node goes right, up to its first reader, where that shortens more wires than it lengthens.
    for id in reversed(order):
        readers = [column[reader] for reader in graph.succ[id] if rank[reader] > rank[id]]
        if len(readers) > len(graph.pred[id]):
            column[id] = min(readers) - 1
    columns: dict[int, list[str]] = {}
    for id in sorted(graph):
        columns.setdefault(column[id], []).append(id)
    return [columns[number] for number in sorted(columns)]


def _block(graph: "nx.DiGraph[str]", sizes: Mapping[str, Point]) -> dict[str, Point]:
    columns = _columns(graph)
    lanes = _add_lanes(graph, columns)
    heights = {id: LANE if id in lanes else sizes[id][1] for id in graph}
    tops: dict[str, float] = dict.fromkeys(graph, 0.0)

    def settle(column: list[str], joined: Callable[[str], list[str]]) -> None:
        wanted = {id: fmean(tops[other] for other in joined(id) or [id]) for id in column}
        column.sort(key=wanted.__getitem__)
        tops.update(_stacked(column, wanted, heights))

    for _ in range(SWEEPS):
        for column in reversed(columns):
            settle(column, lambda id: list(graph.succ[id]))
        for column in columns:
            settle(column, lambda id: list(graph.pred[id]))
    top = min(tops[id] for id in graph if id not in lanes)
    places: dict[str, Point] = {}
    left = 0.0
    for column in columns:
        places |= {id: (left, tops[id] - top) for id in column if id not in lanes}
        left += max(sizes[id][0] for id in column if id not in lanes) + COLUMN - WIDTH
    return places


def _add_lanes(graph: "nx.DiGraph[str]", columns: list[list[str]]) -> set[str]:
    """Give each long wire a dummy node in every column that it skips."""
    column = {id: number for number, ids in enumerate(columns) for id in ids}
    for source, reader in list(graph.edges):
        skipped = range(column[source] + 1, column[reader])
        if 0 < len(skipped) <= LONGEST_LANE:
            # No node's id has a dot. Wires from one node share their lane.
            lane = [f"{source}.{number}" for number in skipped]
            for number, id in zip(skipped, lane, strict=True):
                columns[number] += [id] * (id not in graph)
            graph.remove_edge(source, reader)
            nx.add_path(graph, [source, *lane, reader])
    return set(graph) - column.keys()


def _stacked(
    column: list[str], wanted: Mapping[str, float], heights: Mapping[str, float]
) -> dict[str, float]:
    """The tops nearest to those wanted that keep the order and do not overlap.

    Neighbours that would overlap are pooled, and a pool sits at the mean of its members' wishes.
    """
    above: dict[str, float] = {}
    pools: list[tuple[float, int]] = []
    depth = 0.0
    for id in column:
        above[id], depth = depth, depth + heights[id] + GAP
        total, members = wanted[id] - above[id], 1
        while pools and pools[-1][0] / pools[-1][1] > total / members:
            last = pools.pop()
            total, members = total + last[0], members + last[1]
        pools.append((total, members))
    starts = [total / members for total, members in pools for _ in range(members)]
    return {id: start + above[id] for id, start in zip(column, starts, strict=True)}
