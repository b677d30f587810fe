"""Nodes that a pack could hold, written with `kernelwire.kernel` alone."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.api.tiling import plan_tiles
from kernelwire.files import Loaded
from kernelwire.kernel import (
    Buffer,
    Expression,
    Term,
    argreduce,
    compact,
    node,
    reduce,
    scan,
    shifted,
    sort,
    take,
    term,
)

X = np.random.default_rng(0).random(1000, "f4")


@node("public_test.lorenz", outputs=("curve", "poorest", "rich"))
def lorenz(x: Buffer):
    """The share of the total that the smallest values hold."""
    _, positions = sort(x)
    curve = term(scan(take(x, positions))) / reduce(x)
    rich = Expression("x > 1.5 * mean").evaluate({"x": x, "mean": reduce(x, "mean")})
    return curve, argreduce(x, "min")[0], compact(x, rich, indices=False)[0]


def test_a_pack_uses_the_algorithms():
    got = kw.run_node(lorenz, {"x": X})
    np.testing.assert_allclose(got["curve"], np.sort(X).cumsum(dtype="f8") / X.sum(), 1e-5)
    assert got["poorest"] == X.argmin()
    np.testing.assert_array_equal(got["rich"], X[1.5 * X.mean() < X])


def test_an_unknown_operation_is_named():
    @node("public_test.slip")
    def slip(x: Buffer) -> Buffer:
        """Misspells."""
        return scan(x, "summ")

    with pytest.raises(kw.NodeError, match="Did you mean 'sum'"):
        kw.run_node(slip, {"x": X})


@pytest.mark.parametrize(
    ("reach", "depth"),
    [(2, {0: 2, 1: 2}), ({-1: 3}, {0: 0, 1: 3}), (lambda p, i, t: {0: p["by"]}, {0: 4, 1: 0})],
)
def test_a_pack_declares_its_reach(reach, depth):
    @node("public_test.lag", reach=reach)
    def lag(x: Buffer, by: int = 4) -> Term:
        """Moves the rows."""
        return shifted(x, [by], "nearest")

    graph = kw.Graph()
    graph.add("output", {"x": graph.add(lag, {"x": graph.add("input", id="x")})})
    tile = Loaded(X[:35].reshape(5, 7))
    assert plan_tiles(graph.document, {"x": tile}, {0: 100, 1: 100}).depth == depth
