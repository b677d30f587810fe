"""`sample` and `transform` against scipy.ndimage."""

from typing import get_args

import numpy as np
import pytest
from scipy import ndimage

import kernelwire as kw
from kernelwire.errors import NodeError
from kernelwire.nodes.warp.spline import Mode
from tests.nodes.agreement import SETTINGS, Picture, agrees, run, sample


def values(shape, dtype="float32"):
    return sample(shape, dtype, special=False)


def points(lengths, shape):
    """Eighths from well before each axis to well beyond it, so that ends and ties are met."""
    random = np.random.default_rng(1)
    return np.float32([random.integers(-10 * n, 20 * n, shape) / 8 for n in lengths])


@pytest.mark.parametrize("order", [0, 1, 3])
@pytest.mark.parametrize("mode", get_args(Mode))
def test_every_mode_and_order(mode, order):
    inputs = {"x": values((13, 17)), "coordinates": points((13, 17), (75, 80))}
    agrees("sample", inputs, {"order": order, "mode": mode, "cval": 2}, tolerance=1e-5)


@pytest.mark.parametrize("lengths", [(1,), (2,), (3, 1), (5, 6, 7)], ids=str)
def test_short_axes_and_volumes(lengths):
    inputs = {"x": values(lengths), "coordinates": points(lengths, (900,))}
    for mode in ("constant", "mirror"):
        agrees("sample", inputs, {"mode": mode}, tolerance=1e-5)


@pytest.mark.parametrize("setting", [None, *SETTINGS[:3]], ids=str)
def test_channels_are_carried(setting):
    inputs = {"x": Picture(values((9, 8, 3))), "coordinates": points((9, 8), (37, 21))}
    agrees("sample", inputs, {"order": 1, "mode": "nearest"}, setting, 1e-5)


@pytest.mark.parametrize(("dtype", "order"), [("bool", 0), ("int32", 0), ("complex64", 3)])
def test_types(dtype, order):
    inputs = {"x": values((9,), dtype), "coordinates": points((9,), (99,))}
    agrees("sample", inputs, {"order": order, "cval": 1}, tolerance=1e-5)


def test_each_axis_may_have_its_own_mode():
    x, at = values((9, 8)), points((9, 8), (500,))
    got = run("sample", {"x": x, "coordinates": at}, {"mode": ["grid-wrap", "mirror"]})["out"]
    tiled = ndimage.map_coordinates(np.tile(x, (9, 1)), at + np.c_[[36, 0]], mode="mirror")
    np.testing.assert_allclose(got, tiled, atol=1e-5)


def test_points_that_are_not_finite_give_cval():
    at = np.float32([[np.nan, np.inf, -np.inf, 1e30]])
    params = {"order": 1, "mode": "nearest", "cval": 7}
    out = run("sample", {"x": np.float32([1, 2]), "coordinates": at}, params)["out"]
    assert out.tolist() == [7, 7, 7, 2]


@pytest.mark.parametrize(
    "matrix",
    [
        0.7,
        [0.5, 1.3],
        [[0.8, -0.6], [0.6, 0.8]],
        [[1, 0.25, 2], [0, 1, -3.5]],
        np.eye(3)[[1, 0, 2]],
    ],
    ids=str,
)
def test_each_form_of_matrix(matrix):
    inputs = {"x": values((40, 33)), "matrix": np.array(matrix, "float32")}
    agrees("transform", inputs, {"offset": [1.3, -2.1], "shape": [35, 50]}, tolerance=1e-5)


def test_a_volume():
    inputs = {"x": values((7, 18, 19)), "matrix": np.float32(np.eye(3) + values((3, 3)) / 5)}
    agrees("transform", inputs, {"order": 1, "offset": 0.3}, tolerance=1e-5)


@pytest.mark.parametrize(("order", "mode"), [(0, "constant"), (1, "reflect"), (3, "nearest")])
def test_a_picture_with_channels(order, mode):
    inputs = {"x": Picture(values((70, 33, 3))), "matrix": np.float32([[0.75, 0.5], [-0.5, 1]])}
    agrees("transform", inputs, {"order": order, "mode": mode, "offset": [-4, 9]}, tolerance=1e-5)


def test_fractions_keep_their_digits_far_from_the_origin():
    inputs = {"x": values((30_000,)), "matrix": np.float32([0.9137])}
    agrees("transform", inputs, {"order": 1, "offset": 0.3}, tolerance=5e-5)


def test_a_zoom_reaches_the_last_element_though_its_factor_is_rounded():
    x = np.ones(100, "float32")
    for size in range(101, 121):
        out = kw.run_node("transform", {"x": x, "matrix": [99 / (size - 1)]}, {"shape": [size]})
        np.testing.assert_allclose(out["out"], 1, 1e-4)


@pytest.mark.parametrize(
    ("kind", "inputs", "params", "message"),
    [
        ("sample", {"coordinates": np.zeros((5, 2))}, {}, "the points have 5 coordinates"),
        ("sample", {"coordinates": np.zeros((2, 2))}, {"mode": ["wrap"]}, "mode has 1 values"),
        ("transform", {"matrix": np.eye(4)}, {}, "matrix is 4×4, and x has 2 axes"),
        ("transform", {"matrix": np.eye(2)}, {"offset": [1, 2, 3]}, "Give one number, or 2"),
        ("transform", {"matrix": np.eye(2)}, {"shape": [3]}, "the matrix moves 2 axes"),
    ],
)
def test_errors(kind, inputs, params, message):
    with pytest.raises(NodeError, match=message):
        run(kind, {"x": values((4, 4)), **inputs}, params)
