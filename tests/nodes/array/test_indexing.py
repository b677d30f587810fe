import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes

import kernelwire as kw
from kernelwire.nodes.array import accumulate
from tests.nodes.agreement import DTYPES, ROW, SETTINGS, SIZES, agrees, assert_same, run, sample
from tests.nodes.primitive.test_paths import pretend


def indices(shape, rows, dtype="int32"):
    return np.random.default_rng(1).integers(-rows, rows, shape).astype(dtype)


@pytest.mark.parametrize("size", SIZES)
def test_sizes(size):
    x, picks = sample(300), indices(size, 300)
    agrees("gather", {"x": x, "indices": picks})
    for op in ("set", "max"):
        agrees("scatter", {"x": x, "indices": picks, "values": sample(size, seed=2)}, {"op": op})


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    inputs = {"x": sample((30, 3), "int32"), "indices": indices(99, 30)}
    agrees("gather", inputs, {}, dispatch)
    for op in ("set", "add"):
        agrees("scatter", {**inputs, "values": sample((99, 3), "int32")}, {"op": op}, dispatch)


@pytest.mark.parametrize("dtype", [*DTYPES, ROW], ids=str)
def test_every_type_and_operation(dtype):
    kind = np.dtype(dtype).kind
    inputs = {
        "x": sample((50, 2), dtype, special=kind == "f"),
        "indices": indices(120, 50, "int64"),
    }
    agrees("gather", inputs)
    inputs["values"] = sample((120, 2), dtype, seed=5, special=kind == "f")
    for op in {"V": ["set"], "c": ["set", "add"]}.get(kind, ["set", "add", "min", "max"]):
        tolerance = (op == "add") * (1e-14 if dtype == "float64" else 1e-5)
        agrees("scatter", inputs, {"op": op}, tolerance=tolerance)


@given(array_shapes(max_side=4), array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=4))
def test_any_shapes(shape, picked):
    inputs = {"x": sample(shape, "int32"), "indices": indices(picked, shape[0])}
    agrees("gather", inputs)
    agrees("scatter", {**inputs, "values": sample(shape[1:], "int32", 3)})
    agrees("scatter", {**inputs, "values": 5}, {"op": "add"})


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
def test_a_million_values_meet_in_one_row(dtype):
    inputs = {"x": np.zeros(2, dtype), "indices": np.ones(10**6, np.int32), "values": -3}
    assert run("scatter", inputs, {"op": "add"})["out"].tolist() == [0, -3e6]


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_equal_weights_do_not_drift_in_crowded_rows(dtype):
    picks = indices(300_000, 100_000)
    picks[::2], picks[1::6], picks[3:20_000:6] = 7, 99_999, 0
    values = np.full(len(picks), 0.1 if dtype == "float32" else 0.1 - 3e-21j, dtype)
    values[picks == 0] *= -1e30
    x = np.ones(100_000, dtype)
    expected = x.astype(np.result_type(dtype, float))
    np.add.at(expected, picks, values)
    got = run("scatter", {"x": x, "indices": picks, "values": values}, {"op": "add"})["out"]
    np.testing.assert_allclose(got.real, expected.real, 1e-6)
    np.testing.assert_allclose(got.imag, expected.imag, 1e-6)


def test_infinities_and_nan_reach_crowded_rows():
    values = np.ones(20_000, np.float32)
    values[:5] = np.inf, np.nan, -np.inf, 1, -np.inf
    inputs = {"x": np.zeros(4, np.float32), "indices": np.arange(20_000) % 4, "values": values}
    agrees("scatter", inputs, {"op": "add"})


def test_floats_add_on_a_device_without_float_atomics(monkeypatch):
    monkeypatch.setattr(accumulate, "FLOAT_ATOMICS", "no such extension")
    inputs = {"x": sample(5), "indices": indices(9000, 5), "values": np.ones(9000, np.float32)}
    agrees("scatter", inputs, {"op": "add"}, tolerance=1e-5)


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1.0, 1e300])
def test_float64_sums_keep_their_digits_at_any_scale(scale):
    values = sample(500, "float64", special=False) * scale
    inputs = {"x": np.zeros(3), "indices": indices(500, 3), "values": values}
    expected = np.bincount(inputs["indices"] % 3, values)
    assert_same(run("scatter", inputs, {"op": "add"})["out"] / scale, expected / scale, 1e-13)


def test_float64_infinities_and_nan_reach_only_their_rows():
    values = np.array([np.inf, 1, -np.inf, 1e300, np.inf, -np.inf, np.nan, 2, 3, 4, np.inf, np.inf])
    inputs = {"x": np.ones(7), "indices": np.arange(12) // 2, "values": values}
    agrees("scatter", inputs, {"op": "add"})


@pytest.mark.parametrize(
    ("op", "dtype"), [("add", "f4"), ("add", "i8"), ("add", "f8"), ("min", "i4"), ("set", "i4")]
)
def test_a_card_takes_large_totals_a_window_at_a_time(monkeypatch, op, dtype):
    pretend(monkeypatch, subgroups=False)
    monkeypatch.setattr(accumulate, "LEAST_SWEPT", 1)
    monkeypatch.setattr(accumulate, "WINDOW_BYTES", 15_000)
    x, values = (sample(size, dtype, special=False) for size in (5003, 4099))
    inputs = {"x": x, "indices": indices(4099, 5003), "values": values}
    result = agrees("scatter", inputs, {"op": op}, tolerance=1e-5 * (dtype[0] == "f"))
    groups = [launch.groups[0] for launch in result.launches if launch.kernel == "accumulate"]
    assert min(groups) >= 2 * 5


def test_scatter_leaves_its_input_alone():
    x = kw.upload(np.zeros(4, np.int32))
    kw.run_node("scatter", {"x": x, "indices": [1], "values": 9}, {"op": "add"})
    assert not x.numpy().any()


@pytest.mark.parametrize("kind", ["gather", "scatter"])
@pytest.mark.parametrize(
    ("picks", "cause"),
    [
        (np.array([0, 3], "i4"), "index 3 is out of range: x has 3 rows"),
        (np.array([-4], "i4"), "index -4 "),
        (np.array([2**32 + 1], "i8"), "out of range"),
        (np.array([2**32 - 1], "u4"), "out of range"),
        (np.array([1.0], "f4"), "integers"),
        (np.array([True, False, True]), "compact"),
    ],
)
def test_bad_indices_are_errors(kind, picks, cause):
    inputs = {"x": sample(3), "indices": picks} | ({"values": 1} if kind == "scatter" else {})
    with pytest.raises(kw.KernelwireError, match=cause):
        run(kind, inputs)
