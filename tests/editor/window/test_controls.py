"""A bloom chain, made with the mouse alone, saved as a node and used in another graph."""

import numpy as np

import kernelwire as kw
from kernelwire.graph import from_dict

BOARD = "app.canvas.board"
POPUP = f"{BOARD}.popup"
# Empty canvas, below the row of nodes and clear of the minimap.
EMPTY = (300, 510)


def at(id, part="title"):
    return f"where({id!r}, {part!r})"


def in_window(pixel):
    return f"tuple(map(sum, zip(app.canvas.corner, {pixel})))"


def choose(editor, label):
    """Scroll a list to a line, and click it."""
    index = editor.until(f"[[item.label for item in {POPUP}.items].index({label!r})]")[0]
    while index not in (shown := editor.ask(f"list({POPUP}.shown())")):
        editor.wheel(in_window(f"{POPUP}.box.middle"), (shown[7] - index) // 3)
    editor.click(in_window(f"{POPUP}.shown()[{index}].middle"))


def from_menu(editor, place, label):
    # Cards move and grow as a run's results come in.
    editor.settle()
    editor.click(place, button=3)
    choose(editor, label)


def drag_by(editor, place, across, down=0):
    x, y = editor.ask(place)
    editor.drag((x, y), (x + across, y + down), steps=2)


def follow_with(editor, id, label):
    """Drop a wire from a node on the canvas beside it, and choose the next."""
    drag_by(editor, at(id, "out:out"), 32)
    choose(editor, label)


def param(editor, id, name):
    return editor.ask(f"state.current.nodes[{id!r}].params[{name!r}]")


def result(editor):
    editor.settle()
    assert not editor.ask("[str(error) for error in snapshot.errors.values()]")
    data = editor.ask("__import__('kernelwire').graph.to_dict(state.root)")
    return kw.Session(from_dict(data)).run()["output"]


def test_a_bloom_chain_becomes_a_node_of_another_graph(launch):
    editor = launch({})
    editor.wheel((40, 120), -2)
    from_menu(editor, (30, 130), "Add a node…")
    choose(editor, "noise")
    follow_with(editor, "noise", "ramp")
    follow_with(editor, "ramp", "library:bloom")
    follow_with(editor, "bloom", "tonemap")
    follow_with(editor, "tonemap", "output")
    plain = result(editor)

    # A new stop in the middle of the gradient, made red in the picker.
    editor.click(at("ramp", "field:stops"))
    editor.click(at("ramp", "field:stops"))
    drag_by(editor, in_window(f"{POPUP}.areas['square'].middle"), 150, -80)
    editor.click(EMPTY)
    assert param(editor, "ramp", "stops")[1][1:] == [1, 0, 0]
    drag_by(editor, at("bloom", "field:threshold"), -12)
    graded = result(editor)
    assert graded[..., 0].mean() > plain[..., 0].mean() > graded[..., 2].mean()

    x, y = editor.ask(at("bloom"))
    editor.drag((x, y - 50), at("tonemap"))
    from_menu(editor, at("bloom"), "Group into a subgraph")
    editor.click(at("group"), times=2)
    editor.until("state.path")
    from_menu(editor, at("tonemap", "field:exposure"), "Expose")
    from_menu(editor, at("tonemap", "field:method"), "Expose")
    from_menu(editor, (600, 60), "Leave this graph")
    np.testing.assert_allclose(result(editor), graded, atol=1e-6)
    from_menu(editor, at("group"), "Save as node")
    choose(editor, "Save as “group”")
    editor.close()

    other = launch({"sky": {"type": "fill", "params": {"shape": [8, 8], "value": 0.25}}})
    other.answer("Discard")
    other.wheel((40, 120), -3)
    follow_with(other, "sky", "group")
    follow_with(other, "group", "output")
    other.click(at("group", "field:tonemap.method"))
    choose(other, "clip")
    drag_by(other, at("group", "field:exposure"), 20)
    stops = other.ask("state.current.nodes['group'].inputs['exposure']")
    np.testing.assert_allclose(result(other), 1.055 * (0.25 * 2**stops) ** (1 / 2.4) - 0.055, 1e-4)


def test_the_inspector_has_the_same_controls(launch):
    source = "uniform vec3 tint; // color\nuniform vec2 shift; uniform bool flip; void main() {}"
    curve = {"type": "curve", "inputs": {"x": [0.5]}}
    editor = launch({"curve": curve, "k": {"type": "kernel", "params": {"source": source}}})
    page = "app.inspector.parameters"
    editor.select("curve")
    editor.click("tab(app.inspector, 'Parameters')")
    drag_by(editor, f"middle({page}.controls['points'].surface.item)", 0, -28)
    np.testing.assert_allclose(param(editor, "curve", "points")[1], [0.5, 0.75], atol=0.02)
    editor.select("k")
    editor.click(f"middle({page}.form.widgets['flip'].entry)")
    shift = f"{page}.controls['shift']"
    drag_by(editor, f"within({shift}.surface, {shift}.parts[1].box)", -50)
    editor.click(f"middle({page}.controls['tint'].surface.item)")
    drag_by(editor, in_window(f"{POPUP}.areas['square'].middle"), -150, -80)
    assert param(editor, "k", "uniforms") == {"flip": True, "shift": [0, -0.5], "tint": [1, 1, 1]}
    editor.key("Escape")
    assert "tint" not in param(editor, "k", "uniforms")


def test_a_colour_is_picked_while_presenting(launch):
    tint = {"type": "input", "inputs": {"default": [0, 0, 0]}, "params": {"control": "color"}}
    editor = launch({"tint": tint, "shown": {"type": "output", "inputs": {"x": "tint"}}})
    editor.key("F11")
    control = "app.presenter.sliders.controls['tint']"
    editor.click(f"middle({control}.surface.item)")
    editor.until(f"{control}.picker is not None")
    drag_by(editor, f"within({control}.surface, {control}.picker.areas['square'])", 200, -70)
    assert editor.ask("state.root.nodes['tint'].inputs['default']") == [1, 0, 0]
    assert editor.count((255, 0, 0)) > 3000
