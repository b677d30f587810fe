import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

import kernelwire as kw
from tests.nodes.agreement import SETTINGS, SIZES, Picture, agrees, assert_same, run, sample, twin

FILTERS = ["linear", "nearest", "cubic", "area"]


@pytest.fixture(scope="module")
def photo():
    pixels = (data.astronaut()[::8, ::7] / 255).astype(np.float32)
    pixels[0, :8] = np.indices((2, 2, 2)).reshape(3, 8).T
    return pixels


@pytest.mark.parametrize("to", ["gray", "rgb", "rgba", "hsv", "lab", "linear"])
def test_colours_are_scikit_images(photo, to):
    # a* and b* are differences of numbers in the hundreds.
    tolerance = 1e-4 if to == "lab" else 1e-5
    for x in (Picture(photo), np.dstack([photo, photo[..., 0]]), photo[..., 0]):
        result = agrees("color", {"x": x}, {"to": to}, tolerance=tolerance)
        assert result.forms["out"].channels == (to != "gray")


@pytest.mark.parametrize("source", ["hsv", "lab", "linear"])
def test_colours_come_back(photo, source):
    there = twin("color", {"x": photo}, {"to": source})
    back = agrees("color", {"x": there}, {"to": "rgb", "source": source}, tolerance=2e-5)
    assert_same(back["out"], photo, 1e-4)


def test_gray_with_alpha(photo):
    out = run("color", {"x": Picture(photo[..., :2])}, {"to": "rgba"})["out"]
    assert_same(out, photo[..., [0, 0, 0, 1]])


@pytest.mark.parametrize("size", SIZES)
def test_colormap_sizes(size):
    assert agrees("colormap", {"x": sample(size)}).forms["out"].channels


def test_a_colormap_runs_from_end_to_end():
    out = run("colormap", {"x": [2, 4, "nan", "inf", "-inf"]})["out"]
    first, last = [0.267004, 0.004874, 0.329415], [0.993248, 0.906157, 0.143936]
    assert_same(out, np.array([first, last, [0, 0, 0], last, first], np.float32), 1e-5)
    flat = run("colormap", {"x": [7, 7]})["out"]
    assert_same(flat, np.array([first, first], np.float32), 1e-5)


@pytest.mark.parametrize("name", ["magma_r", "coolwarm", "tab10"])
def test_colormap_names_and_ranges(name):
    agrees("colormap", {"x": sample((9, 17))}, {"name": name, "range": [1, -1]})


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("shape", [(20, 31), (150, 100), (1, 1), (64, 200)])
def test_resize_is_scikit_images(photo, filter, shape):
    params = {"shape": shape, "filter": filter}
    assert agrees("resize", {"x": Picture(photo)}, params, tolerance=1e-5).forms["out"].channels


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from(FILTERS), st.booleans())
def test_resize_between_any_lengths(before, after, filter, antialias):
    params = {"shape": after, "filter": filter, "antialias": antialias}
    agrees("resize", {"x": sample(before, special=False)}, params, tolerance=1e-5)


def test_resize_a_volume_and_labels():
    agrees("resize", {"x": sample((5, 6, 7), special=False)}, {"shape": [8, 3, 9]}, tolerance=1e-5)
    agrees("resize", {"x": sample((5, 6), "int64")}, {"shape": [8, 3], "filter": "nearest"})
    assert run("resize", {"x": sample((5, 6))}, {"shape": [0, 3]})["out"].shape == (0, 3)


def test_nan_spreads_only_where_it_has_weight():
    out = run("resize", {"x": [1, 3, "nan", 0]}, {"shape": 2, "filter": "area"})["out"]
    assert_same(out, np.array([2, np.nan], np.float32))


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(photo, dispatch):
    agrees("color", {"x": Picture(photo)}, {"to": "hsv"}, dispatch, 1e-5)
    agrees("colormap", {"x": photo[..., 0]}, {}, dispatch)
    agrees("resize", {"x": Picture(photo)}, {"shape": [20, 90]}, dispatch, 1e-5)


@pytest.mark.parametrize(
    ("kind", "x", "params", "cause"),
    [
        ("colormap", np.ones(3), {"name": "virdis"}, "'viridis'"),
        ("colormap", Picture(np.ones((2, 2, 3))), {}, "3 channels"),
        ("color", Picture(np.ones((2, 2, 5))), {}, "1 to 4 channels"),
        ("color", np.ones((2, 2)), {"source": "hsv"}, "three channels"),
        ("resize", np.ones(3), {"shape": [2, 2]}, "2 axes"),
        ("resize", np.ones(0), {"shape": [2]}, "nothing to resample"),
    ],
)
def test_refusals(kind, x, params, cause):
    with pytest.raises(kw.KernelwireError, match=cause):
        run(kind, {"x": x}, params)


def test_a_colour_map_that_several_collections_have_is_matplotlibs_and_logs_nothing(caplog):
    colors = run("colormap", {"x": np.float32([0, 1])}, {"name": "RdBu"})["out"]
    np.testing.assert_allclose(colors * 255, [[103, 0, 31], [5, 48, 97]], atol=1e-3)
    assert not caplog.records


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("shape", [[50, 50], [333, 7]])
def test_resize_keeps_a_flat_picture_flat(filter, shape):
    flat = np.full((208, 208), 255, np.float32)
    assert (run("resize", {"x": flat}, {"shape": shape, "filter": filter})["out"] == 255).all()


def test_the_mean_of_a_long_stretch_does_not_drift():
    x = np.tile(np.float32([0.1, 0.1, 0.1, 0.3]), 7_500)
    agrees("resize", {"x": x}, {"shape": [1], "filter": "area"}, tolerance=1e-6)
