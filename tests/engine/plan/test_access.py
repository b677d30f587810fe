"""On a card, launches that cannot load or store by fours take their values by ones."""

from importlib import import_module

import numpy as np
import pytest

import kernelwire as kw
from tests.nodes.primitive.test_paths import pretend


@pytest.mark.parametrize(
    ("function", "shape", "dtype", "by_ones"),
    [
        (lambda x: x * 3 + 1, (71, 73), "int64", True),
        (lambda x: x * 1j, (71, 73), "float32", True),
        (lambda x: x[:, 1:], (3001, 3), "float32", True),
        (lambda x: x.T + 1, (3001, 3), "float32", True),
        (lambda x: np.roll(x, 2, 1), (71, 73), "float32", True),
        (lambda x: x * 3 + 1, (71, 73), "int32", False),
        (lambda x: x[::-1], (5001,), "float32", False),
        (lambda x: x[::2], (200, 72), "float32", False),
        (lambda x: np.pad(x, 4), (71, 72), "float32", False),
    ],
)
def test_the_way_that_values_are_taken(monkeypatch, function, shape, dtype, by_ones):
    pretend(monkeypatch, subgroups=False)
    monkeypatch.setattr(import_module("kernelwire.plan.stream"), "LEAST_BATCHED", 1)
    x = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
    result = kw.jit(function).graph(x).run({"x": x})
    np.testing.assert_array_equal(result["out"], function(x))
    assert ("store_each_results" in result.launches[-1].glsl()) == by_ones


@pytest.mark.parametrize("dtype", ["float32", "int64", "uint8"])
def test_a_large_array_is_reversed(monkeypatch, dtype):
    """Only a card can fail this: one took the loads of a literal negative stride for zeros."""
    pretend(monkeypatch, subgroups=False)
    x = np.arange(2**20).astype(dtype)
    np.testing.assert_array_equal(kw.jit(lambda x: x[::-1])(x), x[::-1])
