import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import kernelwire as kw
from tests.nodes.primitive.twins import HUGE, SETTINGS, arrays, both, settings, values


def agrees(x, params, dispatch=None):
    result, expected = both("histogram", {"x": x}, params, dispatch)
    np.testing.assert_array_equal(result["out"], expected["out"], strict=True)
    np.testing.assert_array_equal(result["edges"], expected["edges"].astype(result["edges"].dtype))
    assert not result.warnings
    return result


@given(arrays(), st.sampled_from([1, 7, 256, 1000, 20_000]), st.floats(-9, 0), settings)
def test_a_given_range_leaves_out_the_rest(x, bins, low, dispatch):
    agrees(x, {"bins": bins, "range": [low, 11.3]}, dispatch)


@given(arrays(), st.integers(1, 256))
def test_the_range_of_the_values(x, bins):
    try:
        agrees(np.nan_to_num(x, posinf=1, neginf=-1) if x.dtype.kind == "f" else x, {"bins": bins})
    except ValueError as error:
        assume("Too many bins" not in str(error))
        raise


@pytest.mark.parametrize(
    "x",
    [
        np.array([2**61]),
        np.array([2**61, 2**61 + 1024, 2**61 + 512]),
        np.full(3, 1e9, "f4"),
        np.array([1, 1 + 2**-23, 1 + 2**-22, 1], "f4"),
        np.array([1, 1 + 2**-52]),
    ],
)
def test_bins_too_narrow_for_numpy_still_count_every_value(x):
    edges = np.linspace(x.min(), x.max(), 8)
    result = kw.run_node("histogram", {"x": kw.upload(x, x.dtype.name)}, {"bins": 7})
    np.testing.assert_array_equal(result["out"], np.histogram(x, edges)[0])
    np.testing.assert_array_equal(result["edges"], edges.astype(result["edges"].dtype))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("ends", [(0, 1), (-0.7, 0.3), (1e4, 1e4 + 1), (-1e30, 1e30), (0, 1e-30)])
def test_values_on_and_beside_the_edges(dtype, ends):
    edges = np.linspace(*ends, 101).astype(dtype)
    beside = np.concatenate([np.nextafter(edges, -np.inf), np.nextafter(edges, np.inf)])
    # Cards take denormal numbers as zero.
    x = np.concatenate([edges, beside[np.abs(beside) > 1e-37]])
    agrees(x, {"bins": 100, "range": list(ends)})
    agrees(x, {"bins": 100})


def test_a_list_of_edges():
    agrees(values(3000, special=[np.nan, 0, 30]), {"bins": [-20, -1, 0, 0, 0.5, 30]})


def test_a_wired_range():
    graph = kw.Graph()
    ends = graph.add("input", id="ends")
    node = graph.add("histogram", {"x": [1, 2, 2, 9]}, {"bins": 2, "range": {"from": ends}})
    graph.add("output", {"x": node}, id="out")
    session = kw.Session(graph)
    assert session.run({"ends": np.array([0, 4], "f4")})["out"].tolist() == [1, 2]
    assert session.run({"ends": np.array([0, 10], "f4")})["out"].tolist() == [3, 1]


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    result = agrees(values(5000), {"bins": 30}, dispatch)
    assert result.nodes["subject"].launches[0].local[0] == dispatch["local"][0]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, "Give a `range`"),
        ({"range": [2, 1]}, "runs backwards"),
        ({"range": [0, "inf"]}, "not finite"),
        ({"bins": 0}, "must be from 1"),
        ({"bins": [3, 1]}, "never fall"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(kw.NodeError, match=message):
        kw.run_node("histogram", {"x": np.array([1, np.nan], "f4")}, params)


def test_huge():
    agrees(np.random.default_rng(0).random(HUGE, "f4") ** 4, {"bins": 256, "range": [0, 1]})
