"""Automatic layout: a layered drawing of the graph.

Nodes go into columns in the order of the wires. A wire that skips columns gets a dummy node in
each, which keeps its way clear. Each node is then placed level with its neighbours, as far as the
order in its column allows.
"""

from collections.abc import Callable, Mapping
from statistics import fmean

import networkx as nx

from ..engine import Document, wiring
from .cards import WIDTH
from .geometry import Point, whole

COLUMN, GAP = WIDTH + 64, 24
SWEEPS, LONGEST_LANE = 3, 12
# A wire runs this far below the top of a card.
LANE = 40


def arranged(document: Document, heights: Mapping[str, float], corner: Point) -> dict[str, Point]:
    """Places for the nodes in `heights`, from `corner`. Unconnected parts go one under another."""
    graph = wiring(document).reverse()
    graph.remove_nodes_from([id for id in document.nodes if id not in heights])
    parts = sorted(nx.weakly_connected_components(graph), key=lambda ids: (-len(ids), min(ids)))
    blocks = [_block(graph.subgraph(ids).copy(), heights) for ids in parts]
    widths = [max(x for x, _ in block.values()) + COLUMN for block in blocks]
    depths = [max(y + heights[id] for id, (_, y) in block.items()) + 2 * GAP for block in blocks]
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


def _block(graph: "nx.DiGraph[str]", heights: Mapping[str, float]) -> dict[str, Point]:
    columns = _columns(graph)
    lanes = _add_lanes(graph, columns)
    heights = {id: LANE if id in lanes else heights[id] for id in graph}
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
    places = {id: (n * COLUMN, tops[id] - top) for n, ids in enumerate(columns) for id in ids}
    return {id: place for id, place in places.items() if id not in lanes}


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
