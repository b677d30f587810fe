import numpy as np
import pytest
from skimage import data, filters

import kernelwire as kw


def threshold(x, **params):
    return kw.run_node("otsu", {"x": kw.upload(x, x.dtype)}, params)["out"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("bins", [2, 17, 256])
def test_floats(bins, dtype):
    for picture in (data.coins(), data.camera()):
        x = (picture / 255 - 0.3).astype(dtype)
        out = threshold(x, bins=bins)
        assert (out.shape, out.dtype) == ((), dtype)
        assert out == pytest.approx(filters.threshold_otsu(x, bins), abs=1e-6)


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"), [(np.uint32, 1, 0), (np.int32, 257, -900), (np.int64, 1, 2**40)]
)
def test_integers_get_a_bin_each(dtype, scale, offset):
    out = threshold(data.coins().astype(dtype) * scale + offset, bins=4)
    assert out == filters.threshold_otsu(data.coins()) * scale + offset


@pytest.mark.parametrize(
    ("x", "expected"),
    [(np.float32([0.25] * 3), 0.25), (np.int32([7]), 7), (np.array([True, False]), 0)],
)
def test_one_or_two_values(x, expected):
    assert threshold(x) == expected


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (np.float32([]), "empty"),
        (np.float32([1, np.nan]), "NaN or infinity. Leave"),
        (np.float32([1, np.inf]), "NaN or infinity. Leave"),
        (np.int32([-(2**31), 2**31 - 1]), "Cast it"),
    ],
)
def test_bad_input(x, message):
    with pytest.raises(kw.KernelwireError, match=message):
        threshold(x)
