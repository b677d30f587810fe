"""The Canny and Harris subgraphs and the picture examples, against SciPy and scikit-image."""

from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage
from skimage import data, feature, filters, measure

import kernelwire as kw

GRAPHS = files("kernelwire.graphs")
COINS = (data.coins() / 255).astype(np.float32)


@pytest.mark.parametrize(("sigma", "low", "high"), [(1, 0.1, 0.2), (2.5, 0.05, 0.3)])
def test_canny(sigma, low, high):
    inputs = {"x": COINS, "sigma": sigma, "low": low, "high": high}
    edges = kw.load(GRAPHS / "parts/canny.json").run(inputs)["edges"]
    expected = feature.canny(COINS, sigma, low, high)
    assert edges.dtype == bool
    # Rounding decides where a pixel ties with its neighbour.
    assert np.count_nonzero(edges != expected) <= expected.sum() / 1000


def test_canny_finds_nothing_in_a_flat_picture():
    assert not kw.load(GRAPHS / "parts/canny.json").run({"x": COINS * 0 + 1})["edges"].any()


def test_harris():
    result = kw.load(GRAPHS / "parts/harris.json").run({"x": COINS, "sigma": 1.5, "k": 0.04})
    response = feature.corner_harris(COINS, k=0.04, sigma=1.5)
    np.testing.assert_allclose(result["response"], response, 1e-4, 1e-5)
    peaks = feature.peak_local_max(response, 5, threshold_rel=0.02, exclude_border=False)
    assert np.argwhere(result["corners"]).tolist() == sorted(peaks.tolist())


def test_the_first_example():
    graph = kw.load(GRAPHS / "edges.json")
    graph.add("output", {"x": "strength"}, id="seen")
    soft = ndimage.gaussian_filter(data.camera() / 255, 1.5)
    expected = np.hypot(ndimage.sobel(soft, 0), ndimage.sobel(soft, 1))
    np.testing.assert_allclose(graph.run(write=False)["seen"], expected, atol=1e-5)


@pytest.mark.parametrize("name", ["edges", "canny", "corners", "coins"])
def test_examples_take_any_photograph(name):
    params = {"soft.sigma": 7.3} if name in ("edges", "coins") else {}
    for photo in (data.chelsea(), np.zeros((300, 451), np.uint8)):
        result = kw.load(GRAPHS / f"{name}.json").run({"photo": photo}, params, write=False)
        assert result[{"canny": "edges", "coins": "picture"}.get(name, name)].shape[:2] == (
            300,
            451,
        )


def test_the_coins_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kw.load(GRAPHS / "coins.json").run()
    flat = ndimage.white_tophat(ndimage.gaussian_filter(COINS, 2), 71)
    labels = measure.label(flat > filters.threshold_otsu(flat))
    expected = [(r.area, *r.centroid, r.intensity_mean) for r in measure.regionprops(labels, COINS)]
    table = pd.read_csv("coins.csv")
    assert list(table) == ["area", "row", "column", "brightness"]
    assert len(table) == 24
    np.testing.assert_allclose(table, expected, 1e-6)
