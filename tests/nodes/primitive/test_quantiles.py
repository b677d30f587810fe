"""`reduce`'s var, median and percentile, against NumPy."""

import warnings

import numpy as np
import pytest

import kernelwire as kw
from tests.nodes.agreement import Picture, run
from tests.nodes.primitive.twins import REAL, both, values

OPS = [{"op": "var"}, {"op": "median"}, {"op": "percentile", "q": [0, 12.5, 99, 100]}]


def agrees(x, params, dispatch=None):
    with warnings.catch_warnings(action="ignore"):
        result, expected = both("reduce", {"x": x}, params, dispatch, ["out"])
    dtype = np.float64 if x.dtype == np.float64 else np.float32
    tolerance = 1e-13 if dtype == np.float64 else 2e-7
    np.testing.assert_allclose(result["out"], expected["out"].astype(dtype), tolerance, strict=True)


@pytest.mark.parametrize("params", OPS)
@pytest.mark.parametrize("dtype", REAL)
def test_types(dtype, params):
    agrees(values((5, 40), dtype), params)


@pytest.mark.parametrize("params", OPS)
@pytest.mark.parametrize("axis", [0, -1, [2, 0], []])
def test_axes(axis, params):
    agrees(values((4, 5, 7)), {"axis": axis, "keepdims": axis != 0, **params})


@pytest.mark.parametrize("params", OPS)
@pytest.mark.parametrize("skip_nan", [False, True])
def test_nan(skip_nan, params):
    x = values((6, 9))
    x[1, 2], x[2, ::2], x[3] = -np.nan, np.nan, np.nan
    agrees(x, {"axis": 1, "skip_nan": skip_nan, **params})


@pytest.mark.parametrize("shape", [(), (1,), (100_001,)])
def test_sizes(shape):
    agrees(values(shape), {"op": "median"})
    agrees(values(shape), {"op": "percentile", "q": 99.9}, {"local": [32]})


@pytest.mark.parametrize("dtype", ["float32", "int32", "uint32", "bool"])
@pytest.mark.parametrize("ties", [False, True])
def test_a_few_ranks_of_long_lines_are_selected_without_a_sort(dtype, ties):
    x = values((1100, 3), dtype, ties=ties)
    agrees(x, {"op": "percentile", "q": [0, 37.3, 100], "axis": 0})
    result = run("reduce", {"x": x}, {"op": "median"})
    assert result["out"] == np.float32(np.median(x.astype("f8")))
    assert result.nodes["subject"].launches[0].kernel == "select_count"


@pytest.mark.parametrize("skip_nan", [False, True])
def test_selection_among_nan_and_infinities(skip_nan):
    x = values((5, 1026))
    x[1, 2], x[2, ::2], x[3], x[4, :900] = -np.nan, np.nan, np.nan, -np.inf
    agrees(x, {"op": "median", "axis": 1, "skip_nan": skip_nan})
    agrees(x[:4], {"op": "percentile", "q": 100, "axis": 1, "skip_nan": skip_nan})


def test_medians_of_extreme_values():
    x = np.float32([[1, np.inf, np.inf, np.inf], [3e38, 3e38, 3e38, 0], [-np.inf, 1, 2, np.inf]])
    agrees(x, {"op": "median", "axis": 1})
    agrees(x[:, :3], {"op": "median", "axis": 1})


def test_a_median_over_frames_is_a_picture():
    result = run("reduce", {"x": Picture(values((5, 4, 6, 3)))}, {"op": "median", "axis": 0})
    assert result.forms["out"].channels


def test_the_median_of_what_a_mask_keeps():
    graph = kw.Graph()
    x = graph.add("input", id="x")
    kept = graph.add(
        "compact", {"x": x, "mask": graph.add("expression", {"x": x}, {"expression": "x > 0"})}
    )
    for op in ("median", "var"):
        graph.add("output", {"x": graph.add("reduce", {"x": kept}, {"op": op})}, id=op)
    session = kw.Session(graph)
    for seed in range(3):
        x = values(500, seed=seed)
        result = session.run({"x": x})
        assert result["median"] == pytest.approx(np.median(x[x > 0]))
        assert result["var"] == pytest.approx(np.var(x[x > 0]))


@pytest.mark.parametrize(
    ("dtype", "params", "message"),
    [
        ("float32", {"op": "percentile", "q": 101}, "q cannot be 101"),
        ("float32", {"op": "median", "axis": [0, -1]}, "twice"),
        ("complex64", {"op": "median"}, "no order"),
    ],
)
def test_refusals(dtype, params, message):
    with pytest.raises(kw.KernelwireError, match=message):
        run("reduce", {"x": values(4, dtype)}, params)


@pytest.mark.parametrize("params", OPS)
def test_no_values_give_nan(params):
    out = run("reduce", {"x": values((0, 3))}, {"axis": 0, **params})["out"]
    assert out.shape[-1] == 3 and np.isnan(out).all()
