"""Where the breadcrumb and the minimap lie on the canvas, in pixels."""

from collections.abc import Callable
from typing import NamedTuple

from ..model.geometry import Box, View
from .board import Board

MARGIN, CRUMB_HEIGHT, CRUMB_GAP = 10, 26, 16
MINIMAP_WIDTH, MINIMAP_HEIGHT = 168, 104


class Crumb(NamedTuple):
    depth: int
    label: str
    box: Box


def crumbs(board: Board, measure: Callable[[str], float]) -> list[Crumb]:
    """The root and each entered body, or nothing at the root. The outer ones shrink to fit."""
    state, ui = board.state, board.view.ui
    if not state.path:
        return []
    root = state.root.title or (state.root.path.stem if state.root.path else "Untitled")
    labels = [root, *state.path]
    room = (board.view.size[0] - 2 * MARGIN * ui) / len(labels) - CRUMB_GAP * ui
    found, left = [], MARGIN * ui
    for depth, label in enumerate(labels):
        box = Box.at((left, MARGIN * ui), min(measure(label) + 22 * ui, room), CRUMB_HEIGHT * ui)
        found.append(Crumb(depth, label, box))
        left = box.right + CRUMB_GAP * ui
    return found


class Minimap(NamedTuple):
    """`view` maps the graph into `box`."""

    box: Box
    view: View


def minimap(board: Board) -> Minimap | None:
    """The map, while some of the graph is out of view."""
    view, bounds, ui = board.view, board.scene.bounds, board.view.ui
    # On a small canvas it would cover much of what is being worked on.
    roomy = min(view.size[0] / MINIMAP_WIDTH, view.size[1] / MINIMAP_HEIGHT) > 3.5 * ui
    if not (board.minimap and bounds and roomy) or board.is_framed:
        return None
    if Box.union([bounds, view.seen]) == view.seen:
        return None
    width, height = MINIMAP_WIDTH * ui, MINIMAP_HEIGHT * ui
    box = Box.at(view.size, width, height).within(view.screen.grown(-MARGIN * ui))
    inner = box.grown(-8 * ui)
    small = View(zoom=min(inner.width / bounds.width, inner.height / bounds.height, 0.1 * ui))
    small.hold(bounds.middle, box.middle)
    return Minimap(box, small)
