import numpy as np
import pytest

import kernelwire as kw
from tests.nodes.agreement import run, twin
from tests.nodes.primitive.twins import values


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "uint32", "bool", "complex64"])
@pytest.mark.parametrize("params", [{"bins": 7}, {"bins": [-9, 0, 0, 1, 5]}])
def test_weights_of_every_type(dtype, params):
    inputs = {"x": np.round(values((30, 41))), "weights": values((30, 41), dtype, 1)}
    out = run("histogram", inputs, params)["out"]
    np.testing.assert_allclose(out, twin("histogram", inputs, params)[0], 1e-5, 1e-3, strict=True)
    wide = inputs["weights"] + np.float64(0)
    np.testing.assert_allclose(
        out, np.histogram(inputs["x"], **params, weights=wide)[0], 1e-5, 1e-3
    )


def test_millions_of_equal_weights_do_not_drift():
    x = values(4_000_000)
    out = run("histogram", {"x": x, "weights": np.full(x.size, 0.1, "f4")}, {"bins": 5})["out"]
    np.testing.assert_allclose(out, np.histogram(x, 5)[0] * 0.1, 1e-5)


def test_a_weight_reaches_only_its_own_bin():
    x, weights = np.float32([0, 1, 2, 3, 9, np.nan]), np.float32([np.nan, 1e-9, 2, 3, np.inf, 1])
    out = run("histogram", {"x": x, "weights": weights}, {"bins": 3, "range": [0, 3]})["out"]
    np.testing.assert_array_equal(out, np.float32([np.nan, 1e-9, 5]))


def test_weights_broadcast_to_the_values():
    x = np.int32([[0, 1, 1], [1, 1, 0]])
    assert run("histogram", {"x": x, "weights": 0.5}, {"bins": 2})["out"].tolist() == [1, 2]
    assert run("histogram", {"x": x[:0], "weights": 2}, {"bins": 2})["out"].tolist() == [0, 0]
    with pytest.raises(kw.KernelwireError, match="x is only 3 int32"):
        run("histogram", {"x": x[0], "weights": x})
