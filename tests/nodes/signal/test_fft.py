from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kernelwire as kw
from kernelwire.ir.limits import Limits
from kernelwire.nodes.signal import tiles
from kernelwire.nodes.signal.radices import factors, is_smooth, smooth_above
from tests.nodes.agreement import Picture, assert_same, run, sample, twin
from tests.nodes.primitive.test_paths import pretend


def transforms(shape, dtype="complex64", **params):
    inputs = {"x": sample(shape, dtype, special=False)}
    got, expected = run("fft", inputs, params)["out"], twin("fft", inputs, params)
    assert (got.shape, got.dtype) == (expected.shape, np.complex64)
    assert abs(got - expected).max() <= 1e-6 * abs(expected).max()


@pytest.mark.parametrize("length", [1, 2, 3, 16, 143, 257, 360, 4096, 44_100, 65_537])
def test_lengths(length):
    transforms(length)


def test_three_passes():
    transforms((2**19 * 3,), "float32")


@pytest.mark.parametrize(
    ("shape", "axes"), [((30, 64), None), ((3, 17, 5), [1]), ((2, 1200, 3), [1]), ((4, 6), [1, 1])]
)
@pytest.mark.parametrize("inverse", [False, True])
def test_axes(shape, axes, inverse):
    transforms(shape, axes=axes, inverse=inverse)


@settings(max_examples=8)
@given(st.lists(st.integers(1, 60), min_size=1, max_size=2), st.booleans())
def test_any_shape(shape, inverse):
    transforms(shape, "int32", inverse=inverse)


@pytest.mark.parametrize(
    ("shape", "axes"),
    [((64,), [0]), ((6, 45), [0, 1]), ((40, 5), [1, 0]), ((3, 34), [1]), ((12_000, 2), [0])],
)
@pytest.mark.parametrize("dispatch", [None, {"local": [32]}])
def test_half_is_the_transform_of_real_numbers(shape, axes, dispatch):
    x = sample(shape, special=False)
    got = run("fft", {"x": x}, {"axes": axes, "half": True}, dispatch)["out"]
    expected = np.fft.rfftn(x.astype(float), axes=axes)
    assert got.shape == expected.shape
    assert abs(got - expected).max() <= 1e-6 * abs(expected).max()


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((700, 3), 1),
        ((130, 32), 1),
        ((3, 1080), 1),
        ((300, 20), 0),
        ((2, 60, 3), 1),
        ((256, 40), 0),
        (2**14, 0),
    ],
)
def test_the_tiles_of_a_card(monkeypatch, shape, axis):
    pretend(monkeypatch, subgroups=False)
    transforms(shape, axes=[axis])


@pytest.mark.parametrize("shared_bytes", [32768, 49152])
def test_every_tile_fits_in_shared_memory(monkeypatch, shared_bytes):
    monkeypatch.setattr(tiles, "limits", lambda: Limits(shared_bytes=shared_bytes))
    for points in list(filter(is_smooth, range(2, tiles.capacity() + 1)))[::-7]:
        for step in (1, 3, 4096) if 4 * points <= tiles.capacity() else (1,):
            tile = tiles.tile_for(points, step, step)
            assert all(4 * exchange.size <= shared_bytes for exchange in tile.exchanges)


def test_channels_are_left_alone():
    x = sample((6, 8, 3), special=False)
    result = run("fft", {"x": Picture(x)})
    assert_same(result["out"], np.fft.fft2(x, axes=(0, 1)), 1e-5)
    assert result.forms["out"].channels


def test_nan_stays_in_its_line():
    x = np.ones((3, 8), np.float32)
    x[1, 2] = np.nan
    spoilt = np.isnan(run("fft", {"x": x}, {"axes": -1})["out"])
    assert spoilt.tolist() == [[False] * 8, [True] * 8, [False] * 8]


def test_the_work_around_it_fuses():
    graph = kw.Graph()
    doubled = graph.add("math", {"a": graph.add("input", id="x"), "b": 2}, {"op": "multiply"})
    size = graph.add("math", {"a": graph.add("fft", {"x": doubled})}, {"op": "abs"})
    graph.add("output", {"x": size}, id="out")
    x = sample(360, special=False)
    result = graph.run({"x": x})
    assert len(result.launches) == 1
    assert_same(result["out"], abs(np.fft.fft(2 * x)), 1e-5)


def test_empty_arrays():
    assert run("fft", {"x": sample((0, 4))}, {"axes": 1})["out"].shape == (0, 4)
    with pytest.raises(kw.KernelwireError, match="no points"):
        run("fft", {"x": sample((0, 4))})


@pytest.mark.parametrize(
    ("shape", "inverse", "dispatch", "groups"),
    [
        ((6, 40), False, {"mode": "cover", "local": [16, 4]}, (3, 2, 1)),
        ((17, 3), True, {"mode": "element_count", "local": [8]}, (3, 1, 1)),
        ((1024,), True, {"local": [32], "per_thread": 4}, (8, 1, 1)),
    ],
)
def test_it_follows_a_dispatch_setting(shape, inverse, dispatch, groups):
    x = sample(shape, "complex64", special=False)
    result = run("fft", {"x": x}, {"inverse": inverse}, dispatch)
    expected = (np.fft.ifftn if inverse else np.fft.fftn)(x.astype(np.complex128))
    assert abs(result["out"] - expected).max() <= 1e-6 * abs(expected).max()
    assert (result.launches[-1].groups, result.warnings) == (groups, [])


def test_every_smooth_length_splits_within_the_limit():
    for length in filter(is_smooth, range(2, 5000)):
        for largest in (16, 512):
            parts = factors(length, largest)
            assert prod(parts) == length and max(parts) <= largest
    assert factors(4096, 16) == (16, 16, 16)
    assert all(n <= smooth_above(n) <= 1.25 * n for n in range(9, 5000))


def test_fused_with_what_follows_it_gives_the_same_bits():
    graph = kw.Graph()
    transform = graph.add("fft", {"x": graph.add("input", id="x")})
    graph.add("output", {"x": graph.add("expression", {"z": transform}, {"expression": "z * 3"})})
    inputs = {"x": sample(60, special=False)}
    assert_same(*(graph.run(inputs, fuse=fuse)["output"] for fuse in (True, False)))
