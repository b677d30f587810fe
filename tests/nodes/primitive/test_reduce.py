import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelwire as kw
from tests.nodes.agreement import Picture
from tests.nodes.primitive.twins import (
    HUGE,
    REAL,
    SETTINGS,
    arrays,
    both,
    exact,
    settings,
    values,
)

OPS = ["sum", "prod", "mean", "std", "min", "max", "any", "all", "argmin", "argmax"]


def agrees(x, params, dispatch=None):
    result, expected = both("reduce", {"x": x}, params, dispatch)
    for port, array in expected.items():
        got = result[port]
        assert got.shape == array.shape
        if params["op"] in OPS[:4] and array.dtype.kind in "fc":
            sizes = np.abs(np.nan_to_num(x, posinf=0, neginf=0).astype(np.complex128))
            scale = {"sum": sizes.sum(), "prod": 0}.get(params["op"], sizes.max(initial=0))
            with np.errstate(over="ignore"):
                np.testing.assert_allclose(got, array.astype(got.dtype), 1e-6, 1e-7 * scale + 1e-37)
        else:
            np.testing.assert_array_equal(got, array)
    assert not result.warnings
    return result


@given(arrays(), st.sampled_from(["sum", "mean", "std", "any", "all"]), st.booleans(), settings)
def test_sums_and_their_kin(x, op, skip_nan, dispatch):
    agrees(x, {"op": op, "skip_nan": skip_nan}, dispatch)


@given(arrays().filter(len), st.sampled_from(OPS[4:6] + OPS[8:]), settings)
def test_extremes_keep_nan_and_take_the_first_of_equals(x, op, dispatch):
    agrees(x, {"op": op}, dispatch)


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("skip_nan", [False, True])
def test_every_operation_along_an_axis(op, skip_nan):
    x = values((3, 70, 5), special=[np.nan]) / 10
    agrees(x, {"op": op, "axis": 1, "skip_nan": skip_nan})


@pytest.mark.parametrize("shape", [(3, 4100), (5001, 3), (70, 1, 257), (4, 0, 2), (2, 300, 64)])
def test_every_choice_of_axes(shape):
    x = values(shape, "int32")
    for axis in [0, -1, [0, -1], [1], []]:
        agrees(x, {"op": "sum", "axis": axis, "keepdims": axis == 0})
    if x.size:
        for axis in range(x.ndim):
            agrees(values(shape, ties=True), {"op": "argmax", "axis": axis})


@pytest.mark.parametrize(
    ("op", "dtypes"),
    [
        ("sum", "float32 int64 uint64 int64 float64 int64 uint64"),
        ("mean", "float32 float32 float32 float32 float64 float32 float32"),
        ("prod", "float32 int64 uint64 int64 float64 int64 uint64"),
        ("min", " ".join(REAL)),
    ],
)
def test_types(op, dtypes):
    results = [agrees(values(9, dtype), {"op": op})["out"] for dtype in REAL]
    assert [result.dtype.name for result in results] == dtypes.split()


@pytest.mark.parametrize("op", OPS)
def test_complex(op):
    x = values((9, 3), "complex64")
    x.real, x[4, 0] = x.real // 10, complex(99, np.nan)
    agrees(x, {"op": op, "axis": 0, "skip_nan": op in ("mean", "min")})


def test_a_single_value():
    assert kw.run_node("reduce", {"x": 3.5}, {"op": "argmax"})["value"] == 3.5


def test_values_that_equal_the_identity():
    assert exact("reduce", {"x": np.full(9000, -np.inf, "f4")}, {"op": "argmax"})["out"] == 0


def test_std_far_from_zero():
    x = (1e6 + values(5000) / 10).astype("f4")
    assert kw.run_node("reduce", {"x": x}, {"op": "std"})["out"] == pytest.approx(x.std(dtype="f8"))


@pytest.mark.parametrize("outliers", [[0], [0, -1]])
def test_variance_with_outliers_where_the_pivot_is_sought(outliers):
    x = 1e4 + values(2**20) / 100
    x[outliers] = -3e9
    assert kw.run_node("reduce", {"x": x}, {"op": "var"})["out"] == np.float32(x.var(dtype="f8"))


def test_equal_values_have_no_variance():
    assert kw.run_node("reduce", {"x": np.full(5000, 0.1, "f4")}, {"op": "var"})["out"] == 0


def test_a_million_short_lines():
    x = values((2**20 + 1, 2), "bool")
    np.testing.assert_array_equal(kw.run_node("reduce", {"x": x}, {"axis": 1})["out"], x.sum(1))


def test_a_picture_keeps_its_channels():
    result = exact("reduce", {"x": Picture(values((6, 5, 3)))}, {"op": "max", "axis": 0})
    assert result.forms["out"].channels


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings_govern_the_first_launch(dispatch):
    for x, axis in [(values(1000), None), (values((50, 20)), 0)]:
        main = agrees(x, {"op": "sum", "axis": axis}, dispatch).nodes["subject"].launches[0]
        assert main.main
        assert list(main.local[: len(dispatch["local"])]) == dispatch["local"]


@pytest.mark.parametrize(
    ("x", "params", "message"),
    [
        (np.zeros(0, "f4"), {"op": "max"}, "x is empty"),
        (np.zeros(0, bool), {"op": "argmax"}, "x is empty"),
        (np.zeros(3, "f4"), {"axis": 1}, "no axis 1"),
        (np.zeros((3, 3), "f4"), {"axis": [0, -2]}, "twice"),
        (np.full(3, np.nan, "f4"), {"op": "argmin", "skip_nan": True}, "every value is NaN"),
        (np.zeros(3, [("a", "f4")]), {}, "table"),
    ],
)
def test_refusals(x, params, message):
    with pytest.raises(kw.NodeError, match=message):
        kw.run_node("reduce", {"x": x}, params)


def test_work_before_it_fuses_in():
    graph = kw.Graph()
    squares = graph.add("expression", {"a": graph.add("input", id="a")}, {"expression": "a * a"})
    graph.add("output", {"x": graph.add("reduce", {"x": squares})}, id="out")
    result = graph.run({"a": np.arange(9000, dtype="i4")})
    assert result["out"] == sum(i * i for i in range(9000))
    assert {launch.kernel for launch in result.launches} == {"reduce"}


def test_a_huge_sum_is_accurate_and_repeats():
    x = np.full(HUGE, 0.1, "f4")
    x[-2] = 7
    buffer = kw.upload(x)
    first, second = (kw.run_node("reduce", {"x": buffer})["out"] for _ in range(2))
    assert first.tobytes() == second.tobytes()
    assert first == pytest.approx(x.sum(dtype="f8"), rel=2e-7)
    assert kw.run_node("reduce", {"x": buffer}, {"op": "argmax"})["out"] == HUGE - 2


def test_a_long_float_sum_is_accurate_and_repeats(device):
    size = min(2**26, device.buffer_bytes // 4)
    x = np.random.default_rng(0).random(size, np.float32) - np.float32(0.25)
    on_gpu = {"x": kw.upload(x)}
    first, second = (kw.run_node("reduce", on_gpu)["out"] for _ in range(2))
    assert first == second
    assert abs(first - x.sum(dtype=np.float64)) <= 1e-6 * np.abs(x).sum(dtype=np.float64)
