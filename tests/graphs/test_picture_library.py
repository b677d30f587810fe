"""Bloom, vignette and sharpen."""

import numpy as np
import pytest
from scipy import ndimage

import kernelwire as kw

RGBA = np.random.default_rng(0).random((21, 34, 4), "float32")


def run(name, x, **inputs):
    graph = kw.Graph()
    picture = graph.add("image", id="picture")
    user = graph.add("subgraph", {"x": picture, **inputs}, {"graph": f"library:{name}"})
    graph.add("output", {"x": user}, id="out")
    result = graph.run({"picture": x})
    assert not result.warnings
    return result["out"]


def test_sharpen_is_an_unsharp_mask():
    for x in (RGBA[..., 0], RGBA[..., :3]):
        soft = ndimage.gaussian_filter(x, 2, axes=(0, 1))
        out = run("sharpen", x, radius=2, amount=0.5)
        np.testing.assert_allclose(out, x + 0.5 * (x - soft), atol=1e-5)


def test_a_vignette_leaves_the_middle_and_colours_the_corners():
    out = run("vignette", RGBA, amount=1, softness=0.3, color=[1, 0, 0])
    np.testing.assert_array_equal(out[8:13, 14:20], RGBA[8:13, 14:20])
    np.testing.assert_array_equal(out[::20, ::33, :3], np.broadcast_to([1, 0, 0], (2, 2, 3)))


def test_bloom_spreads_the_light_above_its_threshold_and_adds_no_more():
    x = np.full((256, 256, 3), 0.5, "f4")
    x[124:132, 124:132] = 11
    glow = run("bloom", x, threshold=1, spread=0.3, tint=[1, 0.5, 0]) - x
    np.testing.assert_allclose(glow.sum((0, 1)), [640, 320, 0], rtol=0.02)
    assert (np.diff(glow[128, 128:200, 0]) <= 0).all() and glow[128, 170, 0] > 0
    np.testing.assert_allclose(glow, glow[::-1, ::-1], atol=1e-4)


def test_one_bad_pixel_does_not_bloom_over_the_picture():
    x = np.zeros((21, 34, 3), "f4")
    x[3, 3], x[9, 9] = np.nan, np.inf
    assert np.isfinite(run("bloom", x)).sum() == x.size - 6


@pytest.mark.parametrize("name", ["bloom", "vignette", "sharpen"])
def test_alpha_is_kept(name):
    np.testing.assert_array_equal(run(name, RGBA)[..., 3], RGBA[..., 3])
