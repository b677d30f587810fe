import numpy as np
import pytest

from kernelwire.errors import NodeError
from tests.nodes.agreement import SETTINGS, Picture, agrees, run, sample


@pytest.mark.parametrize("shape", [(1,), (40,), (2, 30), (6, 7, 8)], ids=str)
@pytest.mark.parametrize("params", [{}, {"sigma_color": 0.3, "sigma_spatial": 1.4}], ids=str)
def test_it_is_its_twin(shape, params):
    agrees("bilateral", {"x": sample(shape, special=False)}, params, tolerance=1e-5)


@pytest.mark.parametrize("setting", [None, SETTINGS[0]], ids=str)
def test_an_edge_in_one_channel_stops_the_blur_in_all(setting):
    x = np.zeros((8, 8, 3), "float32")
    x[:, 4:] = [1, 0.01, 0]
    out = run("bilateral", {"x": Picture(x)}, {"sigma_color": 0.1}, setting)["out"]
    np.testing.assert_allclose(out, x, atol=1e-9)


def test_the_largest_window_is_walked_whole_and_a_larger_one_refused():
    x = sample((1, 2, 3), special=False)
    agrees("bilateral", {"x": x}, {"sigma_spatial": 5}, tolerance=1e-4)
    with pytest.raises(NodeError, match="the window has 35,937 elements"):
        run("bilateral", {"x": x}, {"sigma_spatial": 5.1})
