"""Many values scattered to a few positions, as a card does it."""

import numpy as np
import pytest

import kernelwire as kw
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
