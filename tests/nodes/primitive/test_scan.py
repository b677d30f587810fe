import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelwire as kw
from tests.nodes.primitive.twins import HUGE, SETTINGS, arrays, both, exact, settings, values


def agrees(x, params, dispatch=None):
    result, expected = both("scan", {"x": x}, params, dispatch)
    if x.dtype.kind in "fc":
        np.testing.assert_allclose(result["out"], expected["out"], 2e-7, 1e-8, strict=True)
    else:
        np.testing.assert_array_equal(result["out"], expected["out"], strict=True)
    assert not result.warnings
    return result


@given(arrays(), st.sampled_from(["sum", "min", "max"]), st.booleans(), settings)
def test_any_length(x, op, exclusive, dispatch):
    agrees(x, {"op": op, "exclusive": exclusive}, dispatch)


@pytest.mark.parametrize("dtype", ["float32", "int32", "uint64", "complex64"])
def test_products(dtype):
    x = values(3000 if dtype != "complex64" else 3, dtype)
    x = x | 1 if x.dtype.kind in "iu" else 1 + x / 1000
    agrees(x, {"op": "prod"})


def test_complex_sums():
    agrees(values(3000, "complex64"), {})


@pytest.mark.parametrize("shape", [(3, 20_001), (2, 40_000), (5001, 3), (7, 1, 70), (4, 0, 2)])
def test_every_axis(shape):
    for axis in [None, *range(len(shape))]:
        agrees(values(shape, "int32"), {"axis": axis, "exclusive": axis == 1})


def test_signs_of_zero():
    x = np.array([-0.0, -0.0], "f4")
    assert np.signbit(kw.run_node("scan", {"x": x})["out"]).all()
    assert not np.signbit(kw.run_node("scan", {"x": x}, {"exclusive": True})["out"][0])


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    for x, axis in [(values(5000, "int32"), None), (values((50, 20), "int32"), 0)]:
        main = agrees(x, {"axis": axis}, dispatch).nodes["subject"].launches[0]
        assert list(main.local[: len(dispatch["local"])]) == dispatch["local"]


def test_huge_integers():
    exact("scan", {"x": values(HUGE, "int32")})


def test_a_huge_float_scan_is_accurate_and_repeats():
    x = np.random.default_rng(0).standard_normal(HUGE, "f4") ** 3
    buffer = kw.upload(x)
    first, second = (kw.run_node("scan", {"x": buffer})["out"] for _ in range(2))
    assert np.array_equal(first, second)
    assert np.allclose(first[::97], np.cumsum(x, dtype="f8")[::97], 1e-7, 1e-6)


def test_a_zero_outlasts_a_partial_product_that_overflows():
    x = np.arange(9000, dtype=np.float32)
    assert not kw.run_node("scan", {"x": x}, {"op": "prod"})["out"].any()
    products = [kw.run_node("reduce", {"x": part}, {"op": "prod"})["out"] for part in (x, x[1:])]
    assert products == [0, np.inf]
