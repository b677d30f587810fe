"""Built-in nodes go through `check_node`, as anyone's do: each example against the node's twin."""

import pytest

from kernelwire.testing import check_node


def indices(shape, rng):
    return rng.permutation(shape[0])


def weights(shape, rng):
    return rng.random((3, 2), "float32")


def points(shape, rng):
    return rng.random((2, 20, 30), "float32") * max(shape)


NODES = {
    "bilateral": {"ndim": 2},
    "box": {"ndim": 2},
    "cast": {},
    "colormap": {"ndim": 2, "atol": 0.02},
    "compact": {"inputs": {"mask": bool}},
    "convolve": {"ndim": 2, "inputs": {"weights": weights}},
    "distance": {"ndim": 2, "inputs": {"x": bool}},
    "emit": {"inputs": {"counts": lambda shape, rng: rng.integers(0, 4, shape)}},
    "fft": {"atol": 1e-4},
    "fill_holes": {"ndim": 2, "inputs": {"x": bool}},
    "gather": {"inputs": {"indices": indices}},
    "gaussian": {"ndim": 2},
    "histogram": {},
    "label": {"ndim": 2, "inputs": {"x": bool}},
    "math": {"params": {"op": "divide"}, "inputs": {"b": "float32"}},
    "median": {"ndim": 2},
    "morphology": {"ndim": 2},
    "pad": {},
    "peaks": {"ndim": 2},
    "reduce": {},
    "roll": {},
    "sample": {"ndim": 2, "inputs": {"coordinates": points}},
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
