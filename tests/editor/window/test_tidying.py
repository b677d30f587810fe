"""A loop and a tidy graph, made in the real window."""

import json

from kernelwire.editor import colors
from tests.editor.model.headless import chain
from tests.editor.window.test_canvas import CANVAS, LAYOUT, at, on_wire

BOARD = "app.canvas.board"


def choose(editor, label):
    index = editor.until(f"[[item.label for item in {BOARD}.popup.items].index({label!r})]")[0]
    editor.click(f"to_window({BOARD}.view.to_graph({BOARD}.popup.shown()[{index}].middle))")


def enter(editor, text):
    editor.until("app.canvas.popup_field.ready")
    editor.type(text)
    editor.key("Return")


def test_a_loop_and_its_frame(launch, tmp_path):
    editor = launch(chain(), layout=LAYOUT)
    editor.drag(at("less", "out:out"), at("twice", "in:a"))
    choose(editor, "ramp")
    editor.key("period", "Home")
    editor.settle()
    assert editor.ask("viewer.footer[1]").startswith("min -3   max 393 ")
    assert editor.count(colors.PORT_COLORS["feedback"], CANVAS, within=45) > 200

    editor.key("ctrl+f")
    enter(editor, "twi")
    assert editor.ask("state.active") == "twice"
    editor.key("Home")
    with editor.holding("shift"):
        editor.click(at("less"))
    editor.key("ctrl+j")
    enter(editor, "Double, less one")
    editor.click(on_wire("result", "x"), button=3)
    choose(editor, "Add a reroute point")
    left, top, *_ = editor.ask(f"tuple({BOARD}.scene.frames['frame'])")
    x, y = editor.ask(f"to_window(({left + 60}, {top + 15}))")
    editor.drag((x, y), (x, y - 60))
    editor.ask("app.keep_view()")
    editor.key("ctrl+s")
    editor.until("not state.dirty")
    saved = json.loads((tmp_path / "graph.json").read_text())
    assert saved["frames"]["frame"]["title"] == "Double, less one"
    assert saved["layout"]["twice"][1] == saved["layout"]["less"][1] < -50
    assert saved["reroutes"]["reroute"]["readers"] == ["result"]
    assert saved["view"]["node"] == editor.ask("viewer.id") and len(saved["view"]["area"]) == 4
