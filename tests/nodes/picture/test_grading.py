"""`noise`, `blend`, `curve`, `ramp` and `tonemap`, and resizing by a scale or with alpha."""

from typing import get_args

import numpy as np
import pytest
from PIL import Image, ImageChops
from scipy.interpolate import PchipInterpolator
from skimage import transform

import kernelwire as kw
from kernelwire.errors import KernelwireError
from kernelwire.nodes.picture.blend import Mode
from tests.nodes.agreement import Picture, agrees, assert_same, run

RGBA = np.random.default_rng(0).random((9, 14, 4), "float32")
OTHER = np.random.default_rng(1).random((9, 14, 4), "float32")
RGB, GRAY = RGBA[..., :3].copy(), RGBA[..., 0].copy()


def close(got, expected, tolerance=1e-5):
    np.testing.assert_allclose(got, expected, tolerance, tolerance)


def pil(x):
    return Image.fromarray(np.round(x * 255).astype(np.uint8))


@pytest.mark.parametrize("kind", ["gradient", "cells"])
def test_noise(kind):
    moved = {"offset": [-3.5, 2], "time": 0.7, "seed": 2**32 - 1, "roughness": 0.8}
    for shape in ([33], [17, 40], [3, 5, 7], [0, 4]):
        agrees("noise", {}, {"shape": shape, "kind": kind, **moved}, tolerance=1e-5)
    fine, coarse = (run("noise", {}, {"shape": [n, n], "kind": kind})["out"] for n in (192, 64))
    close(fine[1::3, 1::3], coarse, 1e-4)
    assert 0.4 < fine.mean() < 0.6 and fine.std() > 0.05
    assert abs(np.diff(fine)).max() < 0.1


@pytest.mark.parametrize("mode", get_args(Mode))
def test_blend_modes(mode):
    agrees("blend", {"base": RGBA, "layer": OTHER, "mask": GRAY}, {"mode": mode}, tolerance=1e-5)
    peer = {"darken": "darker", "lighten": "lighter"}.get(mode, mode)
    if mode != "normal":
        out = run("blend", {"base": RGB, "layer": OTHER[..., :3].copy()}, {"mode": mode})["out"]
        expected = getattr(ImageChops, peer)(pil(RGB), pil(OTHER[..., :3]))
        close(out.clip(0, 1), np.asarray(expected) / 255, 0.015)


def test_blend_composites_as_pillow_does():
    base, layer = (np.asarray(pil(x), np.float32) / 255 for x in (RGBA, OTHER))
    expected = np.asarray(Image.alpha_composite(pil(base), pil(layer))) / 255
    close(run("blend", {"base": base, "layer": layer})["out"], expected, 0.005)


def test_blend_takes_grays_and_colours():
    red = np.array([1, 0, 0], "f4")
    for base, layer in [(GRAY, RGBA), (RGBA, GRAY), (red, RGBA), (RGBA, red), (GRAY, 0.5)]:
        inputs = {"base": base, "layer": layer}
        result = agrees("blend", inputs, {"opacity": 0.3, "keep_alpha": True}, tolerance=1e-5)
        assert result.forms["out"].channels == (result["out"].ndim == 3)
    hidden = run("blend", {"base": GRAY, "layer": GRAY * np.nan}, {"opacity": 0})["out"]
    assert_same(hidden, GRAY)


def test_a_curve_is_scipys_between_its_inner_points():
    points = np.array([[0, 0], [0.1, 0.3], [0.4, 0.35], [0.6, 0.9], [0.9, 0.2], [1, 1]])
    x = np.linspace(0.1, 0.9, 200, dtype="f4")
    out = agrees("curve", {"x": x}, {"points": points[::-1].tolist()}, tolerance=1e-5)["out"]
    close(out, PchipInterpolator(*points.T)(x))


def test_a_curves_ends_steps_and_channels():
    x = np.array([-1, 0.25, 0.5, 8, np.nan, np.inf], "f4")
    close(run("curve", {"x": x})["out"], x)
    close(run("curve", {"x": x}, {"extend": False})["out"], x.clip(0, 1))
    step = {"points": [[0.5, 0], [0.5, 1]]}
    close(run("curve", {"x": x}, step)["out"], [0, 0, 1, 1, np.nan, 1])
    for channel, changed in {"color": [0, 1, 2], "green": [1], "alpha": [3]}.items():
        expected = RGBA.copy()
        expected[..., changed] = 2
        close(run("curve", {"x": RGBA}, {"points": [[0, 2]], "channel": channel})["out"], expected)


@pytest.mark.parametrize("interpolation", ["linear", "smooth", "constant"])
def test_ramp(interpolation):
    stops = [[0.8, 1, 1, 0], [0.2, 0, 0, 4, 0], [0.5, 1, 0, 0]]
    for x in (RGB, np.array([np.nan, -np.inf, 0.3, np.inf], "f4"), GRAY):
        params = {"stops": stops, "interpolation": interpolation}
        out = agrees("ramp", {"x": x}, params, tolerance=1e-5)["out"]
    if interpolation == "linear":
        close(out[..., 2], np.interp(GRAY, [0.2, 0.5, 0.8], [4, 0, 0]))


def test_tonemap():
    for method in ("aces", "reinhard", "clip"):
        params = {"method": method, "exposure": 1.5}
        out = agrees("tonemap", {"x": RGBA * 8 - 1}, params, tolerance=1e-5)["out"]
        assert_same(out[..., 3], RGBA[..., 3] * 8 - 1)
    x = np.array([-1, 0.5, np.inf, np.nan], "f4")
    params = {"method": "reinhard", "exposure": 1, "srgb": False}
    close(run("tonemap", {"x": x}, params)["out"], [0, 0.5, 1, np.nan])


@pytest.mark.parametrize("scale", [0.5, 1.7, 0.01, [2, 0.25]])
def test_a_scale_is_scikit_images(scale):
    out = run("resize", {"x": Picture(RGB)}, {"scale": scale, "shape": [3, 3]})["out"]
    close(out, transform.rescale(RGB, scale, channel_axis=-1, anti_aliasing=True))


@pytest.mark.parametrize(("filter", "scale"), [("linear", 2.5), ("area", 0.4), ("cubic", 0.5)])
def test_a_cut_out_keeps_its_colour_to_its_edge(filter, scale):
    cut_out = np.zeros((20, 20, 4), "f4")
    cut_out[5:14, 7:12] = [1, 0.5, 0.25, 1]
    params = {"scale": scale, "filter": filter, "premultiply": True}
    out = run("resize", {"x": cut_out}, params)["out"]
    seen = out[out[..., 3] > 0.01]
    assert seen[:, 3].min() < 0.5
    close(seen[:, :3], np.broadcast_to([1, 0.5, 0.25], seen[:, :3].shape), 1e-4)
    agrees("resize", {"x": RGBA}, params, tolerance=1e-4)


@pytest.mark.parametrize(
    ("kind", "inputs", "params", "words"),
    [
        ("blend", {"base": RGB, "layer": RGB[:4].copy()}, {}, "same size"),
        ("curve", {"x": GRAY}, {"channel": "alpha"}, "no alpha channel"),
        ("curve", {"x": GRAY}, {"points": []}, "points cannot be"),
        ("ramp", {"x": GRAY}, {"stops": [[0, 1]]}, "stops cannot be"),
        ("noise", {}, {"shape": [2, 2, 2, 2]}, "1 to 3 axes"),
        ("resize", {"x": GRAY}, {"scale": [1, 1, 1]}, "scale has 3 axes"),
        ("resize", {"x": GRAY}, {"scale": 0}, "scale cannot be"),
    ],
)
def test_refusals(kind, inputs, params, words):
    with pytest.raises(KernelwireError, match=words):
        run(kind, inputs, params)


def test_wired_knots_are_as_good_as_written_ones():
    points = [[1, 0], [0, 1], [0.5, 0.25]]
    graph = kw.Graph()
    wire = graph.add("math", {"a": points, "b": 0.0})
    curved = graph.add("curve", {"x": GRAY}, {"points": {"from": wire}})
    graph.add("output", {"x": curved}, id="out")
    assert_same(graph.run()["out"], run("curve", {"x": GRAY}, {"points": points})["out"])
