"""Built-in nodes go through `check_node`, as anyone's do: each example against the node's twin."""

import pytest

from kernelwire.testing import check_node


def indices(shape, rng):
    return rng.permutation(shape[0])


def weights(shape, rng):
    return rng.random((3, 2), "float32")


NODES = {
    "cast": {},
    "colormap": {"ndim": 2, "atol": 0.02},
    "compact": {"inputs": {"mask": bool}},
    "convolve": {"ndim": 2, "inputs": {"weights": weights}},
    "emit": {"inputs": {"counts": lambda shape, rng: rng.integers(0, 4, shape)}},
    "fft": {"atol": 1e-4},
    "gather": {"inputs": {"indices": indices}},
    "gaussian": {"ndim": 2},
    "histogram": {},
    "label": {"ndim": 2, "inputs": {"x": bool}},
    "math": {"params": {"op": "divide"}, "inputs": {"b": "float32"}},
    "median": {"ndim": 2},
    "morphology": {"ndim": 2},
    "pad": {},
    "reduce": {},
    "scan": {},
    "scatter": {"inputs": {"indices": indices}},
    "slice": {"ndim": 2},
    "sobel": {"ndim": 2},
    "sort": {},
    "transpose": {"ndim": 2},
}


@pytest.mark.parametrize("name", NODES)
def test_node(name):
    # Each size and local size may compile anew, and the families' own tests go further.
    assert check_node(name, sizes=[1, 65], locals=[None, 64], **NODES[name]) >= 2
