import json
from itertools import combinations

import pytest

from kernelwire import graph as graphs
from kernelwire.api.examples import examples
from kernelwire.editor.live.snapshot import Snapshot
from kernelwire.editor.model import chrome, edits
from tests.editor.model.desk import Desk, chain, node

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


def edit(desk, function, *arguments):
    desk.board.apply(function(desk.board.document, *arguments), "Edit")


def with_body(graph, folder=None):
    inner = node("subgraph", {"graph": graph}, x="less")
    return Desk(chain() | {"inner": inner, "result": node("output", x="inner")}, folder)


def test_bypass_dissolve_and_delete():
    desk = Desk(chain())
    desk.board.select("twice")
    desk.actions.bypass()
    assert desk.results()["result"][:2] == [-1, 0] and "bypassed" in desk.texts("twice")
    desk.actions.bypass()
    assert desk.results()["result"] == ODD
    desk.board.select("twice", "less")
    desk.actions.dissolve()
    assert desk.nodes["result"].inputs == {"x": "ramp"}
    desk.board.select("ramp")
    desk.actions.delete()
    assert desk.nodes["result"].inputs == {}


def test_duplicates_read_each_other_and_what_the_originals_read():
    desk = Desk(chain())
    desk.board.select("twice", "less", "result")
    desk.actions.duplicate()
    assert desk.nodes["less_2"].inputs["a"] == "twice_2"
    assert desk.results() == {"result": ODD, "result_2": ODD}


def test_pasting_elsewhere_keeps_files_in_reach_and_drops_outer_wires(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/gain.comp").write_text(SHADER)
    scaled = node("kernel", {"file": "gain.comp"}, source="less")
    one = Desk(chain() | {"scaled": scaled, "end": node("output", x="scaled")}, tmp_path / "a")
    other = Desk(chain(), tmp_path)
    one.board.select("less", "scaled", "end")
    one.actions.copy()
    other.clipboard = one.clipboard
    other.actions.paste()
    assert other.nodes["less_2"].inputs == {"b": 1}
    other.actions.frame_all()
    other.drag(other.at("ramp", "out:out"), other.at("less_2", "in:a"))
    assert other.results()["end"][:3] == [-3, 0, 3]


@pytest.mark.parametrize("text", ["", "hello", "[1]", '{"kernelwire": 1, "nodes": {"a": 3}}'])
def test_pasting_anything_else_says_so(text):
    desk = Desk()
    desk.clipboard = text
    desk.actions.paste()
    assert desk.said and not desk.state.dirty


def test_a_pasted_shader_has_ports_and_uniforms_and_keeps_them_while_broken():
    desk = Desk(chain())
    desk.clipboard = SHADER
    desk.actions.paste()
    desk.actions.frame_all()
    desk.drag(desk.at("ramp", "out:out"), desk.at("kernel", "in:source"))
    desk.drag(desk.at("kernel", "out:y"), desk.at("result", "in:x"))
    desk.click(desk.at("kernel", "field:uniforms.gain"))
    desk.type("5")
    assert desk.results()["result"][:3] == [0, 5, 10]
    links = set(desk.run().scene.links)
    edit(desk, edits.set_param, "kernel", "source", SHADER.replace("buffer B {", "buffer B"))
    assert set(desk.run().scene.links) == links
    assert {"gain", "5", "stale"} <= set(desk.texts("kernel"))
    assert "line" in desk.scene.cards["kernel"].part("error").hint
    # Opened broken, it has no last good ports to go by.
    reopened = Desk(graphs.to_dict(desk.state.root)["nodes"])
    assert set(reopened.scene.links) == links


def test_a_kernels_file_is_read_again_after_a_run(tmp_path):
    (tmp_path / "k.comp").write_text(SHADER)
    desk = Desk({"k": node("kernel", {"file": "k.comp"})}, tmp_path)
    desk.click(desk.at("k", "field:file"))
    assert desk.opened == [("k", "file")]
    (tmp_path / "k.comp").write_text(SHADER.replace("gain", "strength"))
    assert "strength" in desk.run().texts("k")


def test_an_unknown_type_is_a_placeholder_that_is_saved_back_whole():
    alien = node("pack.thing", {"knob": [1, {"from": "ramp"}], "deep": {"a": 1}}, v="less", w=2)
    desk = Desk(chain() | {"alien": alien, "result": node("output", x="alien.second")}).run()
    assert len(desk.scene.links) == 5
    assert "Install the pack" in desk.scene.cards["alien"].part("error").hint
    desk.drag(desk.at("alien"), by=(0, 300))
    assert graphs.to_dict(desk.state.root)["nodes"]["alien"] == alien


def test_a_formula_drops_the_inputs_that_it_no_longer_names():
    desk = Desk(chain() | {"less": node("expression", {"expression": "a - b"}, a="twice", b=1)})
    edit(desk, edits.set_param, "less", "expression", "a -")
    assert desk.nodes["less"].inputs == {"a": "twice", "b": 1}
    edit(desk, edits.set_param, "less", "expression", "a - 1")
    assert desk.results()["result"] == ODD


@pytest.mark.parametrize("how", ["group", "loop"])
@pytest.mark.parametrize("ids", ["twice", "twice less", "ramp twice less result", "ramp side"])
def test_grouping_and_ungrouping_keep_the_results(how, ids):
    side = {"side": node("math", a="ramp", b="ramp.out"), "also": node("output", x="side")}
    desk = Desk(chain() | side).run()
    results = desk.results()
    desk.board.select(*ids.split())
    getattr(desk.actions, how)()
    assert desk.state.selection == (how,) and desk.results() == results
    desk.actions.ungroup()
    assert desk.nodes.keys() == {*chain(), *side} and desk.results() == results


def test_a_new_loop_carries_its_value():
    desk = Desk(chain()).run()
    desk.board.select("twice")
    desk.actions.loop()
    desk.click(desk.at("loop", "field:count"))
    desk.type("3")
    assert desk.results()["result"][:3] == [-1, 7, 15]
    desk.actions.ungroup()
    assert "is a loop" in desk.said[-1]


def test_a_group_cannot_go_around_a_node():
    desk = Desk(chain())
    desk.board.select("ramp", "less")
    desk.actions.group()
    assert "twice lies between" in desk.said[-1] and not desk.state.dirty


def test_the_wires_outside_follow_a_bodys_ports():
    desk = with_body({"nodes": STEP})
    results = desk.results()
    desk.actions.reveal("inner.more")
    edit(desk, edits.rename, "x", "start")
    edit(desk, edits.add, "a_first", graphs.Node(type="output", inputs={"x": "start"}), (0, 0))
    edit(desk, edits.rename, "y", "z")
    assert desk.state.root.nodes["result"].inputs == {"x": "inner.z"} and desk.results() == results
    edit(desk, edits.delete, ["z"])
    assert desk.state.root.nodes["result"].inputs == {}


def test_a_body_from_a_file_is_copied_in_by_an_edit_and_never_written(tmp_path):
    text = json.dumps({"kernelwire": 1, "nodes": STEP})
    (tmp_path / "step.json").write_text(text)
    desk = with_body("step.json", tmp_path)
    desk.actions.reveal("inner.more")
    desk.drag(desk.at("more"), by=(0, 90))
    assert not desk.state.dirty
    edit(desk, edits.set_value, "more", ("inputs", "b"), 100)
    assert desk.results()["result"][0] == 99 and (tmp_path / "step.json").read_text() == text
    desk.actions.leave()
    desk.state.undo()
    assert desk.state.path == ("inner",) and desk.state.root.nodes["inner"].params == {
        "graph": "step.json"
    }


def test_undo_after_saving_elsewhere_still_finds_the_files(tmp_path):
    (tmp_path / "step.json").write_text(json.dumps({"kernelwire": 1, "nodes": STEP}))
    (tmp_path / "other").mkdir()
    desk = with_body("step.json", tmp_path)
    edit(desk, edits.set_value, "less", ("inputs", "b"), 0)
    desk.state.mark_saved(graphs.save(desk.state.root, tmp_path / "other/saved.json"))
    assert not desk.state.dirty
    desk.state.undo()
    assert desk.state.dirty and desk.state.root.path.name == "saved.json"
    assert desk.results()["result"][0] == 9
    desk.state.redo()
    assert not desk.state.dirty


def test_a_change_of_type_alone_is_an_edit():
    desk = Desk(chain())
    edit(desk, edits.set_value, "less", ("inputs", "b"), 1)
    assert desk.state.undo_label is None
    edit(desk, edits.set_value, "less", ("inputs", "b"), 1.0)
    assert desk.state.undo_label


def test_fused_outlines_are_those_of_the_graph_in_view():
    desk = with_body({"nodes": STEP})
    desk.board.follow(Snapshot(fused=(frozenset({"twice", "inner.more"}), frozenset({"ramp"}))))
    assert list(desk.scene.fused()) == [["inner", "twice"]]


@pytest.mark.parametrize("name", sorted(examples()))
def test_arranging_an_example_leaves_no_overlap_and_no_wire_backwards(name):
    desk = Desk()
    desk.state.load(graphs.load(examples()[name]))
    desk.actions.arrange()
    assert not any(a.meets(b) for a, b in combinations(desk.scene.boxes.values(), 2))
    assert all(link.curve[0][0] < link.curve[-1][0] for link in desk.scene.links.values())
    assert len(desk.scene.links) == sum(len(list(n.wires())) for n in desk.nodes.values())


def test_a_graph_with_a_cycle_and_a_lost_wire_is_shown():
    desk = Desk(chain() | {"twice": node("math", a="less", b="gone")}).run()
    assert "cycle" in desk.scene.cards["less"].part("error").hint
    assert not any(a.meets(b) for a, b in combinations(desk.scene.boxes.values(), 2))


@pytest.mark.parametrize("edited", [False, True])
def test_unplaced_cards_do_not_overlap_once_they_have_grown(edited):
    noise = node("random", {"shape": [20, 20]})
    desk = Desk({"a": noise, "b": noise, "sum": node("math", a="a", b="b")})
    if edited:
        edit(desk, edits.set_param, "a", "seed", 3)
    assert not any(a.meets(b) for a, b in combinations(desk.run().scene.boxes.values(), 2))
    assert desk.state.dirty == edited


@pytest.mark.parametrize(
    ("written", "without"),
    [
        (lambda wire: [[1, 2], [wire, 4]], [[1, 2], [1, 4]]),
        (lambda wire: {"y": {"shape": [wire, 4]}}, {"y": {"shape": [1, 4]}}),
        (lambda wire: [{"size": wire, "n": 2}, {"size": wire}], [{"n": 2}, {}]),
    ],
)
def test_a_wire_deep_in_a_parameter_is_renamed_and_removed_in_its_place(written, without):
    desk = Desk(chain() | {"deep": node("acme.thing", {"p": written({"from": "ramp"})})})
    document = edits.rename(desk.state.root, "ramp", "steps")
    assert document.nodes["deep"].params == {"p": written({"from": "steps"})}
    assert edits.delete(document, ["steps"]).nodes["deep"].params == {"p": without}


def test_an_entered_body_lies_clear_of_the_breadcrumb_and_asks_for_no_paths():
    desk = Desk(chain()).run()
    desk.view.size = 900, 250
    desk.state.select(["twice", "less"])
    desk.actions.loop()
    desk.actions.enter()
    crumbs = chrome.crumbs(desk.run().board, len)
    assert desk.view.box_on_screen(desk.scene.bounds).top > crumbs[0].box.bottom + 24
    assert "path" not in desk.texts("ramp") + desk.texts("out")
    desk.actions.leave()
    assert "path" in desk.texts("result")
