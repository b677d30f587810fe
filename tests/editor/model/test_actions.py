import json
from dataclasses import replace
from itertools import combinations

import pytest

from kernelwire import graph as graphs
from kernelwire.api.examples import examples
from kernelwire.editor.board import chrome
from kernelwire.editor.board.tidying import Tidying
from kernelwire.editor.model import edits
from kernelwire.editor.snapshot import Snapshot
from tests.editor.model.headless import HeadlessEditor, chain, node

ODD = [2 * i - 1 for i in range(100)]
SHADER = """#version 430
layout(local_size_x = 32) in;
layout(std430) readonly buffer A { float source[]; };
layout(std430) writeonly buffer B { float y[]; };
uniform float gain = 3.0;
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < y.length()) y[i] = source[i] * gain;
}
"""
STEP = {
    "x": node("input"),
    "more": node("math", a="x", b=10),
    "y": node("output", {"feeds": "x"}, x="more"),
}


def edit(editor, function, *arguments):
    editor.board.apply(function(editor.board.document, *arguments), "Edit")


def with_body(graph, folder=None):
    inner = node("subgraph", {"graph": graph}, x="less")
    return HeadlessEditor(chain() | {"inner": inner, "result": node("output", x="inner")}, folder)


def test_bypass_dissolve_and_delete():
    editor = HeadlessEditor(chain())
    editor.board.select("twice")
    editor.actions.bypass()
    assert editor.results()["result"][:2] == [-1, 0] and "bypassed" in editor.texts("twice")
    editor.actions.bypass()
    assert editor.results()["result"] == ODD
    editor.board.select("twice", "less")
    editor.actions.dissolve()
    assert editor.nodes["result"].inputs == {"x": "ramp"}
    editor.board.select("ramp")
    editor.actions.delete()
    assert editor.nodes["result"].inputs == {}


def test_duplicates_read_each_other_and_what_the_originals_read():
    editor = HeadlessEditor(chain())
    editor.board.select("twice", "less", "result")
    editor.actions.duplicate()
    assert editor.nodes["less_2"].inputs["a"] == "twice_2"
    assert editor.results() == {"result": ODD, "result_2": ODD}


def test_pasting_elsewhere_keeps_files_in_reach_and_drops_outer_wires(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/gain.comp").write_text(SHADER)
    scaled = node("kernel", {"file": "gain.comp"}, source="less")
    one = HeadlessEditor(
        chain() | {"scaled": scaled, "end": node("output", x="scaled")}, tmp_path / "a"
    )
    other = HeadlessEditor(chain(), tmp_path)
    one.board.select("less", "scaled", "end")
    one.actions.copy()
    other.clipboard = one.clipboard
    other.actions.paste()
    assert other.nodes["less_2"].inputs == {"b": 1}
    other.actions.frame_all()
    other.drag(other.at("ramp", "out:out"), other.at("less_2", "in:a"))
    assert other.results()["end"][:3] == [-3, 0, 3]


def test_copy_as_python_gives_a_function_with_the_same_results():
    editor, names = HeadlessEditor(chain()), {}
    editor.actions.copy_as_python()
    exec(editor.clipboard, names)
    assert {name: x.tolist() for name, x in names["main"]().items()} == editor.results()


@pytest.mark.parametrize("text", ["", "hello", "[1]", '{"kernelwire": 1, "nodes": {"a": 3}}'])
def test_pasting_anything_else_says_so(text):
    editor = HeadlessEditor()
    editor.clipboard = text
    editor.actions.paste()
    assert editor.said and not editor.state.dirty


def test_a_pasted_shader_has_ports_and_uniforms_and_keeps_them_while_broken():
    editor = HeadlessEditor(chain())
    editor.clipboard = SHADER
    editor.actions.paste()
    editor.actions.frame_all()
    editor.drag(editor.at("ramp", "out:out"), editor.at("kernel", "in:source"))
    editor.drag(editor.at("kernel", "out:y"), editor.at("result", "in:x"))
    editor.click(editor.at("kernel", "field:uniforms.gain"))
    editor.type("5")
    assert editor.results()["result"][:3] == [0, 5, 10]
    links = set(editor.run().scene.links)
    edit(editor, edits.set_param, "kernel", "source", SHADER.replace("buffer B {", "buffer B"))
    assert set(editor.run().scene.links) == links
    assert {"gain", "5", "stale"} <= set(editor.texts("kernel"))
    assert "line" in editor.scene.cards["kernel"].part("error").hint
    # Opened broken, it has no last good ports to go by.
    reopened = HeadlessEditor(graphs.to_dict(editor.state.root)["nodes"])
    assert set(reopened.scene.links) == links


def test_a_kernels_file_is_read_again_after_a_run(tmp_path):
    (tmp_path / "k.comp").write_text(SHADER)
    editor = HeadlessEditor({"k": node("kernel", {"file": "k.comp"})}, tmp_path)
    editor.click(editor.at("k", "field:file"))
    assert editor.opened == [("k", "file")]
    (tmp_path / "k.comp").write_text(SHADER.replace("gain", "strength"))
    assert "strength" in editor.run().texts("k")


def test_an_unknown_type_is_a_placeholder_that_is_saved_back_whole():
    alien = node("pack.thing", {"knob": [1, {"from": "ramp"}], "deep": {"a": 1}}, v="less", w=2)
    editor = HeadlessEditor(
        chain() | {"alien": alien, "result": node("output", x="alien.second")}
    ).run()
    assert len(editor.scene.links) == 5
    assert "Install the pack" in editor.scene.cards["alien"].part("error").hint
    editor.drag(editor.at("alien"), by=(0, 300))
    assert graphs.to_dict(editor.state.root)["nodes"]["alien"] == alien


def test_a_formula_drops_the_inputs_that_it_no_longer_names():
    editor = HeadlessEditor(
        chain() | {"less": node("expression", {"expression": "a - b"}, a="twice", b=1)}
    )
    edit(editor, edits.set_param, "less", "expression", "a -")
    assert editor.nodes["less"].inputs == {"a": "twice", "b": 1}
    edit(editor, edits.set_param, "less", "expression", "a - 1")
    assert editor.results()["result"] == ODD


@pytest.mark.parametrize("how", ["group", "loop"])
@pytest.mark.parametrize("ids", ["twice", "twice less", "ramp twice less result", "ramp side"])
def test_grouping_and_ungrouping_keep_the_results(how, ids):
    side = {"side": node("math", a="ramp", b="ramp.out"), "also": node("output", x="side")}
    editor = HeadlessEditor(chain() | side).run()
    results = editor.results()
    editor.board.select(*ids.split())
    getattr(editor.actions, how)()
    assert editor.state.selection == (how,) and editor.results() == results
    editor.actions.ungroup()
    assert editor.nodes.keys() == {*chain(), *side} and editor.results() == results


def test_a_new_loop_carries_its_value():
    editor = HeadlessEditor(chain()).run()
    editor.board.select("twice")
    editor.actions.loop()
    editor.click(editor.at("loop", "field:count"))
    editor.type("3")
    assert editor.results()["result"][:3] == [-1, 7, 15]
    editor.actions.ungroup()
    assert "is a loop" in editor.said[-1]


def test_a_group_cannot_go_around_a_node():
    editor = HeadlessEditor(chain())
    editor.board.select("ramp", "less")
    editor.actions.group()
    assert "twice lies between" in editor.said[-1] and not editor.state.dirty


def test_the_wires_outside_follow_a_bodys_ports():
    editor = with_body({"nodes": STEP})
    results = editor.results()
    editor.actions.reveal("inner.more")
    edit(editor, edits.rename, "x", "start")
    edit(editor, edits.add, "a_first", graphs.Node(type="output", inputs={"x": "start"}), (0, 0))
    edit(editor, edits.rename, "y", "z")
    assert (
        editor.state.root.nodes["result"].inputs == {"x": "inner.z"} and editor.results() == results
    )
    edit(editor, edits.delete, ["z"])
    assert editor.state.root.nodes["result"].inputs == {}


def test_a_body_from_a_file_is_copied_in_by_an_edit_and_never_written(tmp_path):
    text = json.dumps({"kernelwire": 1, "nodes": STEP})
    (tmp_path / "step.json").write_text(text)
    editor = with_body("step.json", tmp_path)
    editor.actions.reveal("inner.more")
    editor.drag(editor.at("more"), by=(0, 90))
    assert not editor.state.dirty
    edit(editor, edits.set_value, "more", ("inputs", "b"), 100)
    assert editor.results()["result"][0] == 99 and (tmp_path / "step.json").read_text() == text
    editor.actions.leave()
    editor.state.undo()
    assert editor.state.path == ("inner",) and editor.state.root.nodes["inner"].params == {
        "graph": "step.json"
    }


def test_undo_after_saving_elsewhere_still_finds_the_files(tmp_path):
    (tmp_path / "step.json").write_text(json.dumps({"kernelwire": 1, "nodes": STEP}))
    (tmp_path / "other").mkdir()
    editor = with_body("step.json", tmp_path)
    edit(editor, edits.set_value, "less", ("inputs", "b"), 0)
    editor.state.mark_saved(graphs.save(editor.state.root, tmp_path / "other/saved.json"))
    assert not editor.state.dirty
    editor.state.undo()
    assert editor.state.dirty and editor.state.root.path.name == "saved.json"
    assert editor.results()["result"][0] == 9
    editor.state.redo()
    assert not editor.state.dirty


def test_a_change_of_type_alone_is_an_edit():
    editor = HeadlessEditor(chain())
    edit(editor, edits.set_value, "less", ("inputs", "b"), 1)
    assert editor.state.undo_label is None
    edit(editor, edits.set_value, "less", ("inputs", "b"), 1.0)
    assert editor.state.undo_label


def test_fused_outlines_are_those_of_the_graph_in_view():
    editor = with_body({"nodes": STEP})
    editor.board.follow(Snapshot(fused=(frozenset({"twice", "inner.more"}), frozenset({"ramp"}))))
    assert list(editor.scene.fused()) == [["inner", "twice"]]


@pytest.mark.parametrize("name", sorted(examples()))
def test_arranging_an_example_leaves_no_overlap_and_no_wire_backwards(name):
    editor = HeadlessEditor()
    example, scene = graphs.load(examples()[name]), editor.scene
    for document in (example, replace(example, frames={})):
        editor.state.load(document)
        Tidying(editor.board).arrange()
        for boxes in (scene.boxes.values(), [*scene.frames.values(), *scene.notes.values()]):
            assert not any(a.meets(b) for a, b in combinations(boxes, 2))
        assert editor.state.root.frames == document.frames
    # Frames that read from each other need a wire backwards, so this is without them.
    wires = [link.curve for link in scene.links.values() if not link.is_feedback]
    assert all(wire[0][0] < wire[-1][0] for wire in wires)
    assert len(wires) == sum(len(list(n.wires())) for n in editor.nodes.values())


def test_a_graph_with_a_cycle_and_a_lost_wire_is_shown():
    editor = HeadlessEditor(chain() | {"twice": node("math", a="less", b="gone")}).run()
    assert "cycle" in editor.scene.cards["less"].part("error").hint
    assert not any(a.meets(b) for a, b in combinations(editor.scene.boxes.values(), 2))


@pytest.mark.parametrize("edited", [False, True])
def test_unplaced_cards_do_not_overlap_once_they_have_grown(edited):
    noise = node("random", {"shape": [20, 20]})
    editor = HeadlessEditor({"a": noise, "b": noise, "sum": node("math", a="a", b="b")})
    if edited:
        edit(editor, edits.set_param, "a", "seed", 3)
    assert not any(a.meets(b) for a, b in combinations(editor.run().scene.boxes.values(), 2))
    assert editor.state.dirty == edited


@pytest.mark.parametrize(
    ("written", "without"),
    [
        (lambda wire: [[1, 2], [wire, 4]], [[1, 2], [1, 4]]),
        (lambda wire: {"y": {"shape": [wire, 4]}}, {"y": {"shape": [1, 4]}}),
        (lambda wire: [{"size": wire, "n": 2}, {"size": wire}], [{"n": 2}, {}]),
    ],
)
def test_a_wire_deep_in_a_parameter_is_renamed_and_removed_in_its_place(written, without):
    editor = HeadlessEditor(
        chain() | {"deep": node("acme.thing", {"p": written({"from": "ramp"})})}
    )
    document = edits.rename(editor.state.root, "ramp", "steps")
    assert document.nodes["deep"].params == {"p": written({"from": "steps"})}
    assert edits.delete(document, ["steps"]).nodes["deep"].params == {"p": without}


def test_an_entered_body_lies_clear_of_the_breadcrumb_and_asks_for_no_paths():
    editor = HeadlessEditor(chain()).run()
    editor.view.size = 900, 250
    editor.state.select(["twice", "less"])
    editor.actions.loop()
    editor.actions.enter()
    crumbs = chrome.crumbs(editor.run().board, len)
    assert editor.view.box_on_screen(editor.scene.bounds).top > crumbs[0].box.bottom + 24
    assert "path" not in editor.texts("ramp") + editor.texts("out")
    editor.actions.leave()
    assert "path" in editor.texts("result")
