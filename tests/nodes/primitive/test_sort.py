import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelwire as kw
from tests.nodes.agreement import ROW, sample
from tests.nodes.primitive.twins import HUGE, REAL, SETTINGS, arrays, both, exact, settings, values

SPECIAL = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0]
algorithms = pytest.mark.parametrize("algorithm", ["bitonic", "radix"])


@algorithms
@given(arrays(), st.booleans(), settings)
def test_any_length(algorithm, x, descending, dispatch):
    exact("sort", {"x": x}, {"descending": descending, "algorithm": algorithm}, dispatch)


@algorithms
@pytest.mark.parametrize("dtype", REAL)
def test_equal_keys_keep_their_order_and_their_bits(algorithm, dtype):
    x = np.concatenate([values(5001, dtype, 0, SPECIAL, ties) for ties in (False, True)])
    for descending, ports in [(False, None), (True, None), (True, ["out"])]:
        params = {"descending": descending, "algorithm": algorithm}
        result, expected = both("sort", {"x": x}, params, ports=ports)
        assert result["out"].tobytes() == expected["out"].tobytes()
        assert ports or np.array_equal(result["indices"], expected["indices"])


@algorithms
@pytest.mark.parametrize("shape", [(), (300, 5), (3, 2, 2500), (2, 9001), (7, 1), (0, 4), (4, 0)])
def test_each_line_is_sorted(algorithm, shape):
    exact("sort", {"x": values(shape, special=SPECIAL)}, {"algorithm": algorithm})


@algorithms
@pytest.mark.parametrize("dtype", REAL)
def test_equal_keys_keep_their_order_and_their_bits_in_short_lines(algorithm, dtype):
    for length, descending, ports in [(3, False, None), (37, True, None), (300, False, ["out"])]:
        x = np.stack([values((9, length), dtype, 0, SPECIAL, ties) for ties in (False, True)])
        params = {"descending": descending, "algorithm": algorithm}
        result, expected = both("sort", {"x": x}, params, ports=ports)
        assert result["out"].tobytes() == expected["out"].tobytes()
        assert ports or np.array_equal(result["indices"], expected["indices"])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("descending", [False, True])
def test_the_least_and_greatest_floats_lie_between_the_zeros_and_nan(dtype, descending):
    limits = np.finfo(dtype)
    sizes = np.array([0, limits.smallest_subnormal, limits.tiny, limits.max, np.inf, np.nan], dtype)
    x = np.random.default_rng(0).choice(np.concatenate([sizes, -sizes]), (5, 64))
    result, expected = both("sort", {"x": x}, {"descending": descending}, ports=["out"])
    assert result["out"].tobytes() == expected["out"].tobytes()


@pytest.mark.parametrize("carried", [sample(999, ROW), sample((999, 3)), sample(999, "int64")])
def test_values_go_with_their_keys(carried):
    exact("sort", {"x": values(999, ties=True), "values": carried}, ports=["values"])


@algorithms
@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(algorithm, dispatch):
    result = exact("sort", {"x": values(3000)}, {"algorithm": algorithm}, dispatch)
    assert result.nodes["subject"].launches[0].local[0] == dispatch["local"][0]


@pytest.mark.parametrize("descending", [False, True])
def test_complex_keys(descending):
    parts = [values(99, "f4", seed, SPECIAL, ties=True) for seed in (1, 2)]
    exact("sort", {"x": np.stack(parts, 1).view("c8")[:, 0]}, {"descending": descending})


def test_values_of_another_length():
    with pytest.raises(kw.NodeError, match="each key needs one"):
        kw.run_node("sort", {"x": [2, 1], "values": [1, 2, 3]})


def test_huge():
    x = np.random.default_rng(0).standard_normal(HUGE, "f4")
    assert np.array_equal(kw.run_node("sort", {"x": x}, ports=["out"])["out"], np.sort(x))
