"""Stirring, recording and presenting a playing graph in the real window."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.api.examples import examples
from kernelwire.files.take import Take, live_at
from kernelwire.graph import load, overridden, save
from tests.editor.window.harness import Editor, write_graph

SMALL = {"blank.shape": [60, 80, 4], "count.expression": "0 * pass_number + 1"}


def on_picture(x, y):
    """The place on the screen of a point from 0 to 1 across the viewer's picture."""
    view = "viewer.picture"
    at = f"[c + {view}.zoom * n * s for c, n, s in zip({view}.corner, {view}._size, {(x, y)})]"
    return f"within({view}.surface, {at})"


def test_the_stirred_fluid_is_repeated_from_its_take(screen, tmp_path):
    av = pytest.importorskip("av")
    save(overridden(load(examples()["fluid"]), SMALL), tmp_path / "fluid.json")
    with Editor(screen, tmp_path, "fluid.json") as editor:
        editor.until("client.playback and viewer.mode == 'picture' and viewer.answer")
        editor.key("F9")
        editor.until("dialogs.current.name == 'fluid.mp4'")
        editor.fill("middle(dialogs.current.entry)", "stirred.mkv")
        editor.until("client.recording and client.playback and client.playback.rate")
        editor.wheel(on_picture(0.5, 0.5), 1)
        editor.drag(on_picture(0.5, 0.5), on_picture(0.55, 0.5), button=2, steps=1)
        editor.drag(on_picture(0.3, 0.4), on_picture(0.7, 0.6))
        slider = "app.inspector.parameters.form.widgets['swirl'].slider"
        editor.click(f"middle({slider})")
        editor.until(f"client.pass_number > {editor.ask('client.pass_number') + 2}")
        editor.until("any('frames/s' in fact for fact in app.status.facts)")
        editor.key("F9")
        editor.until("'stirred.take.json' in app.status.text")
        passes, swirl = editor.ask("client.pass_number + 1, state.root.nodes['swirl'].inputs")
    assert "Traceback" not in editor.errors, editor.errors

    take = Take.load(tmp_path / "stirred.take.json")
    touches = [live for step in range(len(take)) if (live := live_at(take, step)).down]
    first, last = touches[0], touches[-1]
    ends = first.x - first.dx, first.y - first.dy, last.x, last.y
    assert ends == pytest.approx((0.3, 0.4, 0.7, 0.6), abs=0.01)
    assert len(take) == passes and swirl["default"] != 0.15

    with av.open(tmp_path / "stirred.mkv") as film:
        frames = [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]
    graph = kw.load(tmp_path / "fluid.json")

    def last_frame(**options):
        picture = graph.run(write=False, **options)["picture"][..., :3]
        return (picture.clip(0, 1) * 255 + 0.5).astype(np.uint8)

    assert len(frames) == passes
    np.testing.assert_array_equal(frames[-1], last_frame(take=take))
    assert (frames[-1] != last_frame(steps=passes)).mean() > 0.05


def test_present_gives_the_graph_the_window_and_the_keys(screen, tmp_path):
    formula = {"expression": "where(held, 1.0, level) + 0 * blank"}
    inputs = {"held": "x.down", "level": "level", "blank": "blank"}
    nodes = {
        "blank": {"type": "fill", "params": {"value": 0.0, "shape": [9, 16, 3]}},
        "level": {"type": "input", "inputs": {"default": 0.2}, "params": {"range": [0, 1]}},
        "x": {"type": "key", "params": {"name": "x"}},
        "lit": {"type": "expression", "inputs": inputs, "params": formula},
        "picture": {"type": "output", "inputs": {"x": "lit"}},
    }
    graph = write_graph(tmp_path / "keys.json", nodes)
    brightest = "viewer.answer.data[..., 0].max()"
    with Editor(screen, tmp_path, "present", graph) as editor:
        editor.until(
            f"client.playback and viewer.answer.data.dtype == 'uint8' and {brightest} == 51"
        )
        with editor.holding("x"):
            editor.until(f"{brightest} == 255")
        editor.click("middle(app.presenter.sliders.form.widgets['level'].slider)")
        level = editor.until(f"110 < {brightest} < 145 and int({brightest})")
        editor.key("F10")
        assert editor.count((level,) * 3, within=1) > 0.99 * 1280 * 720

        editor.key("Escape", "space")
        editor.settle()
        editor.select("lit")
        editor.click(on_picture(0.5, 0.5))
        with editor.holding("x"):
            editor.until(f"{brightest} == 1")
        assert "lit" in editor.ask("[*state.root.nodes]")
        editor.key("Escape", "x")
        assert editor.ask("'lit' in state.root.nodes, client.inputs.take(0).keys") == (False, set())
    assert "Traceback" not in editor.errors, editor.errors
