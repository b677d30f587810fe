import numpy as np
import pytest
from skimage import data, exposure

from tests.nodes.agreement import Picture, agrees, run, sample


@pytest.mark.parametrize("shape", [(1,), (70,), (33, 50), (9, 20, 11), (12, 9, 4)], ids=str)
def test_it_is_its_twin(shape):
    x = abs(sample(shape, special=False))
    agrees("equalize", {"x": x}, {"tiles": 3, "clip_limit": 0.02}, tolerance=1e-4)


@pytest.mark.parametrize(("name", "clip_limit"), [("moon", 0.01), ("coins", 0), ("chelsea", 0.03)])
def test_it_is_close_to_scikit_image(name, clip_limit):
    x = getattr(data, name)()
    out = run("equalize", {"x": np.float32(x / 255)}, {"clip_limit": clip_limit})["out"]
    error = abs(out - exposure.equalize_adapthist(x, clip_limit=clip_limit))
    assert error.mean() < 0.005


def test_nan_stays_where_it_is_and_alpha_is_kept():
    x = abs(sample((16, 16, 2), special=False))
    x[3, 4, 0] = np.nan
    out = run("equalize", {"x": Picture(x)})["out"]
    assert np.argwhere(np.isnan(out)).tolist() == [[3, 4, 0]]
    np.testing.assert_array_equal(out[..., 1], x[..., 1])
