"""The canvas in the real window, worked with the mouse and the keyboard."""

import json
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest

from kernelwire.editor import colors
from tests.editor.model.headless import chain, node

LAYOUT = {"ramp": [0, 0], "twice": [290, 0], "less": [580, 0], "result": [870, 0]}
# Below the graph once it is framed, and clear of the minimap.
EMPTY = (300, 480)
CANVAS = "(*app.canvas.corner, *map(sum, zip(app.canvas.corner, app.canvas.board.view.size)))"


def at(id, part="title"):
    return f"where({id!r}, {part!r})"


def on_wire(id, port):
    link = f"app.canvas.board.scene.links[{id!r}, ('inputs', {port!r})]"
    return f"to_window({link}.box.middle)"


def says(id, text):
    return f"{text!r} in texts({id!r})"


def shown(id, part):
    return f"app.canvas.board.scene.cards[{id!r}].part({part!r}).value"


def press(editor, *chords):
    """Hold each chord's modifiers across frames, as a hand does."""
    for chord in chords:
        modifiers, _, key = chord.rpartition("+")
        with editor.holding(modifiers) if modifiers else nullcontext():
            editor.key(key)


def enter(editor, text):
    """Type into the field or the palette that has been opened."""
    editor.until("app.canvas.popup_field.ready")
    editor.type(text)
    editor.key("Return")


def undo_all(editor):
    for _ in range(30):
        if not editor.ask("state.undo_label"):
            break
        press(editor, "ctrl+z")
    assert not editor.ask("state.dirty")


def test_a_graph_built_in_the_window_runs_headless_to_the_same_numbers(launch, tmp_path):
    editor = launch({})
    editor.move((60, 120))
    press(editor, "shift+a")
    enter(editor, "arange")
    editor.click(at("arange", "field:stop"))
    enter(editor, "100")
    editor.click((350, 120), times=2)
    enter(editor, "sqrt")
    editor.drag(at("arange", "out:out"), at("sqrt", "in:a"))
    editor.drag(at("sqrt", "out:out"), (640, 160))
    enter(editor, "output")
    for local, groups, idle in (("50", "2", "0% idle"), ("16", "7", "11% idle")):
        editor.click(at("sqrt", "local"))
        enter(editor, local)
        editor.until(f"{shown('sqrt', 'groups')} == {groups!r} and {says('sqrt', idle)}")
    editor.click((350, 470), times=2)
    enter(editor, "reduce")
    editor.key("Home")
    editor.drag(at("sqrt", "out:out"), at("reduce"))
    total = float(editor.until("snapshot.previews['reduce'].text"))
    press(editor, "ctrl+s")
    editor.until("not state.dirty")

    run = ["run", "graph.json", "--output", "output=out.npy", "--report", "report.json"]
    subprocess.run([sys.executable, "-m", "kernelwire", *run], cwd=tmp_path, check=True)
    values = np.load(tmp_path / "out.npy")
    np.testing.assert_allclose(values, np.sqrt(np.arange(100)), rtol=1e-5)
    assert values.sum() == pytest.approx(total, rel=1e-6)
    launch = json.loads((tmp_path / "report.json").read_text())["nodes"]["sqrt"]["launches"][0]
    assert (launch["local"], launch["groups"], launch["idle"]) == ([16, 1, 1], [7, 1, 1], 12)


def test_looking_around_selecting_and_arranging(launch):
    editor = launch(chain(), layout=LAYOUT)
    home = editor.ask(at("less"))
    editor.wheel(home, 4)
    assert editor.ask(at("less")) == pytest.approx(home, abs=2)
    assert editor.ask(at("result"))[0] - home[0] > 400
    editor.drag(EMPTY, (EMPTY[0] - 100, EMPTY[1] - 20), button=2)
    assert editor.ask(at("less")) == pytest.approx((home[0] - 100, home[1] - 20), abs=2)
    right, bottom = editor.ask(CANVAS)[2:]
    editor.click((right - 155, bottom - 62))
    assert 0 < editor.ask(at("ramp"))[0] < right
    editor.key("Home")
    assert editor.ask(at("less")) == home

    editor.drag(EMPTY, at("less"))
    assert editor.ask("state.selection") == ("less", "twice")
    assert editor.count(colors.SELECTED, CANVAS) > 300
    editor.drag(at("twice"), (home[0] - 400, home[1] + 60))
    assert editor.ask("state.root.layout['less'][1]") > 50
    press(editor, "alt+a", "l")
    assert len({y for _, y in editor.ask("state.root.layout").values()}) == 1

    editor.click(at("less"))
    editor.key("m")
    editor.until(says("less", "bypassed"))
    editor.key("F2")
    # Each of these letters is a shortcut too.
    enter(editor, "maxl n")
    assert editor.ask("state.root.nodes['result'].inputs") == {"x": "maxl n"}
    press(editor, "shift+d")
    assert editor.ask("state.root.nodes['maxl n_2'].inputs") == {"a": "twice", "b": 1}
    editor.click(at("maxl n_2"), button=3)
    editor.key("Up", "Return")
    editor.move((100, 400))
    editor.key("n")
    enter(editor, "First")
    editor.type("second")
    editor.click((600, 60))
    assert editor.ask("(len(state.root.nodes), state.root.notes['note'].text)") == (
        4,
        "First\nsecond",
    )
    undo_all(editor)


def test_wires_numbers_and_dispatch(launch):
    loose = {"minus": node("math", {"op": "negate"})}
    editor = launch(chain() | loose, layout=LAYOUT | {"minus": [580, 300]})
    editor.move(on_wire("less", "a"))
    assert editor.until("app.canvas.tip.title") == "100 float32"
    editor.drag(at("less", "out:out"), at("twice", "in:b"))
    assert "feedback" in editor.until("app.canvas.board.popup.items[0].label")
    editor.key("Escape")
    assert not editor.ask("state.dirty")

    editor.drag(at("less", "out:out"), EMPTY)
    listed = editor.until("[item.label for item in app.canvas.board.popup.items]")
    assert "gaussian" in listed and "dequeue" not in listed and "arange" not in listed
    editor.key("Escape")
    editor.drag(at("minus"), on_wire("result", "x"))
    assert editor.ask("state.root.nodes['result'].inputs") == {"x": "minus"}

    x, y = editor.ask(at("less", "field:b"))
    editor.drag((x, y), (x + 30, y))
    assert editor.ask("state.root.nodes['less'].inputs['b']") == 6
    press(editor, "ctrl+z")
    assert editor.ask("state.root.nodes['less'].inputs['b']") == 1
    assert editor.ask("app.context.messages.text") == "Undo: Set b."
    editor.click(at("ramp", "field:stop"))
    enter(editor, "many")
    assert "cannot be" in editor.until("app.canvas.tip.text")
    editor.until("app.canvas.popup_field.ready")
    press(editor, "ctrl+a")
    enter(editor, "640.0")
    editor.until(says("twice", "640 float32"))

    press(editor, "shift+f")
    editor.until("snapshot.fused")
    assert editor.count(colors.FUSED, CANVAS, within=30) > 300
    editor.click(at("twice", "mode"))
    editor.key("Down", "Return")
    editor.click(at("twice", "local"))
    calm = editor.count(colors.ERROR_FILL, CANVAS, within=2)
    enter(editor, "64x64")
    assert editor.ask("state.root.nodes['twice'].dispatch") == {"mode": "cover", "local": [64, 64]}
    assert "this device allows" in " ".join(" ".join(editor.ask("texts('twice')")).split())
    assert editor.count(colors.ERROR_FILL, CANVAS, within=2) > calm + 2000
    undo_all(editor)


def test_grouping_and_copying_to_another_window(launch, tmp_path):
    editor = launch(
        chain(),
        layout=LAYOUT,
        notes={"odd": {"text": "half \ud800 a pair \0", "position": [0, 300]}},
    )
    # No window owns the clipboard yet.
    press(editor, "ctrl+v")
    assert "clipboard holds neither" in editor.until("app.canvas.board.refused")
    editor.select("twice")
    press(editor, "ctrl+shift+g")
    editor.click(at("loop", "field:count"))
    enter(editor, "3")
    editor.click(at("loop"), times=2)
    editor.until(f"state.path == ('loop',) and {says('twice', '100 float32')}")
    left, top = editor.ask(CANVAS)[:2]
    editor.click((left + 30, top + 22))
    assert editor.ask("state.path") == ()
    press(editor, "a", "ctrl+g")
    assert editor.ask("sorted(state.root.nodes)") == ["group", "result"]
    press(editor, "a", "ctrl+c")

    (empty := tmp_path / "other.json").write_text('{"kernelwire": 1, "nodes": {}}')
    other = launch(empty)
    other.move((100, 100))
    press(other, "ctrl+v")
    other.until(says("result", "100 float32"))
    assert other.ask("state.root.nodes") == editor.ask("state.root.nodes")
