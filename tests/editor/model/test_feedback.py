"""Feedback wires, and making a loop of a cycle."""

import pytest

from kernelwire import Session
from kernelwire.editor.model.edits import FED
from kernelwire.editor.model.geometry import plus
from tests.editor.model.headless import HeadlessEditor, chain, node


def passes(editor, count):
    return Session(editor.state.root).run(steps=count)["result"].tolist()[:3]


@pytest.mark.parametrize(
    ("source", "target", "first", "expected"),
    [
        ("less", "twice in:a", "ramp", [-7, 1, 9]),
        ("less", "twice in:a", "Zeros", [-7, -7, -7]),
        ("less", "twice in:b", "The number 2", [-1, -1, 9]),
        ("twice", "twice in:a", "ramp", [-1, 7, 15]),
    ],
)
def test_a_cycle_becomes_a_loop_in_one_step(source, target, first, expected):
    editor = HeadlessEditor(chain()).run()
    before = editor.state.root
    tip = editor.drag(editor.at(source, "out:out"), editor.at(*target.split()))
    assert "feedback loop" in tip.text and not tip.bad and editor.state.root is before
    editor.choose(first)
    assert passes(editor, 3) == expected
    assert editor.scene.links["previous", FED].source.node == "next"
    wires = [link.curve for link in editor.scene.links.values() if not link.is_feedback]
    assert all(wire[0][0] < wire[-1][0] for wire in wires)
    boxes = list(editor.scene.boxes.values())
    assert not any(a.meets(b) for n, a in enumerate(boxes) for b in boxes[:n])
    editor.state.undo()
    assert editor.state.root is before


def test_the_first_value_is_any_node_that_the_loop_does_not_compute():
    editor = HeadlessEditor(chain() | {"ones": node("fill", {"shape": [100], "value": 1.0})}).run()
    editor.drag(editor.at("less", "out:out"), editor.at("twice", "in:a"))
    editor.choose("Another node…")
    assert editor.listed() == ["ones", "ramp"]
    editor.type("on")
    assert passes(editor, 4) == [1, 1, 1]


def test_a_subgraph_refuses_a_cycle_and_a_loop_takes_it():
    for group, is_offered in (("group", False), ("loop", True)):
        editor = HeadlessEditor(chain())
        editor.state.select(["twice", "less"])
        getattr(editor.actions, group)()
        editor.actions.enter()
        editor.drag(editor.at("less", "out:out"), editor.at("twice", "in:b"))
        assert bool(editor.board.popup) == is_offered
        if is_offered:
            editor.choose("The number 2")
            assert editor.results()["result"][:3] == [-1, 1, 3]
        else:
            assert "twice → less → twice. A subgraph runs once" in editor.said[-1]


def test_feeds_is_a_wire_that_runs_back_clear_of_the_cards():
    nodes = chain() | {"state": node("input", default="ramp"), "spare": node("input", default=1)}
    nodes["twice"]["inputs"]["a"] = "state"
    editor = HeadlessEditor(nodes)
    editor.drag(editor.at("result", "feeds"), editor.at("twice"))
    assert "Only an input" in editor.said[-1]
    editor.drag(editor.at("result", "feeds"), editor.at("state"))
    assert passes(editor, 2) == [-3, 1, 5]
    wire = editor.scene.links["state", FED]
    assert wire.line[0][0] > wire.line[-1][0]
    assert not any(box.grown(-1).holds(p) for box in editor.scene.boxes.values() for p in wire.line)
    on_it = editor.view.to_screen(wire.line[37])
    assert "next pass" in editor.point(on_it).text

    editor.drag(editor.at("state", "fed"), editor.at("spare"))
    assert editor.nodes["result"].params == {"feeds": "spare"}
    editor.state.undo()
    editor.drag(plus(on_it, (1, -12)), by=(0, 24), button="right", ctrl=True)
    assert editor.nodes["result"].params == {}
