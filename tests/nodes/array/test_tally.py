"""Many values scattered to a few positions, as a card does it."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.nodes.analysis import measure
from tests.nodes.primitive.test_paths import kernels, pretend
from tests.nodes.primitive.twins import both, exact, values

COUNT = 70_001
INDICES = np.random.default_rng(1).integers(0, 9, COUNT, np.int32)


@pytest.fixture(autouse=True)
def _card(monkeypatch):
    pretend(monkeypatch, subgroups=False)


@pytest.mark.parametrize("op", ["add", "max", "set"])
@pytest.mark.parametrize("dtype", ["int32", "uint32", "int64"])
def test_integers(op, dtype):
    inputs = {"x": values(10, dtype), "indices": INDICES, "values": values(COUNT, dtype, 2)}
    assert "tally" in kernels(exact("scatter", inputs, {"op": op}))


@pytest.mark.parametrize("dispatch", [None, {"local": [96], "per_thread": 7}])
def test_floats_are_summed_at_the_scale_of_each_position(dispatch):
    weights = values(COUNT) * np.float32([1, 1e-30, 1e30, 0, 1, 1, 1, 1, 1])[INDICES]
    weights[INDICES == 4] = 0.1
    for at, special in enumerate([[np.inf], [-np.inf], [np.inf, -np.inf], [np.nan]], 5):
        weights[np.flatnonzero(at == INDICES)[: len(special)]] = special
    x = np.float32([3, 0, 0, 2, 0, 1, 1, 1, 1, -0.0])
    inputs = {"x": x, "indices": INDICES, "values": weights}
    result, _ = both("scatter", inputs, {"op": "add"}, dispatch)
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(result["out"], x + np.bincount(INDICES, weights, 10), 1e-7)
    assert np.signbit(result["out"][-1])
    assert "tally" in kernels(result)


def test_bincount():
    np.testing.assert_array_equal(kw.jit(lambda x: np.bincount(x))(INDICES), np.bincount(INDICES))


def test_a_histogram_whose_bins_do_not_fit_in_shared_memory():
    x = np.where(INDICES < 5, INDICES * 4096, values(COUNT, "uint32") % 65536).astype("i4")
    exact("histogram", {"x": x}, {"bins": 65536, "range": [0, 65536]})


@pytest.mark.parametrize("ports", [["sum"], ["area", "centroid", "bbox", "mean", "std"]])
def test_a_few_scattered_regions(ports):
    labels, x = INDICES[:9000].reshape(90, 100), values((90, 100, 2))
    x[labels == 2, 0], x[labels == 3, 1] = np.inf, np.nan
    result = kw.run_node("measure", {"labels": labels, "x": x}, ports=ports)
    with np.errstate(invalid="ignore"):
        expected = measure.reference(labels, x)
    for port in ports:
        np.testing.assert_allclose(result[port], expected[port], 1e-6)
