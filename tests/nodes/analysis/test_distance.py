import numpy as np
import pytest

from kernelwire.errors import NodeError
from tests.nodes.agreement import agrees, run


def mask(shape, zeros):
    x = np.ones(shape, bool)
    x.flat[np.random.default_rng(zeros).integers(0, max(x.size, 1), zeros * bool(x.size))] = False
    return x


@pytest.mark.parametrize("zeros", [0, 1, 7, 400])
@pytest.mark.parametrize(
    "shape",
    [(0, 3), (1,), (999,), (1, 70), (70, 1), (1100, 37), (9, 130, 33), (140, 5, 6)],
    ids=str,
)
def test_it_is_exact(shape, zeros):
    agrees("distance", {"x": mask(shape, zeros)}, tolerance=2e-7)
    spacing = [2.7, 0.31, 0.9][: len(shape)]
    agrees("distance", {"x": mask(shape, zeros)}, {"spacing": spacing}, tolerance=1e-6)


def test_a_line_longer_than_any_loop():
    agrees("distance", {"x": mask((300_000, 2), 2)}, {"spacing": [1, 3]}, tolerance=1e-6)


def test_any_number_but_zero_is_foreground():
    agrees("distance", {"x": np.float32([[0.5, np.nan, -2, -0.0, 1]])})


def test_spacing_must_suit_the_axes():
    with pytest.raises(NodeError, match="spacing has 3 values, and the picture has 2 axes"):
        run("distance", {"x": mask((3, 3), 1)}, {"spacing": [1, 1, 1]})
