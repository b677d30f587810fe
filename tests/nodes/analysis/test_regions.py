"""`label` and `measure` against scikit-image."""

import numpy as np
import pytest
from skimage import measure

import kernelwire as kw
from kernelwire.kernel.node import node_type


def labelled(x, dispatch=None, **params):
    result = kw.run_node("label", {"x": kw.upload(x, x.dtype)}, params, dispatch=dispatch)
    for port, expected in node_type("label").reference(x, **params).items():
        np.testing.assert_array_equal(result[port], expected, strict=True)
    return result


def measured(labels, x=None, dispatch=None):
    inputs = {"labels": labels} if x is None else {"labels": labels, "x": x}
    result = kw.run_node("measure", inputs, dispatch=dispatch)
    for port, expected in node_type("measure").reference(labels, x).items():
        np.testing.assert_allclose(result[port], expected, 1e-6 * (port != "area"), strict=True)
    return result


def random(shape):
    return np.random.default_rng(0).random(shape, np.float32)


@pytest.mark.parametrize("density", [0, 0.15, 0.45, 0.6, 0.95, 1])
@pytest.mark.parametrize(
    "shape",
    [(0, 4), (1,), (1000,), (1, 1), (90, 1), (50, 3), (64, 64), (257, 131), (9, 10, 37), (9, 1, 5)],
)
def test_masks(shape, density):
    for connectivity in [None, *range(1, len(shape))]:
        labelled(random(shape) < density, connectivity=connectivity)


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.float32, np.float64])
@pytest.mark.parametrize("shape", [(70, 101), (7, 8, 35)])
def test_only_equal_values_join(shape, dtype):
    x = np.repeat(random(shape) * 3.5, 2, axis=-1).astype(dtype)
    for connectivity in range(1, len(shape) + 1):
        labelled(x, connectivity=connectivity)
        labelled(x[..., ::2], connectivity=connectivity)


def test_nan_is_background_and_negative_values_are_not():
    x = np.array([1, np.nan, 1, -1, -1, 0.5, np.inf], np.float32)
    assert labelled(x)["out"].tolist() == [1, 0, 2, 3, 3, 0, 4]


def test_regions_longer_than_the_loop_budget():
    comb = np.zeros((4, 300_001), bool)
    comb[:, ::2] = comb[-1] = True
    snake = np.ones((200_001, 3), bool)
    snake[1::4, 1:] = snake[3::4, :-1] = False
    for x in (comb, comb.T, snake, np.ones(3_000_000, bool)):
        assert labelled(x, connectivity=1)["count"] == 1


def test_many_threads_racing_for_one_region():
    labelled(random((1500, 2001)) < 0.6, connectivity=1)


def test_measure_is_regionprops():
    labels, x = measure.label(random((80, 90)) < 0.4), random((80, 90, 3))
    result = kw.run_node("measure", {"labels": labels, "x": x})
    regions = measure.regionprops(labels, x)
    names = {"area": "area", "centroid": "centroid", "bbox": "bbox", "mean": "intensity_mean"}
    for port, name in names.items():
        np.testing.assert_allclose(result[port], [region[name] for region in regions], 1e-6)


@pytest.mark.parametrize("shape", [(0, 3), (1,), (1000,), (1, 1), (131, 77), (9, 10, 37)])
def test_measure_with_gaps_and_negative_labels(shape):
    labels = (random(shape) * 8 - 2).astype(np.int32) * 2
    measured(labels, random(shape) - 0.25)
    measured(labels * 0)
    measured(labels > 0)


def test_means_at_any_scale():
    labels = np.repeat(np.arange(1, 9, dtype=np.int32), 500)
    x = random(4000) * np.repeat(np.float32([1e-30, 3e38, -1, 1, 1, 1, 1, 1e-4]), 500)
    x[[1600, 2100, 2600, 3100, 3400, 3700]] = np.nan, np.inf, -np.inf, np.inf, -np.inf, 1e6
    measured(labels, x)


def test_sums_past_32_bits():
    measured(np.ones((3, 400_000), np.int32), random((3, 400_000)))


@pytest.mark.parametrize(
    "dispatch", [{"mode": "cover", "local": [16, 16]}, {"local": [7], "per_thread": 4}]
)
def test_dispatch_settings(dispatch):
    result = labelled(random((35, 101)) < 0.4, dispatch)
    (main,) = (launch for launch in result.launches if launch.main)
    assert main.local[0] == dispatch["local"][0]
    measured(result["out"], random((35, 101, 2)), dispatch)


@pytest.mark.parametrize(
    ("name", "inputs", "params", "message"),
    [
        ("label", {"x": np.ones((2, 2), bool)}, {"connectivity": 3}, "only 2 axes"),
        ("label", {"x": np.ones((2, 2, 2, 2), bool)}, {}, "1 to 3 axes"),
        ("measure", {"labels": random(3)}, {}, "whole numbers"),
        ("measure", {"labels": [1, 2], "x": random(3)}, {}, "x is 3, and labels is 2"),
        ("measure", {"labels": [1, 2**31 - 1]}, {}, "Renumber"),
    ],
)
def test_bad_input(name, inputs, params, message):
    with pytest.raises(kw.KernelwireError, match=message):
        kw.run_node(name, inputs, params)
