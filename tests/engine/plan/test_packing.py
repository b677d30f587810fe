"""Masks and small types lie packed in memory, and nothing but the bytes moved can tell."""

import pickle
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from scipy import ndimage

import kernelwire as kw
from kernelwire.dtypes import SMALL, admitted
from kernelwire.gpu.device import device
from tests.building import data, formula, graph, node, output
from tests.packing import always_packed

TYPES = ["bool", *SMALL]
DOUBLING = """#version 430
layout(local_size_x = 64) in;
readonly buffer X { uint x[]; };
writeonly buffer Y { uint y[]; };
void main() { uint i = gl_GlobalInvocationID.x; if (i < x.length()) y[i] = 2u * x[i]; }
"""


@pytest.fixture(autouse=True, params=["software", "card"])
def packs(request, monkeypatch):
    """As on a card, launches take 16 values at a time, and downloads are packed on the GPU."""
    if request.param == "card":
        monkeypatch.setattr(device(), "limits", replace(device().limits, software=False))
        monkeypatch.setattr(import_module("kernelwire.plan.stream"), "LEAST_BATCHED", 1)
    with always_packed():
        yield


def every(dtype):
    """All the values of a type, and a few more, so that the last word is not full."""
    if dtype == "bool":
        return np.arange(5003) % 3 == 0
    bits = np.arange(2**16 + 3).astype(f"u{np.dtype(dtype).itemsize}")
    return bits.view(dtype)


def check(got, expected):
    np.testing.assert_array_equal(got, expected, strict=True)
    if got.dtype.kind == "f":
        assert (np.signbit(got) == np.signbit(expected))[expected == 0].all()


@pytest.mark.parametrize("dtype", TYPES)
def test_every_value_is_unpacked_and_packed(dtype):
    x = every(dtype)
    wide, buffer = x.astype(admitted(x.dtype)), kw.upload(x)
    assert buffer.storage.memory.range.size < x.nbytes + 256
    check(buffer.numpy(), wide)
    result = graph(
        x=node("input"),
        back=formula("where(y, x, x)", x="x", y="x"),
        small=node("cast", {"x": "back"}, dtype=dtype),
        moved=node("roll", {"x": "x"}, shift=1),
        narrow=output("small"),
        wide=output("moved"),
    ).run({"x": buffer}, download=False)
    assert result["narrow"].storage.memory.packing == x.dtype
    assert buffer.storage.memory.unpacked is None
    check(result["narrow"].numpy(), x)
    check(result["wide"].numpy(), np.roll(wide, 1))
    check(pickle.loads(pickle.dumps(result["narrow"])).numpy(), x)


@pytest.mark.parametrize("dtype", TYPES)
def test_a_result_that_was_stored_as_words_comes_back_narrow(dtype):
    x = every(dtype)
    dispatch = {"mode": "cover", "per_thread": 1}
    wide = x.astype("float32")
    out = kw.run_node("cast", {"x": wide}, {"dtype": dtype}, dispatch=dispatch, download=False)
    assert out["out"].storage.memory.packing is None
    check(out["out"].numpy(), x)


def test_a_comparison_writes_a_byte_for_each_value():
    x = np.linspace(0, 1, 10_000, dtype=np.float32)
    result = graph(x=node("input"), m=formula("x > 0.25", x="x"), out=output("m")).run({"x": x})
    check(result["out"], x > 0.25)
    assert [launch.nbytes for launch in result.launches] == [5 * x.size]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("asked", ["float32", "int64"])
def test_an_input_converts_on_the_gpu_what_it_can_without_loss(dtype, asked):
    x = every(dtype)[:2000]
    result = graph(x=node("input", dtype=asked), out=output("x")).run({"x": x})
    check(result["out"], x.astype(asked))
    assert len(result.launches) == (dtype != "float16")


def test_any_byte_but_zero_is_true():
    mask = np.array([0, 255, 2, 1, 0], np.uint8).view(bool)
    assert kw.run_node("reduce", {"x": mask})["out"] == 3


@pytest.mark.parametrize("mode", ["reflect", "constant"])
def test_a_filter_reads_bytes(mode):
    x = np.random.default_rng(0).integers(0, 256, (37, 41), np.uint8)
    weights = np.arange(9, dtype=np.float32).reshape(3, 3)
    got = kw.run_node("convolve", {"x": x, "weights": weights}, {"mode": mode})["out"]
    check(got, ndimage.convolve(x.astype(np.float32), weights, mode=mode))


def test_a_kernel_a_loop_and_a_view_see_words():
    x = np.arange(250, dtype=np.uint8)
    buffer = kw.upload(x)
    adding = data(v=node("input"), more=formula("v + 1", v="v"), next=output("more", feeds="v"))
    result = graph(
        x=node("input"),
        small=node("cast", {"x": "x"}, dtype="uint16"),
        own=node("kernel", {"x": "small"}, source=DOUBLING),
        loop=node("repeat", {"v": "x"}, graph=adding, count=100),
        doubled=output("own"),
        added=output("loop"),
    ).run({"x": buffer})
    check(result["doubled"], 2 * x.astype(np.uint32))
    check(result["added"], 100 + x.astype(np.uint32))
    pairs = kw.run_node("math", {"a": buffer.view(125, "uint64"), "b": 1})["out"]
    check(pairs, x.astype(np.uint32).view(np.uint64) + 1)


def test_one_session_takes_the_same_form_packed_or_not():
    x = np.arange(100) % 3 == 0
    words = kw.run_node("cast", {"x": x}, {"dtype": "int32"}, download=False)["out"]
    session = kw.Session(graph(x=node("input"), m=formula("not x", x="x"), out=output("m")))
    for given in 2 * [x, words.view(dtype="bool")]:
        check(session.run({"x": given})["out"], ~x)
