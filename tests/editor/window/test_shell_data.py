import numpy as np

from kernelwire.editor import colors
from kernelwire.editor.worker.coloring import NOT_FINITE

PICTURE = "viewer.views['picture']"
VIEW = "app.layout.boxes['viewer']"
MIDDLE = "within(viewer._footer.surface, (192, -100))"


def pixel(row, column):
    """The place on the screen of the middle of a pixel of the viewer's picture."""
    at = f"[c + {PICTURE}.zoom * (n + 0.5) for c, n in zip({PICTURE}.corner, {(column, row)})]"
    return f"within({PICTURE}.surface, {at})"


def test_seeing_data(launch, tmp_path):
    rng = np.random.default_rng(0)
    arrays = {
        "photo": rng.random((30, 40, 3), np.float32),
        "volume": np.arange(5 * 12 * 16, dtype=np.int32).reshape(5, 12, 16) * 1001,
        "signal": np.sin(np.arange(50_000, dtype=np.float32) / 900),
        "mesh": rng.random((20, 3, 3), np.float32),
    }
    arrays["photo"][2:6, 3:9] = np.nan
    for name, array in arrays.items():
        np.save(tmp_path / f"{name}.npy", array)
    nodes = {name: {"type": "input", "params": {"path": f"{name}.npy"}} for name in arrays}
    nodes["count"] = {"type": "constant", "params": {"value": 42}}
    nodes["rays"] = {"type": "queue", "params": {"capacity": 8}}
    nodes["filled"] = {"type": "enqueue", "inputs": {"queue": "rays", "values": [1, 2, 3, 4, 5, 6]}}
    editor = launch(
        nodes, layout={id: [260 * (i % 4), 360 * (i // 4)] for i, id in enumerate(nodes)}
    )
    assert editor.ask("{id: preview.kind for id, preview in snapshot.previews.items()}") == {
        **{"photo": "picture", "volume": "picture", "signal": "plot", "mesh": "points"},
        **{"count": "number", "rays": "queue", "filled": "queue"},
    }

    editor.select("filled")
    assert editor.ask("viewer.footer[0]") == "6 of 8"

    editor.select("count")
    assert editor.ask("viewer.answer.preview.text, viewer.mode") == ("42", None)

    editor.select("photo")
    assert editor.count(NOT_FINITE, VIEW) > 500
    editor.move(pixel(14, 21))
    assert editor.ask("viewer.footer[0]").split("  ") == [
        "x 21, y 14:",
        *map(str, arrays["photo"][14, 21]),
    ]
    editor.pick("viewer.controls.channel", "G")
    editor.fill("middle(viewer.controls.range)", "0, 2")
    editor.wheel(pixel(14, 21), 6)
    editor.settle()
    # The pixel under the mouse has stayed there, and is a sharp square of one gray.
    assert editor.ask("viewer.footer[0]") == f"x 21, y 14:  {arrays['photo'][14, 21, 1]!s}"
    x, y = editor.ask(pixel(14, 21))
    half = editor.ask(f"{PICTURE}.zoom") / 2 - 2
    square = np.asarray(editor.screenshot((x - half, y - half, x + half, y + half)))
    assert half > 10 and (square == round(arrays["photo"][14, 21, 1] * 255 / 2)).all()

    editor.select("volume")
    x, y = editor.ask("dpg.get_item_rect_max(viewer.controls.slice)")
    editor.click((x - 6, y - 12))
    editor.settle()
    editor.move(pixel(3, 4))
    assert editor.ask("viewer.footer[0]") == f"x 4, y 3, z 4:  {arrays['volume'][4, 3, 4]}"
    assert editor.ask("viewer.footer[1]").startswith("min 0   max 959959   mean 4.7998e+05")
    editor.pick("viewer.controls.color_map", "gray")
    red, green, blue = editor.screenshot().getpixel(tuple(map(int, editor.ask(pixel(3, 4)))))
    assert red == green == blue > 200
    editor.click("tab(viewer, 'Table')")
    editor.wheel(MIDDLE, -1)
    editor.settle()
    assert editor.ask("viewer.views['table'].cells[3, 1]") == str(arrays["volume"][4, 3, 1])
    assert editor.ask("min(viewer.views['table'].cells)") == (3, 0)

    editor.select("signal")
    editor.wheel(MIDDLE, 25)
    editor.settle()
    index, value = editor.ask("viewer.footer[0]").split()
    assert value == str(arrays["signal"][int(index.strip("[]"))])
    editor.click("tab(viewer, 'Histogram')")
    editor.settle()
    assert editor.ask("viewer.answer.data[1].sum()") == 50_000
    assert editor.count(colors.ACCENT, VIEW, within=40) > 300

    editor.select("mesh")
    before = editor.ask("viewer.answer.data")
    x, y = editor.ask(MIDDLE)
    editor.drag((x, y), (x + 80, y + 20))
    editor.settle()
    assert before[..., 3].any() and not np.array_equal(before, editor.ask("viewer.answer.data"))

    editor.click((30, 18))
    editor.click((60, 245))
    editor.until("dialogs.current.name == 'mesh.npy'")
    editor.type("copy.npy")
    editor.key("Return")
    editor.until("app.status.text.startswith('Wrote')")
    assert np.array_equal(np.load(tmp_path / "copy.npy"), arrays["mesh"])

    editor.key("v")
    assert editor.ask(f"{VIEW}[0], 'canvas' in app.layout.boxes") == (0, False)


def test_playing(launch):
    editor = launch(
        {
            "total": {"type": "input", "inputs": {"default": 0.0}},
            "speed": {"type": "input", "inputs": {"default": 1.0}, "params": {"range": [0, 10]}},
            "sum": {
                "type": "math",
                "inputs": {"a": "total", "b": "speed"},
                "params": {"op": "add"},
            },
            "next": {"type": "output", "inputs": {"x": "sum"}, "params": {"feeds": "total"}},
        }
    )

    def shown():
        editor.settle()
        return editor.ask("snapshot.step, float(snapshot.previews['next'].text)")

    assert shown() == (0, 1)
    editor.click("middle(app.top.buttons['Step'])")
    assert shown() == (1, 2)
    editor.key("space")
    editor.until("snapshot.step > 5")
    editor.key("space")
    step, value = shown()
    assert value == step + 1 and shown() == (step, value)

    # A slider keeps the state, and its drag is one step of undo.
    x, y = editor.ask("middle(app.inspector.parameters.form.widgets['speed'].slider)")
    editor.drag((x, y), (x + 200, y))
    assert shown() == (step, step + 10)
    editor.key("ctrl+z")
    assert shown() == (step, value) and not editor.ask("state.dirty")
    editor.select("speed")
    assert editor.ask("viewer.id") == "next"
    editor.click("middle(app.top.buttons['Reset'])")
    assert shown() == (0, 1)


def test_a_preview_does_not_wrap_around_at_its_edges(launch):
    halves = {"type": "constant", "params": {"value": [[0.0] * 4 + [1.0] * 4] * 8}}
    editor = launch({"halves": halves})
    editor.wheel("where('halves', 'preview')", 6)
    x, y = editor.ask("where('halves', 'preview')")
    left_half = np.asarray(editor.screenshot((x - 200, y, x - 10, y + 1)))
    assert left_half.min() == 0 and left_half.max() <= max(colors.WELL[:3])
