import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelwire as kw
from kernelwire.kernel.node import node_type
from tests.nodes.agreement import DTYPES, ROW, SETTINGS, SIZES, agrees, assert_same, run, sample

SOURCES = ["constant", "fill", "arange", "coordinates", "random"]


@pytest.mark.parametrize("kind", SOURCES)
def test_examples_and_defaults(kind):
    for params in [{}, *node_type(kind).examples]:
        agrees(kind, params=params, tolerance=1e-6)


@pytest.mark.parametrize("size", SIZES)
def test_sizes(size):
    agrees("fill", params={"shape": size, "value": "nan"})
    agrees("arange", params={"stop": size})
    agrees("coordinates", params={"shape": [3, size]})
    agrees("random", params={"shape": [size], "seed": size})


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    agrees("fill", params={"shape": [9, 17], "value": 3}, dispatch=dispatch)
    agrees("coordinates", params={"shape": [2, 9, 17]}, dispatch=dispatch)
    agrees("random", params={"shape": [9, 17]}, dispatch=dispatch)


@pytest.mark.parametrize("dtype", DTYPES)
def test_fill_has_every_type(dtype):
    agrees("fill", params={"shape": [2, 3], "value": 7, "dtype": dtype})
    agrees("fill", params={"shape": [], "value": 1, "dtype": dtype})


def test_a_constant_may_be_a_bare_nan():
    assert np.isnan(run("constant", params={"value": "nan"})["out"])


@given(st.integers(-50, 50), st.integers(-50, 50), st.sampled_from([1, -1, 7, -3, 0.1, -0.7]))
def test_arange_has_numpys_length(start, stop, step):
    agrees("arange", params={"start": start, "stop": stop, "step": step}, tolerance=1e-7)


def test_arange_spans_all_of_int32():
    agrees("arange", params={"start": -(2**31), "stop": 2**31 - 1, "step": 2**30 + 1})


def test_a_float_arange_does_not_drift():
    agrees("arange", params={"start": -1000, "stop": 1000, "step": 0.01}, tolerance=2e-7)


def test_philox_gives_its_published_block():
    bits = run("random", params={"shape": [4], "distribution": "bits"})["out"]
    assert [f"{word:08x}" for word in bits] == ["6627e8d5", "e169c58d", "bc57ac4c", "9b00dbd8"]


def test_random_numbers_follow_their_distributions():
    from scipy import stats

    for distribution, name in [("uniform", "uniform"), ("normal", "norm")]:
        out = run("random", params={"shape": [200_000], "distribution": distribution})["out"]
        assert stats.kstest(out, name).pvalue > 0.01


def test_a_wired_stream_picks_the_same_numbers():
    graph = kw.Graph()
    stream = graph.add("math", {"a": graph.add("input", id="given"), "b": 1})
    numbers = graph.add("random", params={"shape": [9], "stream": {"from": stream}})
    graph.add("output", {"x": numbers}, id="out")
    expected = run("random", params={"shape": [9], "stream": 5})["out"]
    assert_same(graph.run({"given": np.array(4, np.int32)})["out"], expected)


def test_a_shape_can_be_wired():
    graph = kw.Graph()
    shape = graph.add("shape", {"x": graph.add("input", id="given")})
    graph.add("output", {"x": graph.add("fill", params={"shape": {"from": shape}})}, id="out")
    for given_shape in [(4, 5), (0,), ()]:
        assert graph.run({"given": np.ones(given_shape, np.float32)})["out"].shape == given_shape
    agrees("shape", {"x": sample(6, ROW)})


@pytest.mark.parametrize(
    ("kind", "params", "cause"),
    [
        ("arange", {"step": 0}, "step cannot be 0"),
        ("arange", {"stop": 1e30}, "more numbers"),
        ("arange", {"stop": 10**400}, "fit|more numbers"),
        ("fill", {"shape": [-1]}, "shape"),
        ("fill", {"shape": [2**20, 2**20]}, "MiB"),
        ("fill", {"shape": [3], "value": [[1, 2, 3], [4, 5, 6]]}, "more than"),
        ("fill", {"value": -1, "dtype": "uint32"}, "does not fit"),
        ("random", {"seed": -1}, "seed"),
        ("random", {"shape": [2**20, 2**20]}, "MiB|too many"),
        ("constant", {"value": [[1], [2, 3]]}, "one length"),
    ],
)
def test_refusals(kind, params, cause):
    with pytest.raises(kw.KernelwireError, match=cause):
        run(kind, params=params)


def test_fill_takes_a_typed_value():
    params = {"shape": 2, "value": {"value": 3, "dtype": "uint32"}}
    assert_same(run("fill", params=params)["out"], np.uint32([3, 3]))
