"""Exposing parameters on a group, the user's library, and finding things in the add menu."""

import shutil

import numpy as np
import pytest

from kernelwire.editor.board import exposing
from kernelwire.editor.board.controls import set_row
from kernelwire.editor.model import saved_nodes
from kernelwire.editor.model.ports import PortCache
from kernelwire.editor.scene.rows import rows_of
from tests.editor.model.headless import HeadlessEditor, node

EMPTY = (900, 1100)


@pytest.fixture(autouse=True)
def own_library(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_nodes, "folder", lambda: tmp_path / "library")


def from_menu(editor, id, part, label):
    editor.click(editor.at(id, part), "right")
    editor.choose(label)


def add(editor, text):
    editor.actions.palette()
    editor.type(text)
    return editor.state.active


@pytest.fixture
def grouped():
    """Inside a group of noise → ramp → blend."""
    editor = HeadlessEditor(
        {
            "noise": node("noise", {"shape": [4, 6], "octaves": 2}),
            "ramp": node("ramp", x="noise"),
            "blend": node("blend", {"opacity": 0.5}, base="ramp", layer=[1.0, 0.5, 0.0]),
            "result": node("output", x="blend"),
        }
    )
    editor.actions.select_all()
    editor.actions.group()
    editor.actions.enter()
    return editor


def test_every_parameter_can_be_exposed_with_its_control_and_changes_nothing(grouped):
    before, inner = grouped.results()["result"], []
    for id in ("noise", "ramp", "blend"):
        grouped.scene.toggle_fold(id)
        grouped.board.follow()
        for row in [row for row in grouped.scene.cards[id].rows if not row.wire]:
            grouped.actions.frame_all()
            parts = grouped.scene.cards[id].parts
            name = next(part.name for part in parts if part.row and part.row.name == row.name)
            from_menu(grouped, id, name, "Expose")
            inner.append(row)
    grouped.actions.leave()
    outer = {row.label.split()[-1]: row for row in grouped.scene.cards["group"].rows}
    for row in inner:
        own = outer[row.label]
        assert (own.widget, own.value) == (row.widget, row.value), row.name
        assert row.hints.ends in (None, own.hints.ends)
    np.testing.assert_allclose(grouped.results()["result"], before, 1e-6)


def test_all_of_a_kernel_can_be_exposed_through_two_groups():
    source = """#define RADIUS 2
        uniform sampler2D x;
        layout(rgba32f) writeonly uniform image2D y;
        uniform vec3 tint = vec3(1, 0.5, 0);  // color
        uniform int mode = 1;  // choices add, screen
        uniform bool flip = true;
        uniform uvec2 shift = uvec2(1, 2);
        void main() {
            float sum = texture(x, vec2(0.3)).r + RADIUS + mode + float(flip) + shift.y;
            imageStore(y, ivec2(gl_GlobalInvocationID.xy), vec4(tint, sum));
        }"""
    params = {"source": source, "outputs": {"y": {"like": "x", "scale": 0.5}}}
    noise = node("noise", {"shape": [4, 6]})
    editor = HeadlessEditor(
        {"n": noise, "k": node("kernel", params, x="n"), "o": node("output", x="k")}
    )
    before = editor.results()
    editor.board.select("k")
    for _ in range(2):
        editor.actions.group()
        editor.actions.enter()
        editor.board.select("k")
    for id in ("k", "group"):
        for row in [row for row in editor.scene.cards[id].rows if not row.wire]:
            for item in exposing.menu_items(editor.board, id, row):
                item.run()
        editor.actions.leave()
    assert editor.results() == before
    rows = {row.label.removeprefix("group k "): row for row in editor.scene.cards["group"].rows}
    widgets = [rows[name].widget for name in ("tint", "mode", "flip", "shift", "y_scale", "x wrap")]
    assert widgets == ["color", "choice", "bool", "vector", "number", "choice"]
    set_row(editor.board, "group", rows["RADIUS"], 12)
    set_row(editor.board, "group", rows["y_scale"], 1.0)
    after = np.array(editor.results()["o"])
    np.testing.assert_allclose(after[..., 3], np.full((4, 6), before["o"][0][0][3] + 10), 1e-6)


def test_a_groups_controls_reach_the_nodes_inside(grouped):
    from_menu(grouped, "blend", "field:opacity", "Expose")
    from_menu(grouped, "blend", "field:mode", "Expose")
    grouped.actions.leave()
    grouped.drag(grouped.at("group", "field:opacity"), by=(900, 0))
    assert grouped.results()["result"][0][0] == [1, 0.5, 0]
    grouped.click(grouped.at("group", "field:blend.mode"))
    grouped.choose("add")
    assert grouped.results()["result"][0][0][0] > 1
    grouped.board.select("group")
    grouped.actions.enter()
    from_menu(grouped, "blend", "field:opacity", "Unexpose")
    from_menu(grouped, "blend", "field:mode", "Unexpose")
    assert grouped.nodes["blend"].params == {"opacity": 0.5, "mode": "add"}
    grouped.actions.leave()
    assert [row.name for row in grouped.scene.cards["group"].rows] == ["graph"]


def test_a_saved_group_is_copied_into_another_graph(grouped):
    from_menu(grouped, "blend", "field:opacity", "Expose")
    grouped.actions.leave()
    grouped.drag(grouped.at("group", "field:opacity"), by=(-50, 0))
    from_menu(grouped, "group", "title", "Save as node")
    grouped.type("Warm clouds")
    from_menu(grouped, "group", "title", "Save as node")
    grouped.board.popup.search("warm CLOUDS")
    assert grouped.listed() == ["Replace “warm CLOUDS”"]
    other = HeadlessEditor({"result": node("output")})
    id = add(other, "warm")
    shutil.rmtree(saved_nodes.folder())
    other.drag(other.at(id, "out:out"), other.at("result", "in:x"))
    assert "0.25" in other.texts(id)
    np.testing.assert_allclose(other.results()["result"], grouped.results()["result"], 1e-6)


def test_a_saved_kernel_takes_its_files_with_it(tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / "twice.glsl").write_text("#pragma once\nfloat twice(float x) { return 2.0 * x; }")
    (folder / "k.comp").write_text("""#include "twice.glsl"
        #include "twice.glsl"
        #include "lib/random.glsl"
        writeonly buffer Y { float y[1]; };
        uniform float gain;
        void main() { y[0] = twice(gain); }""")
    editor = HeadlessEditor(
        {"k": node("kernel", {"file": "k.comp", "uniforms": {"gain": 4}})}, folder
    )
    from_menu(editor, "k", "title", "Save as node")
    editor.choose("Save as “k”")
    shutil.rmtree(folder)
    other = HeadlessEditor({"result": node("output", x="k")})
    assert add(other, "k") == "k"
    assert other.results() == {"result": [8]}


@pytest.mark.parametrize("name", ["../up", "a/b", "x" * 61])
def test_a_bad_name_writes_nothing(grouped, name, tmp_path):
    grouped.actions.leave()
    from_menu(grouped, "group", "title", "Save as node")
    grouped.type(name)
    assert "name" in grouped.said[-1] and not list(tmp_path.rglob("*.json"))


def test_a_broken_file_in_the_library_is_named_and_the_menu_still_opens():
    saved_nodes.folder().mkdir()
    (saved_nodes.folder() / "broken.json").write_text("{")
    editor = HeadlessEditor()
    assert add(editor, "bloom") == "bloom"
    assert editor.nodes["bloom"].params == {"graph": "library:bloom"}
    assert "broken.json" in editor.said[0]


def test_a_library_graph_has_its_sliders_and_takes_a_wire_at_its_picture():
    editor = HeadlessEditor({"noise": node("noise")})
    editor.drag(editor.at("noise", "out:out"), EMPTY)
    editor.type("glow")
    assert editor.nodes["bloom"].inputs == {"x": "noise"}
    rows = rows_of(PortCache().get(editor.state.current, "bloom"))
    assert {row.name: row.widget for row in rows}.items() >= {
        ("tint", "color"),
        ("spread", "number"),
    }


def test_going_into_a_group_warns_of_nothing():
    sharp = node("subgraph", {"graph": "library:sharpen"}, x=[[1.0, 2.0]])
    editor = HeadlessEditor({"sharp": sharp, "result": node("output", x="sharp")})
    editor.state.enter("sharp")
    snapshot = editor.run().scene.snapshot
    assert "sharp.soft" in snapshot.previews and not snapshot.warnings


@pytest.mark.parametrize(
    ("word", "best"),
    [
        ("time", ["clock"]),
        ("group", ["subgraph"]),
        ("blur", ["gaussian"]),
        ("rotate", ["library:rotate", "transform", "transpose"]),
    ],
)
def test_the_search_knows_synonyms(word, best):
    editor = HeadlessEditor()
    editor.actions.palette()
    editor.board.popup.search(word)
    assert editor.board.popup.current.label.startswith(tuple(best))
