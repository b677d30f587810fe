"""The examples that follow the mouse or a video, against what their physics demands."""

import numpy as np
import pytest
from scipy import ndimage

import kernelwire as kw
from kernelwire.files.video.reader import Video
from kernelwire.runtime import runner

ONE_STEP = {"count.expression": "0 * pass_number + 1"}
BRUSH = {"pointer": {"x": 0.25, "y": 0.1, "down": True}}


def playing(name, params=ONE_STEP):
    example = kw.load(name)
    example.set(params)
    return kw.Session(example)


def divergence(flow):
    return np.gradient(flow[..., 0], axis=1) + np.gradient(flow[..., 1], axis=0)


@pytest.mark.parametrize("shape", [[120, 160, 4], [240, 320, 4]])
def test_the_fluid_is_still_until_stirred_and_then_follows_the_mouse(shape):
    session = playing("fluid", ONE_STEP | {"blank.shape": shape, "jets.default": 0.0})
    assert not session.run(write=False)["next_flow"].any()
    for step in range(20):
        result = session.step(
            live=kw.Live(x=0.2 + step / 100, y=0.3, dx=0.01, down=True), write=False
        )
    flow, ink = result["next_flow"], result["next_ink"][..., :3].sum(axis=-1)
    row, column = np.divide(ndimage.center_of_mass(ink), ink.shape)
    assert row == pytest.approx(0.3, abs=0.02) and 0.28 < column < 0.42
    assert flow[int(0.3 * len(flow)), :, 0].max() > 0.005
    # Nothing piles up: what goes to the right comes back around.
    assert abs(flow[..., 0].sum()) < 0.6 * abs(flow[..., 0]).sum()
    curl = np.gradient(flow[..., 1], axis=1) - np.gradient(flow[..., 0], axis=0)
    assert divergence(flow).std() < 0.35 * curl.std()


def test_the_mould_forms_veins_and_crawls_to_the_mouse():
    session = playing("slime", ONE_STEP | {"scattered.shape": [5000, 4], "blank.shape": [100, 140]})

    def crowding(cells):
        return np.histogram2d(*cells[:, :2].T, bins=30, range=[[0, 1]] * 2)[0].std()

    first = session.run(write=False)["next_cells"]
    assert crowding(session.step(steps=60, write=False)["next_cells"]) > 3 * crowding(first)
    fed = session.step({"pointer": {"x": 0.3, "y": 0.6, "down": True}}, steps=150, write=False)
    assert np.median(np.hypot(*(fed["next_cells"][:, :2] - [0.3, 0.6]).T)) < 0.15


def test_trails_with_no_wind_are_a_long_exposure(tmp_path):
    session = playing("trails", ONE_STEP | {"wind.default": 0.0, "linger.default": 0.9})
    result = session.run(steps=8, output_dir=tmp_path)
    clip, trail = Video(session.graph.document.folder / "data/juggling.mp4"), np.zeros(3)
    for number in range(8):
        trail = trail if number else clip.frame(0).array / 255
        faded = 0.9 * (0.975 * trail + 0.025 * np.roll(trail, -1, axis=-1))
        trail = np.maximum(faded, clip.frame(number).array / 255)
    np.testing.assert_allclose(result["picture"][..., :3], trail, atol=5e-3)
    written = Video(tmp_path / "trails.mp4")
    assert (written.frames, written.rate, clip.frames) == (8, 30, 120)


def test_painted_gray_scott_reacts_as_numpy_says():
    session = playing("paint_gray_scott")
    before = session.run(write=False)
    u, v = before["next_u"], before["next_v"]
    y, x = np.indices(v.shape)
    v = np.where(np.hypot(x - 80, y - 24) < 5, 0.3, v)
    expected = v + 0.08 * ndimage.laplace(v, mode="wrap") + u * v * v - (0.05 + 0.0635) * v
    np.testing.assert_allclose(session.step(BRUSH, write=False)["next_v"], expected, atol=1e-6)


def test_painted_life_follows_conways_rule_and_grows_under_the_brush():
    session = playing("paint_life")
    cells = session.run(write=False)["next_cells"]
    around = ndimage.convolve(cells, np.ones((3, 3), int), mode="wrap") - cells
    expected = (around == 3) | (around == 2) & (cells == 1)
    rows, columns = np.nonzero(session.step(BRUSH, write=False)["next_cells"] != expected)
    assert len(rows) > 10 and np.hypot(columns - 50, rows - 15).max() < 8


@pytest.mark.parametrize("name", ["paint_gray_scott", "paint_life"])
def test_the_painting_examples_stay_small(name):
    assert len(kw.load(name)) <= 14


@pytest.mark.parametrize("name", ["fluid", "slime", "trails", "paint_gray_scott", "paint_life"])
def test_playing_under_the_mouse_traces_nothing(name, monkeypatch):
    session = playing(name, {"count.expression": "where(pass_number == 0, 6, 2)"})
    for step in range(7):
        if step == 3:
            monkeypatch.setattr(runner, "record", lambda *_, **__: pytest.fail("traced"))
        live = kw.Live(time=step / 50, x=step / 9, dx=step / 99, down=step > 4)
        assert session.step(live=live, write=False)["picture"].std() > 0
