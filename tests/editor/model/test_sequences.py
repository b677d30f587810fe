"""Random use of the mouse and the commands, after which the document must still be whole."""

import random

import networkx as nx
import pytest

from kernelwire.editor.model.geometry import along, plus
from kernelwire.editor.model.palette import offers
from kernelwire.editor.model.popups import Chooser
from kernelwire.graph import dumps, loads
from kernelwire.graph.resolve import wiring
from tests.editor.model.desk import Desk, chain

COMMANDS = [
    "palette", "delete", "dissolve", "copy", "cut", "paste", "duplicate", "bypass", "rename",
    "add_note", "arrange", "select_all", "select_none", "frame_all", "frame_selection", "zoom_in",
    "zoom_out", "group", "loop", "ungroup", "enter", "leave",
]  # fmt: skip
TEXTS = ["", "3", "0.5", "16x16", "a + c", "a +", "nan", "sin", "x", "out", "[1, 2]", "a.b", "-1"]


def somewhere(desk, rng, pins=False):
    scene = desk.scene
    kind = rng.random()
    if kind < 0.1 and scene.links:
        return desk.view.to_screen(along(rng.choice(list(scene.links.values())).curve)[12])
    if kind < 0.85 and scene.cards:
        card = rng.choice(list(scene.cards.values()))
        names = [each.name for each in (card.pins if pins else card.parts) if each.name]
        return desk.at(card.id, rng.choice(names or ["title"]))
    return rng.uniform(0, 1800), rng.uniform(0, 1200)


def do_something(desk, rng):
    popup, kind = desk.board.popup, rng.random()
    if isinstance(popup, Chooser):
        popup.step(rng.randrange(100))
        desk.board.accept()
    elif popup:
        desk.type(rng.choice(TEXTS))
        desk.board.popup = None
    elif kind < 0.3:
        getattr(desk.actions, rng.choice(COMMANDS))()
    elif kind < 0.4:
        rng.choice([desk.state.undo, desk.state.redo])()
    elif kind < 0.65:
        button, times = rng.choice([("left", 1), ("left", 1), ("left", 2), ("right", 1)])
        desk.click(somewhere(desk, rng), button, times, shift=rng.random() < 0.2)
    else:
        start = somewhere(desk, rng, pins=kind < 0.85)
        end = somewhere(desk, rng, pins=True) if kind < 0.95 else plus(start, (40, 0))
        desk.drag(start, end, release=False)
        if rng.random() < 0.15:
            # A menu or a panel may change the document under a drag.
            rng.choice([desk.state.undo, desk.actions.delete, desk.mouse.cancel])()
            desk.point(plus(end, (9, 9)), left=True)
        desk.point(end)
    desk.board.follow()


@pytest.mark.parametrize("seed", range(20))
def test_the_document_stays_whole_and_undo_brings_back_each_step(seed):
    rng, desk = random.Random(seed), Desk(chain())
    state, first = desk.state, desk.state.root
    for _ in range(150):
        do_something(desk, rng)
        document = state.current
        assert nx.is_directed_acyclic_graph(wiring(document))
        assert desk.scene.boxes.keys() == document.nodes.keys() >= set(state.selection)
        assert len(desk.scene.links) == sum(len(list(n.wires())) for n in document.nodes.values())
        assert dumps(loads(dumps(state.root))) == dumps(state.root)
    undone = []
    while state.undo_label:
        undone.append(state.root)
        state.undo()
    assert state.root is first and not state.dirty
    for root in reversed(undone):
        state.redo()
        assert state.root is root


def test_every_offer_makes_a_card_whose_parts_lie_within_it():
    desk = Desk()
    for offer in offers():
        if not offer.is_operation:
            id = desk.actions.add(offer.node.type, offer.node.params)
            desk.scene.toggle_fold(id)
            desk.board.follow()
            card = desk.scene.cards[id]
            assert all(
                part.box.right <= 220 and part.box.bottom <= card.height for part in card.parts
            )
            desk.state.undo()
