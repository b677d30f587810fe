import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import kernelwire as kw
from tests.nodes.agreement import DTYPES, SETTINGS, Picture, agrees, run, sample
from tests.nodes.primitive.test_paths import pretend


def whole(shape, seed):
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(np.float32)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((0,), (0,)),
        ((3, 0), (0, 4)),
        ((0, 3), (3, 4)),
        ((257,), (257,)),
        ((65_537,), (65_537, 2)),
        ((70, 3000), (3000,)),
        ((64, 64), (64, 64)),
        ((65, 37), (37, 131)),
        ((2, 1, 33, 20), (3, 20, 36)),
        ((32, 20_001), (20_001, 33)),
        ((1030, 12), (12, 1028)),
        ((1025, 11), (11, 1027)),
    ],
    ids=str,
)
def test_shapes(left, right):
    agrees("matmul", {"a": whole(left, 0), "b": whole(right, 1)})


@pytest.mark.parametrize(
    ("left", "right", "dtype", "kernel"),
    [
        ((300, 17), (17, 17), "f4", "matmul_tiled"),
        ((5, 700), (700, 130), "f4", "matmul_tiled"),
        ((2, 1, 17, 3001), (3, 3001, 20), "f4", "matmul_tiled"),
        ((210, 70, 9), (210, 9, 68), "f4", "matmul_tiled"),
        ((9, 500), (500, 16), "f4", "matmul_tiled"),
        ((20, 50), (50, 3), "f4", "matmul_tiled"),
        ((3, 5000), (5000, 12), "f4", "matmul"),
        ((70, 300), (300, 36), "i4", "matmul_tiled"),
        ((2, 20, 9), (2, 9, 33), "c8", "matmul_tiled"),
        ((33, 20), (20, 36), "f8", None),
        ((2, 1, 70, 300), (3, 300, 1), "f4", "matmul_tiled"),
        ((3, 70, 300), (3, 300, 1), "f4", "reduce"),
        ((300,), (2, 300, 70), "f8", "reduce"),
    ],
    ids=str,
)
def test_the_ways_of_a_card(monkeypatch, left, right, dtype, kernel):
    pretend(monkeypatch, subgroups=False)
    a, b = (whole(shape, len(shape)) for shape in (left, right))
    if dtype == "c8":
        a, b = a + 1j * whole(left, 5), b + 1j * whole(right, 6)
    result = agrees("matmul", {"a": a.astype(dtype), "b": b.astype(dtype)})
    assert kernel in {None, *(launch.kernel for launch in result.launches)}


@given(mutually_broadcastable_shapes(signature=np.matmul.signature, max_dims=2, max_side=4))
def test_stacks_and_vectors(shapes):
    left, right = shapes.input_shapes
    agrees("matmul", {"a": whole(left, 0), "b": whole(right, 1)})


@pytest.mark.parametrize("dtype", DTYPES)
def test_types(dtype):
    a, b = sample((5, 7), dtype, 0, special=False), sample((7, 3), dtype, 1, special=False)
    agrees("matmul", {"a": a, "b": b}, tolerance=1e-14 if dtype == "float64" else 1e-5)


def test_nan_and_infinity_reach_only_their_row_and_column():
    a, b = whole((40, 21), 0) + 5, whole((21, 50), 1) + 5
    a[3, 20], b[0, 7] = np.nan, np.inf
    agrees("matmul", {"a": a, "b": b})


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    agrees("matmul", {"a": whole((40, 21), 0), "b": whole((21, 50), 1)}, dispatch=dispatch)


def test_a_matrix_mixes_channels():
    result = agrees("matmul", {"a": Picture(whole((6, 7, 3), 0)), "b": whole((3, 3), 1)})
    assert result.forms["out"].channels


def test_sizes_that_do_not_meet_are_named():
    with pytest.raises(kw.KernelwireError, match=r"rows of a have 3 .* columns of b have 2"):
        run("matmul", {"a": whole((2, 3), 0), "b": whole((2, 3), 1)})


def test_a_dispatch_setting_adds_no_launch():
    a = np.ones((3, 3), np.float32)
    result = kw.run_node("matmul", {"a": a, "b": a}, dispatch={"local": [4]})
    assert [launch.groups for launch in result.launches] == [(3, 1, 1)]
