"""The clock, the mouse, the keys, takes and videos, as a session plays them."""

import json
import sys

import numpy as np
import pytest

import kernelwire as kw
from kernelwire import files
from kernelwire.files.video.reader import Video
from kernelwire.kernel import Buffer
from kernelwire.kernel.live import from_live
from kernelwire.runtime import runner
from tests.building import data, formula, graph, node, output
from tests.packing import always_packed

FRAMES = np.random.default_rng(0).integers(0, 256, (6, 17, 21, 3), np.uint8)


@kw.node("tests.click")
def click() -> Buffer:
    return from_live("mouse", lambda now: np.float32([*(now.click or (0, 0)), now.clicked]))


@pytest.fixture
def traces(monkeypatch):
    made, record = [], runner.record
    monkeypatch.setattr(runner, "record", lambda *a, **k: made.append(1) or record(*a, **k))
    return made


@pytest.fixture
def clip(tmp_path):
    files.write(tmp_path / "clip.mkv", FRAMES, channels=True, rate=12, warn=pytest.fail)
    return tmp_path / "clip.mkv"


def bare():
    wires = ["now.time", "now.dt", "jump.down", "jump.pressed"]
    wires += [f"pointer.{name}" for name in ("x", "y", "dx", "dy", "down")]
    ends = {wire.replace(".", "_"): output(wire) for wire in wires}
    return graph(
        now=node("clock", fps=10), pointer=node("mouse"), jump=node("key", name="A"), **ends
    )


def adding(where):
    """Each pass adds time + x + down to a total, once or in a loop of three."""
    inner = {
        "now": node("clock"),
        "pointer": node("mouse"),
        "jump": node("key"),
        "total": node("input", {"default": [0.0, 1.0]}),
        "sum": formula("a + t + x + k", a="total", t="now", x="pointer", k="jump"),
        "next": output("sum", feeds="total"),
    }
    if where == "top":
        return graph(**inner)
    params = {"count": 3} if where == "repeat" else {}
    return graph(
        total=node("input", {"default": [0.0, 1.0]}),
        body=node(where, {"total": "total"}, graph=data(**inner), **params),
        next=output("body.next", feeds="total"),
    )


def test_with_no_window_all_is_at_rest_and_the_clock_counts_passes():
    result = bare().run(steps=6)
    moved = {name: value.item() for name, value in result.items() if value}
    assert moved == pytest.approx(
        {"now_time": 0.5, "now_dt": 0.1, "pointer_x": 0.5, "pointer_y": 0.5}
    )
    assert {result[n].dtype.name for n in result} == {"float32", "bool"}
    assert result.live == {"clock", "mouse", "key"}


def test_inputs_set_a_live_node_for_one_call():
    session = kw.Session(bare())
    given = {"pointer": {"x": 0.25, "down": True}, "jump": {"down": True, "pressed": True}}
    result = session.run(given | {"now": {"time": 7}})
    assert (result["pointer_x"], result["pointer_y"], result["now_time"]) == (0.25, 0.5, 7)
    assert result["pointer_down"] and result["jump_down"] and result["jump_pressed"]
    result = session.run(given, steps=2)
    assert result["jump_down"] and not result["jump_pressed"]
    assert session.step()["pointer_x"] == 0.5
    assert session.step(live=kw.Live(keys=["a"]))["jump_down"]
    assert not session.step(live=kw.Live(keys=["b"]))["jump_down"]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"pointer": {"z": 1}}, "pointer: a mouse has no output 'z'"),
        ({"pointer": 3}, "pointer: the value of a mouse is a dict"),
        ({"pointer": {"x": np.nan}}, "pointer: x is a finite number"),
        ({"jump": {"down": "yes"}}, "jump: down is true or false"),
        ({"pointr": {}}, "pointer"),
    ],
)
def test_a_slip_in_live_inputs_is_named(inputs, message):
    with pytest.raises(kw.GraphError, match=message):
        bare().run(inputs)


@pytest.mark.parametrize("cache", [False, True])
@pytest.mark.parametrize("where", ["top", "subgraph", "repeat"])
def test_live_values_are_replayed_at_any_depth(where, cache, traces):
    session, total = kw.Session(adding(where), cache), 0
    for step in range(12):
        if step == 4:
            traces.clear()
        live = kw.Live(time=step**2, x=step / 16, keys=["space"] * (step % 2))
        total += (step**2 + step / 16 + step % 2) * (3 if where == "repeat" else 1)
        assert session.step(live=live)["next"].tolist() == [total, total + 1]
    assert not traces


def test_a_node_in_a_loop_is_set_by_its_full_id_and_its_clock_is_the_graphs():
    result = adding("repeat").run({"body.pointer": {"x": 1}}, steps=2)
    assert result["next"][0] == pytest.approx(6 + 3 / 60)


def test_inspecting_repeats_the_pass_with_its_live_inputs_or_with_new_ones():
    session = kw.Session(bare(), cache=True)
    session.inspect(steps=1, live=kw.Live(x=0.25))
    for _ in range(3):
        result = session.inspect()
        assert (float(result["pointer_x"]), "mouse" in result.live) == (0.25, True)
    for x in (0.75, 0.125, 0.25, 1):
        assert float(session.inspect(live=kw.Live(x=x))["pointer_x"]) == x


def test_any_node_may_follow_the_mouse():
    session = kw.Session(
        graph(click=node("tests.click"), pointer=node("mouse"), out=output("click"))
    )
    moves = [(0.125, False), (0.25, True), (0.75, True), (1, False)]
    seen = [session.step({"pointer": {"x": x, "down": d}})["out"].tolist() for x, d in moves]
    assert seen == [[0, 0, 0], [0.25, 0.5, 1], [0.25, 0.5, 0], [0.25, 0.5, 0]]


def painting():
    return graph(
        size=node("input", {"default": [4]}),
        gain=node("input", {"default": 1.0}),
        pointer=node("mouse"),
        now=node("clock"),
        dark=node("fill", value=0.0, shape={"from": "size"}),
        paint=node("input", {"default": "dark"}),
        sum=formula("p * 0.9 + g * x * dt", p="paint", g="gain", x="pointer", dt="now.dt"),
        out=output("sum", feeds="paint"),
    )


def test_a_take_repeats_a_played_session_exactly_and_at_another_size(tmp_path, traces):
    session, take, rng = kw.Session(painting(), cache=True), kw.Take(), np.random.default_rng(0)
    params = {"size.default": [4]}
    for step in range(40):
        live = kw.Live(time=step / 7, dt=rng.random(), x=rng.random(), down=True, keys=["a"])
        changes = {"gain.default": rng.random()} if step % 3 == 2 else {} if step else dict(params)
        params |= changes
        take.append(live, changes)
        played = session.step(params=params, live=live)["out"]
    take.save(path := tmp_path / "a.take.json")
    traces.clear()
    result = painting().run(take=path)
    assert (result.step, result["out"].tobytes()) == (39, played.tobytes())
    assert len(traces) < 6
    larger = painting().run(params={"size.default": [9]}, take=take, steps="all")["out"]
    assert larger.tolist() == [played[0]] * 9
    assert painting().run(take=take, steps=1).step == 0
    later = kw.Session(painting())
    later.run(take=take, steps=11)
    assert later.step(take=take)["out"].tobytes() == played.tobytes()
    assert painting().run(take=take, steps=45).step == 44


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"take": 1, "passes": [{"x": 0.', "cut short.*line 1"),
        ('{"kernelwire": 1}', "not a take"),
        ('{"take": 2, "passes": [{}]}', "format 2"),
        ('{"take": 1, "passes": []}', "no passes"),
        ('{"take": 1, "rate": 0, "passes": [{}]}', "rate is"),
        ('{"take": 1, "passes": [{}, {"x": NaN}]}', "pass 1, x is a finite number"),
        ('{"take": 1, "passes": [{"x": "0.5"}]}', "pass 0, x is a finite number"),
        ('{"take": 1, "passes": [{"dwn": true}]}', "no entry 'dwn'.*down"),
        ('{"take": 1, "passes": [{"keys": ["spce"]}]}', "no key 'spce'.*space"),
        ('{"take": 1, "passes": [3]}', "pass 0, the entry is an object"),
        ('{"take": 1, "passes": [{"set": 3}]}', "pass 0, set is a dict"),
    ],
)
def test_a_bad_take_is_refused_by_its_name(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(kw.FileError, match=rf"a\.json: .*{message}"):
        kw.Take.load(tmp_path / "a.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_take_that_windows_has_saved_is_the_same(tmp_path, encoding):
    text = json.dumps({"take": 1, "passes": [{"x": 0.25}]}, indent=1)
    (tmp_path / "a.json").write_text(text, encoding, newline="\r\n")
    assert bare().run(take=tmp_path / "a.json")["pointer_x"] == 0.25


def test_a_take_of_another_graph_is_refused_before_it_plays(traces):
    take = kw.Take()
    take.append()
    take.append(params={"speed.default": 2})
    with pytest.raises(kw.GraphError, match=r"take.*no node 'speed'"):
        bare().run(take=take)
    assert not traces


def playing(**params):
    ends = {name: output(f"clip.{name}") for name in ("out", "rate", "frames")}
    return graph(clip=node("video", **params), **ends)


@pytest.mark.parametrize("cache", [False, True])
def test_pass_n_gives_frame_n_as_image_would_with_no_trace(clip, cache, traces):
    image = kw.Session(graph(photo=node("image"), out=output("photo")))
    expected = [image.run({"photo": frame})["out"] for frame in FRAMES]
    session = kw.Session(playing(path=str(clip), loop=True), cache)
    for step in range(15):
        if step == 3:
            traces.clear()
        result = session.step()
        np.testing.assert_array_equal(result["out"], expected[step % 6], strict=True)
    assert not traces
    assert (result["rate"], result["frames"], result.forms["out"].channels) == (12, 6, True)
    assert (result.warnings, result.files) == ([], [clip])
    np.testing.assert_array_equal(session.run()["out"], expected[0])


def test_the_last_frame_stays_with_a_warning(clip):
    result = playing().run({"clip": clip}, steps=9)
    np.testing.assert_allclose(result["out"], FRAMES[-1] / 255, atol=1e-7)
    assert result.warnings == ["clip: clip.mkv ends after 6 frames, so its last one stays."]


def test_frames_are_uploaded_as_bytes(clip):
    with always_packed():
        result = playing(path=str(clip)).run(steps=4)
    np.testing.assert_allclose(result["out"], FRAMES[3] / 255, atol=1e-7)
    assert [launch.nbytes for launch in result.launches] == [5 * FRAMES[3].size]


def test_all_of_a_video_in_a_subgraph_is_written_at_its_rate(clip, tmp_path):
    inner = data(clip=node("video", path=str(clip)), out=output("clip"))
    nodes = graph(
        part=node("subgraph", graph=inner),
        negative=formula("1 - x", x="part"),
        a=output("negative", path="a.mkv"),
        b=output("negative", path="b.webm", rate=50),
    )
    result = nodes.run(steps="all", output_dir=tmp_path)
    a, b = map(Video, result.written)
    assert (result.warnings, a.frames, a.rate, b.frames, b.rate) == ([], 6, 12, 6, 50)
    np.testing.assert_array_equal([a.frame(n).array for n in range(6)], 255 - FRAMES)


def test_a_failed_run_leaves_the_old_video(clip, tmp_path):
    nodes = graph(
        clip=node("video", path=str(clip)),
        step=node("step"),
        early=formula("n < 4", n="step"),
        check=node("expect", {"x": "early", "expected": True}),
        out=output("clip", path="old.mp4"),
    )
    (tmp_path / "old.mp4").write_text("old")
    with pytest.raises(kw.ExpectationError):
        nodes.run(steps="all", output_dir=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["clip.mkv", "old.mp4"]
    assert (tmp_path / "old.mp4").read_text() == "old"


def test_all_needs_something_that_ends():
    with pytest.raises(kw.GraphError, match="needs a video or a take"):
        bare().run(steps="all")


def test_a_path_is_only_ever_a_local_file(clip):
    with pytest.raises(kw.FileError, match=r"clip: cannot read"):
        playing(path=f"concat:{clip}|{clip}").run()


def test_an_array_is_taken_as_the_frame():
    result = graph(clip=node("video"), out=output("clip")).run({"clip": FRAMES[2]})
    np.testing.assert_allclose(result["out"], FRAMES[2] / 255, atol=1e-7)


def test_without_pyav_the_error_says_what_to_install(clip, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(kw.FileError, match=r"clip: .*kernelwire\[video\]"):
        playing(path=str(clip)).run()
    (problem,) = graph(flat=node("fill"), out=output("flat", path="a.mp4")).problems()
    assert "kernelwire[video]" in str(problem)


@pytest.mark.parametrize("options", [{"check": True}, {"fuse": False}, {"profile": True}])
def test_every_mode_plays_the_same(clip, options):
    result = playing().run({"clip": clip}, steps=5, **options)
    np.testing.assert_allclose(result["out"], FRAMES[4] / 255, atol=1e-7)
    assert adding("repeat").run(steps=5, **options)["next"][0] == pytest.approx(8)


def test_damage_that_a_replay_meets_is_told(clip):
    content = bytearray(clip.read_bytes())
    content[len(content) * 9 // 10] ^= 1
    clip.write_bytes(content)
    (warning,) = playing().run({"clip": clip}, steps="all").warnings
    assert warning.startswith("clip: clip.mkv: it is damaged")
