"""The Canny and Harris subgraphs and the coins example, against scikit-image."""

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
