"""Automatic layout: a layered drawing of the graph.

Nodes go into columns in the order of the wires. A wire that skips columns gets a dummy node in
each, which keeps its way clear. Each node is then placed level with its neighbours, as far as the
order in its column allows.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import fmean
from typing import TypeAlias

import networkx as nx

from .document import Document, Node
from .resolve import wiring

Point: TypeAlias = tuple[float, float]

WIDTH = 220
COLUMN, GAP = WIDTH + 64, 24
SWEEPS, LONGEST_LANE = 3, 12
# A wire runs this far below the top of a card.
LANE = 40
# What the editor needs for a card with a picture and its unwired parameters, and for each input.
CARD, ROW = 290, 21


def arranged(document: Document) -> Document:
    """The document with a place for each node, and room there for the editor's card."""
    sizes = {id: (WIDTH, _height(node)) for id, node in document.nodes.items()}
    return replace(document, layout=layered(wiring(document).reverse(), sizes, (0, 0)))


def _height(node: Node) -> float:
    if node.type == "input" and "default" in node.inputs:
        return CARD / 2
    return CARD + ROW * len(node.inputs) * (2 if node.type == "repeat" else 1)


def layered(
    graph: "nx.DiGraph[str]", sizes: Mapping[str, Point], corner: Point
) -> dict[str, Point]:
    """Unconnected parts go one under another."""
    parts = sorted(nx.weakly_connected_components(graph), key=lambda ids: (-len(ids), min(ids)))
    blocks = [_block(graph.subgraph(ids).copy(), sizes) for ids in parts]
    ends = [[(x + sizes[id][0], y + sizes[id][1]) for id, (x, y) in b.items()] for b in blocks]
    widths = [max(x for x, _ in corners) + COLUMN - WIDTH for corners in ends]
    depths = [max(y for _, y in corners) + 2 * GAP for corners in ends]
    # Small parts share a shelf, so that many loose nodes do not make a tower.
    area = sum(width * depth for width, depth in zip(widths, depths, strict=True))
    room = max([*widths, (1.6 * area) ** 0.5])
    places: dict[str, Point] = {}
    left = top = bottom = 0.0
    for block, width, depth in zip(blocks, widths, depths, strict=True):
        if left + width > room:
            left, top = 0, bottom
        places |= {
            id: (round(corner[0] + left + x), round(corner[1] + top + y))
            for id, (x, y) in block.items()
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
                if id not in graph:
                    columns[number].append(id)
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
