"""Playing, recording and first runs, through the client with a real worker and no window."""

import time

import numpy as np
import psutil
import pytest

import kernelwire as kw
from kernelwire import files
from kernelwire.editor.client.client import WorkerClient
from kernelwire.editor.client.inputs import LiveInputs
from kernelwire.editor.model import edits
from kernelwire.editor.model.state import EditorState
from kernelwire.editor.viewer.layers import layers
from kernelwire.editor.worker import jobs
from kernelwire.editor.worker.display import Display
from kernelwire.editor.worker.document import Answer, RunRequest, ValueId
from kernelwire.editor.worker.kernels import measure
from kernelwire.editor.worker.player import FrameRequest, spread
from kernelwire.editor.worker.queries import PaintedTile, Plane, Tile
from kernelwire.editor.worker.strided import Strided
from kernelwire.graph import from_dict
from kernelwire.live import Live
from kernelwire.runtime import runner
from tests.editor.client.test_client import CHAIN, opened, settle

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
    client = WorkerClient(state, None, said.append)
    yield state, client, said
    client.close()


@pytest.fixture
def shared(session):
    session[2].clear()
    return session[:2]


def until(client, condition):
    end = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < end and not client.failure
        client.send()
        client.worker.ready(0.05)
        client.receive()


def play(client, frames):
    end = client.pass_number + frames
    until(client, lambda: client.pass_number >= end)


def set_value(state, id, socket, value):
    state.apply(edits.set_value(state.root, id, socket, value), "Set")


def test_a_take_repeats_the_mouse_the_clock_and_the_sliders(shared, tmp_path):
    pytest.importorskip("av")
    state, client = opened(shared, PAINTING)
    made, start = [], kw.Graph.from_dict({"kernelwire": 1, "nodes": PAINTING})
    set_value(state, "keep", ("inputs", "default"), 0.75)
    client.asked, client.passes_a_frame = (SOURCE, WHOLE), 3
    client.record(
        tmp_path / "a.mkv", (SOURCE, PaintedTile(WHOLE, Display())), lambda *m: made.extend(m)
    )
    for x, keep in ((0.25, 0.75), (0.5, 0.9), (0.9, 0.8)):
        client.inputs.point((x, 0.5), True)
        set_value(state, "keep", ("inputs", "default"), keep)
        play(client, 7)
    last, passes = client.answer.data, client.pass_number + 1
    client.playing, client.passes_a_frame = False, 1
    settle(client)
    assert made == [[tmp_path / "a.mkv", tmp_path / "a.take.json"], []]
    result = start.run(take=tmp_path / "a.take.json")
    assert result.step + 1 == passes
    np.testing.assert_array_equal(result["next"], last[..., 0])


def test_an_edit_that_no_take_can_hold_ends_the_recording_and_keeps_it(session, tmp_path):
    (state, client), made = opened(session[:2], PAINTING), []
    client.record(
        tmp_path / "a.gif", (SOURCE, PaintedTile(WHOLE, Display())), lambda *m: made.extend(m)
    )
    play(client, 3)
    state.apply(edits.delete(state.root, ["dim"]), "Delete")
    settle(client)
    assert "ended the recording" in session[2][-1]
    assert not client.recording and all(path.stat().st_size for path in made[0])


def test_a_kill_during_a_recording_leaves_the_earlier_film_and_take(session, tmp_path):
    earlier = {tmp_path / "a.mkv": b"a film", tmp_path / "a.take.json": b"its take"}
    for path, data in earlier.items():
        path.write_bytes(data)
    (_, client), made = opened(session[:2], PAINTING), []
    client.record(
        tmp_path / "a.mkv", (SOURCE, PaintedTile(WHOLE, Display())), lambda *m: made.extend(m)
    )
    while not any(tmp_path.glob(".*.part")):
        play(client, 3)
    psutil.Process(client.worker.pid).kill()
    client.playing = False
    settle(client)
    assert not made and not client.recording
    assert {path: path.read_bytes() for path in tmp_path.glob("a.*")} == earlier


def test_opening_another_graph_saves_the_film(shared, tmp_path):
    _, client = opened(shared, PAINTING)
    client.record(tmp_path / "a.gif", (SOURCE, PaintedTile(WHOLE, Display())), lambda *_: None)
    play(client, 3)
    client.send()
    assert opened(shared, CHAIN)[1].snapshot.previews["result"].text == "1560"
    assert {path.name for path in tmp_path.iterdir()} == {"a.gif", "a.take.json"}


def test_previews_and_failures_keep_coming_while_it_plays(shared):
    state, client = opened(shared, PAINTING)
    client.playing = True
    play(client, 3)
    for _ in range(2):
        seen = client.snapshot.previews["dim"]
        until(client, lambda: client.snapshot.previews["dim"] is not seen)  # noqa: B023
    assert client.snapshot.gpu_ms("dim") is not None and client.playback.rate > 0
    state.apply(edits.set_dispatch(state.root, "dim", {"local": [64, 64]}), "Set")
    until(client, lambda: "dim" in client.snapshot.stale)
    state.undo()
    until(client, lambda: not client.snapshot.errors)
    client.playing = False
    assert settle(client).step == client.pass_number


def test_a_paused_graph_follows_a_drag(shared):
    _, client = opened(shared, {"pointer": {"type": "mouse"}})
    assert client.snapshot.reads == {"mouse"}
    client.inputs.point((0.25, 0.5), False)
    assert not client.busy
    client.inputs.point((0.25, 0.5), True)
    assert settle(client).previews["pointer"].text == "0.25"


def test_a_first_run_gives_its_previews_as_they_are_ready(shared):
    state, client = shared
    state.load(from_dict({"kernelwire": 1, "nodes": CHAIN}))
    client.receive()
    for count in (1, 2):
        until(client, lambda: client.snapshot.progress == (count, 3))  # noqa: B023
        assert [*client.snapshot.previews] == [*CHAIN][:count]
    assert settle(client).progress is None


def test_a_path_that_cannot_be_written_is_a_problem_at_once(shared):
    state, client = opened(shared, CHAIN)
    set_value(state, "result", ("params", "path"), "../total.npy")
    assert "outside the output folder" in settle(client).errors["result"].reason
    assert not client.snapshot.stale
    set_value(state, "result", ("params", "path"), "total.npy")
    assert not settle(client).errors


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


def test_a_shadertoy_shader_follows_the_clock_and_the_mouse_while_it_plays(shared):
    source = "void mainImage(out vec4 c, in vec2 at) { c = vec4(iTime, iMouse.xy, 1); }"
    params = {"source": source, "outputs": {"out": {"shape": [6, 8]}}}
    _, client = opened(shared, {"new": {"type": "kernel", "params": params}})
    assert client.snapshot.reads == {"clock", "mouse"}
    client.asked, client.playing = (SOURCE, WHOLE), True
    client.inputs.point((0.25, 0.5), True)
    play(client, 5)
    assert client.answer.data[0, 0].tolist() == pytest.approx([client.inputs.time, 2, 3, 1])
    assert client.inputs.time > 0


def test_a_video_plays_no_faster_than_its_rate(shared, tmp_path):
    pytest.importorskip("av")
    with files.film(tmp_path / "clip.mkv", 5, print) as film:
        for level in range(8):
            film.add(np.full((6, 8, 3), level, np.uint8))
    _, client = opened(shared, {"new": {"type": "video", "params": {"path": str(film.path)}}})
    client.asked, client.playing, start = (SOURCE, WHOLE), True, time.monotonic()
    play(client, 6)
    assert time.monotonic() - start > 3 / 5
    assert round(client.answer.data.max() * 255) == 6
