"""Exposure, a wipe and a difference, and a graph that opens on its own view."""

from tests.editor.window.test_shell_data import pixel

NODES = {
    "dim": {"type": "fill", "params": {"shape": [24, 40, 3], "value": [0.2, 0.4, 0.1]}},
    "bright": {"type": "math", "inputs": {"a": "dim", "b": 2.0}, "params": {"op": "multiply"}},
    "other": {"type": "arange", "params": {"stop": 9}},
}


def test_comparing_two_nodes(launch):
    editor = launch(NODES, view={"node": "dim", "zoom": 2, "center": [0.25, 0.5]})

    def color(column):
        editor.settle()
        return editor.screenshot().getpixel(tuple(map(int, editor.ask(pixel(4, column)))))

    middle = editor.ask("middle(viewer.picture.surface.item)")
    editor.move(middle)
    assert editor.ask("viewer.id, viewer.picture.framing") == ("dim", (2, (0.25, 0.5)))
    assert editor.ask("viewer.footer[0]").startswith(("x 10, y 1", "x 9, y 1"))
    editor.click(middle, times=2)
    editor.key("c")
    editor.select("bright")
    assert (color(12), color(28)) == ((102, 204, 51), (51, 102, 26))
    editor.drag("middle(viewer.picture.surface.item)", pixel(12, 6))
    assert color(12) == (51, 102, 26) and editor.ask("viewer.picture.camera") is None
    editor.move(pixel(4, 12))
    assert editor.ask("viewer.footer[0]") == "x 12, y 4:  0.4  0.8  0.2  |  0.2  0.4  0.1"

    editor.pick("viewer.grading.comparison", "difference")
    assert color(12) == (128, 255, 64)
    assert editor.ask("viewer.footer[1]") == "greatest difference 0.4 in view"
    editor.pick("viewer.grading.against", "compare…")
    editor.pick("viewer.grading.transfer", "linear")
    assert color(12) == (170, 231, 124)
    x, y = editor.ask("middle(viewer.grading.exposure)")
    editor.drag((x, y), (x - 60, y))
    assert editor.ask("dpg.get_value(viewer.grading.exposure)") < -0.5 and color(12)[1] < 200
