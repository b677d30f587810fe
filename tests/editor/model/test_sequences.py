"""Random use of the mouse and the commands, after which the document must still be whole."""

import random

import networkx as nx
import pytest

from kernelwire.editor.board.palette import built_in
from kernelwire.editor.board.popups import Chooser
from kernelwire.editor.board.tidying import Tidying
from kernelwire.editor.model.geometry import along, plus
from kernelwire.graph import dumps, loads
from kernelwire.graph.resolve import wiring
from tests.editor.model.headless import HeadlessEditor, chain

COMMANDS = [
    "palette", "delete", "dissolve", "copy", "cut", "paste", "duplicate", "bypass", "rename",
    "add_note", "select_all", "select_none", "frame_all", "frame_selection", "zoom_in",
    "zoom_out", "group", "loop", "ungroup", "enter", "leave",
]  # fmt: skip
TEXTS = ["", "3", "0.5", "16x16", "a + c", "a +", "nan", "sin", "x", "out", "[1, 2]", "a.b", "-1"]


def somewhere(editor, rng, pins=False):
    scene = editor.scene
    kind = rng.random()
    if kind < 0.1 and scene.links:
        return editor.view.to_screen(along(rng.choice(list(scene.links.values())).curve)[12])
    if kind < 0.85 and scene.cards:
        card = rng.choice(list(scene.cards.values()))
        names = [each.name for each in (card.pins if pins else card.parts) if each.name]
        return editor.at(card.id, rng.choice(names or ["title"]))
    return rng.uniform(0, 1800), rng.uniform(0, 1200)


def do_something(editor, rng):
    popup, kind = editor.board.popup, rng.random()
    if isinstance(popup, Chooser):
        popup.step(rng.randrange(100))
        editor.board.accept()
    elif popup:
        editor.type(rng.choice(TEXTS))
        editor.board.popup = None
    elif kind < 0.075:
        tidying = Tidying(editor.board)
        rng.choice(
            [
                tidying.add_frame,
                tidying.leave_frame,
                tidying.space_evenly,
                tidying.find,
                tidying.arrange,
            ]
        )()
    elif kind < 0.3:
        getattr(editor.actions, rng.choice(COMMANDS))()
    elif kind < 0.4:
        rng.choice([editor.state.undo, editor.state.redo])()
    elif kind < 0.65:
        button, times = rng.choice([("left", 1), ("left", 1), ("left", 2), ("right", 1)])
        editor.click(somewhere(editor, rng), button, times, shift=rng.random() < 0.2)
    else:
        start = somewhere(editor, rng, pins=kind < 0.85)
        end = somewhere(editor, rng, pins=True) if kind < 0.95 else plus(start, (40, 0))
        editor.drag(start, end, release=False)
        if rng.random() < 0.15:
            # A menu or a panel may change the document under a drag.
            rng.choice([editor.state.undo, editor.actions.delete, editor.mouse.cancel])()
            editor.point(plus(end, (9, 9)), left=True)
        editor.point(end)
    editor.board.follow()


@pytest.mark.parametrize("seed", range(20))
def test_the_document_stays_whole_and_undo_brings_back_each_step(seed):
    rng, editor = random.Random(seed), HeadlessEditor(chain())
    state, first = editor.state, editor.state.root
    for _ in range(150):
        do_something(editor, rng)
        document = state.current
        assert nx.is_directed_acyclic_graph(wiring(document))
        assert editor.scene.boxes.keys() == document.nodes.keys() >= set(state.selection)
        wires = [link for link in editor.scene.links.values() if not link.is_feedback]
        assert editor.scene.frames.keys() == document.frames.keys()
        assert len(wires) == sum(len(list(n.wires())) for n in document.nodes.values())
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
    editor = HeadlessEditor()
    for item in built_in():
        if not item.is_operation:
            id = editor.actions.add(item.node.type, item.node.params)
            editor.scene.toggle_fold(id)
            editor.board.follow()
            card = editor.scene.cards[id]
            assert all(
                part.box.right <= 220 and part.box.bottom <= card.height for part in card.parts
            )
            editor.state.undo()
