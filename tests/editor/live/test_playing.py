"""Playing, recording and first runs, through the client with a real worker and no window."""

import time

import numpy as np
import pytest

import kernelwire as kw
from kernelwire import files
from kernelwire.editor.live.client import WorkerClient
from kernelwire.editor.live.inputs import LiveInputs, spread
from kernelwire.editor.model import edits
from kernelwire.editor.model.state import EditorState
from kernelwire.editor.viewer.layers import layers
from kernelwire.editor.worker import jobs
from kernelwire.editor.worker.display import Display
from kernelwire.editor.worker.document import Answer, RunRequest, ValueId
from kernelwire.editor.worker.kernels import measure
from kernelwire.editor.worker.player import FrameRequest
from kernelwire.editor.worker.queries import PaintedTile, Plane, Tile
from kernelwire.editor.worker.strided import Strided
from kernelwire.graph import from_dict
from kernelwire.live import Live
from kernelwire.runtime import runner
from tests.editor.live.test_client import CHAIN, opened, settle

FORMULA = "old * keep + where(down, x, 0) + time / 8"
PAINTING = {
    "blank": {"type": "random", "params": {"shape": [6, 8]}},
    "old": {"type": "input", "inputs": {"default": "blank"}},
    "keep": {"type": "input", "inputs": {"default": 0.5}, "params": {"range": [0, 1]}},
    "pointer": {"type": "mouse"},
    "clock": {"type": "clock"},
    "new": {
        "type": "expression",
        "inputs": {"old": "old", "keep": "keep", "time": "clock.time"}
        | {"x": "pointer.x", "down": "pointer.down"},
        "params": {"expression": FORMULA},
    },
    "dim": {"type": "math", "inputs": {"a": "new", "b": 0.1}, "params": {"op": "multiply"}},
    "next": {"type": "output", "inputs": {"x": "new"}, "params": {"feeds": "old"}},
}
SOURCE, WHOLE = ValueId("new", "out"), Tile(Plane(), (0, 6), (0, 8))


@pytest.fixture(scope="module")
def session():
    state, said = EditorState(), []
    live = WorkerClient(state, None, said.append)
    yield state, live, said
    live.close()


@pytest.fixture
def client(session):
    session[2].clear()
    return session[:2]


def until(live, condition):
    end = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < end and not live.failure
        live.send()
        live.worker.ready(0.05)
        live.receive()


def play(live, frames):
    end = live.pass_number + frames
    until(live, lambda: live.pass_number >= end)


def set_value(state, id, socket, value):
    state.apply(edits.set_value(state.root, id, socket, value), "Set")


def test_a_take_repeats_the_mouse_the_clock_and_the_sliders(client, tmp_path):
    pytest.importorskip("av")
    state, live = opened(client, PAINTING)
    made, start = [], kw.Graph.from_dict({"kernelwire": 1, "nodes": PAINTING})
    set_value(state, "keep", ("inputs", "default"), 0.75)
    live.asked, live.passes_a_frame = (SOURCE, WHOLE), 3
    live.record(
        tmp_path / "a.mkv", (SOURCE, PaintedTile(WHOLE, Display())), lambda *m: made.extend(m)
    )
    for x, keep in ((0.25, 0.75), (0.5, 0.9), (0.9, 0.8)):
        live.inputs.point((x, 0.5), True)
        set_value(state, "keep", ("inputs", "default"), keep)
        play(live, 7)
    last, passes = live.answer.data, live.pass_number + 1
    live.playing, live.passes_a_frame = False, 1
    settle(live)
    assert made == [[tmp_path / "a.mkv", tmp_path / "a.take.json"], []]
    result = start.run(take=tmp_path / "a.take.json")
    assert result.step + 1 == passes
    np.testing.assert_array_equal(result["next"], last[..., 0])


def test_an_edit_that_no_take_can_hold_ends_the_recording_and_keeps_it(session, tmp_path):
    (state, live), made = opened(session[:2], PAINTING), []
    live.record(
        tmp_path / "a.gif", (SOURCE, PaintedTile(WHOLE, Display())), lambda *m: made.extend(m)
    )
    play(live, 3)
    state.apply(edits.delete(state.root, ["dim"]), "Delete")
    settle(live)
    assert "ended the recording" in session[2][-1]
    assert not live.recording and all(path.stat().st_size for path in made[0])


def test_opening_another_graph_saves_the_film(client, tmp_path):
    _, live = opened(client, PAINTING)
    live.record(tmp_path / "a.gif", (SOURCE, PaintedTile(WHOLE, Display())), lambda *_: None)
    play(live, 3)
    live.send()
    assert opened(client, CHAIN)[1].snapshot.previews["result"].text == "1560"
    assert {path.name for path in tmp_path.iterdir()} == {"a.gif", "a.take.json"}


def test_previews_and_failures_keep_coming_while_it_plays(client):
    state, live = opened(client, PAINTING)
    live.playing = True
    play(live, 3)
    for _ in range(2):
        seen = live.snapshot.previews["dim"]
        until(live, lambda: live.snapshot.previews["dim"] is not seen)  # noqa: B023
    assert live.snapshot.gpu_ms("dim") is not None and live.playback.rate > 0
    state.apply(edits.set_dispatch(state.root, "dim", {"local": [64, 64]}), "Set")
    until(live, lambda: "dim" in live.snapshot.stale)
    state.undo()
    until(live, lambda: not live.snapshot.errors)
    live.playing = False
    assert settle(live).step == live.pass_number


def test_a_paused_graph_follows_a_drag(client):
    _, live = opened(client, {"pointer": {"type": "mouse"}})
    assert live.snapshot.reads == {"mouse"}
    live.inputs.point((0.25, 0.5), False)
    assert not live.busy
    live.inputs.point((0.25, 0.5), True)
    assert settle(live).previews["pointer"].text == "0.25"


def test_a_first_run_gives_its_previews_as_they_are_ready(client):
    state, live = client
    state.load(from_dict({"kernelwire": 1, "nodes": CHAIN}))
    live.receive()
    for count in (1, 2):
        until(live, lambda: live.snapshot.progress == (count, 3))  # noqa: B023
        assert [*live.snapshot.previews] == [*CHAIN][:count]
    assert settle(live).progress is None


def test_a_path_that_cannot_be_written_is_a_problem_at_once(client):
    state, live = opened(client, CHAIN)
    set_value(state, "result", ("params", "path"), "../total.npy")
    assert "outside the output folder" in settle(live).errors["result"].reason
    assert not live.snapshot.stale
    set_value(state, "result", ("params", "path"), "total.npy")
    assert not settle(live).errors


def test_a_slider_that_moves_while_it_plays_traces_nothing(monkeypatch):
    body = {"keep": PAINTING["keep"], "out": {"type": "output", "inputs": {"x": "keep"}}}
    group = {"type": "subgraph", "params": {"graph": {"nodes": body}}}
    document = from_dict({"kernelwire": 1, "nodes": PAINTING | {"group": group}})
    monkeypatch.setattr("kernelwire.editor.worker.player.REFRESH_PERIOD", 0)

    def frame(run=None, **edited):
        asked = SOURCE, PaintedTile(WHOLE, Display())
        return jobs.play(FrameRequest(Live(), 1, run, asked, True, edited))

    jobs.run(RunRequest(document, 7))
    frame(RunRequest(document, 7))
    frame(), frame()
    monkeypatch.setattr(runner, "record", lambda *_, **__: pytest.fail("it traced"))
    for number in np.linspace(0.2, 0.9, 20).tolist():
        document = edits.set_value(document, "keep", ("inputs", "default"), number)
        document = edits.set_value(document, "dim", ("inputs", "b"), number)
        document = edits.set_value(document, "group", ("inputs", "keep"), number)
        edited = {id: document.nodes[id] for id in ("keep", "dim", "group")}
        assert frame(**edited).snapshot is None


@pytest.mark.parametrize("dtype", ["float32", "int32", "float64", "bool"])
@pytest.mark.parametrize("lanes", [1, 2, 3, 4])
@pytest.mark.parametrize("display", [Display(), Display((0.5, 9), "magma", 1, True, False)])
def test_a_played_frame_has_the_colours_of_a_paused_one(dtype, lanes, display):
    values = (np.random.default_rng(1).normal(size=(6, 8, lanes)) * 9).clip(0).astype(dtype)
    values[0, 0, 0] = np.nan if dtype.startswith("float") else 0
    view = Strided.of(kw.upload(values, dtype, channels=True))
    stats = measure(view.lanes())
    (layer,) = layers(Answer(SOURCE, WHOLE, view.buffer.form, values, stats), display)
    painted, expected = (
        PaintedTile(WHOLE, display).answer(view, stats),
        layer.pixels(*[slice(None)] * 2),
    )
    np.testing.assert_allclose(painted.astype(int), expected, atol=3 if lanes == 1 else 1)


def test_a_quick_drag_or_key_press_reaches_one_frame():
    inputs = LiveInputs()
    for x, down in ((0.0, False), (0.25, True), (0.75, True), (1.0, False)):
        inputs.point((x, 0.5), down)
        inputs.hold(frozenset("a" * down))
    first, second = spread(inputs.take(0.1), 2)
    assert first.down and first.pressed == {"a"} and not second.pressed
    assert (first.x, first.dx, second.x) == (0.5, 0.25, 0.75)
    assert inputs.take(0.1) == Live(x=1.0, dx=0.25)


def test_a_shadertoy_shader_follows_the_clock_and_the_mouse_while_it_plays(client):
    source = "void mainImage(out vec4 c, in vec2 at) { c = vec4(iTime, iMouse.xy, 1); }"
    params = {"source": source, "outputs": {"out": {"shape": [6, 8]}}}
    _, live = opened(client, {"new": {"type": "kernel", "params": params}})
    assert live.snapshot.reads == {"clock", "mouse"}
    live.asked, live.playing = (SOURCE, WHOLE), True
    live.inputs.point((0.25, 0.5), True)
    play(live, 5)
    assert live.answer.data[0, 0].tolist() == pytest.approx([live.inputs.time, 2, 3, 1])
    assert live.inputs.time > 0


def test_a_video_plays_no_faster_than_its_rate(client, tmp_path):
    pytest.importorskip("av")
    with files.film(tmp_path / "clip.mkv", 5, print) as film:
        for level in range(8):
            film.add(np.full((6, 8, 3), level, np.uint8))
    _, live = opened(client, {"new": {"type": "video", "params": {"path": str(film.path)}}})
    live.asked, live.playing, start = (SOURCE, WHOLE), True, time.monotonic()
    play(live, 6)
    assert time.monotonic() - start > 3 / 5
    assert round(live.answer.data.max() * 255) == 6
