"""Reductions of the same data along the same lines share their launches."""

import numpy as np
import pytest

import kernelwire as kw
from tests.nodes.primitive.twins import values


def graph_of(*ops, axis=None, dispatch=None):
    graph = kw.Graph()
    x = graph.add("input", id="x")
    for op in ops:
        graph.add("reduce", {"x": x}, {"op": op, "axis": axis}, id=f"the_{op}", dispatch=dispatch)
        graph.add("output", {"x": f"the_{op}"}, id=op)
    return graph


def launches(function, *arrays):
    """The launches of a function's graph, once its result is seen to be NumPy's."""
    traced = kw.jit(function)
    np.testing.assert_allclose(traced(*arrays), function(*arrays), 1e-4, 1e-5)
    return traced.graph(*arrays).run(dict(zip("xy", arrays, strict=False))).launches


@pytest.mark.parametrize("dtype", ["float32", "int32", "int64"])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((5001,), None), ((40, 50, 3), [0, 1]), ((3, 40, 52), [1, 2]), ((99, 70), 0)],
)
def test_siblings_take_the_launches_of_one_and_give_the_same_bits(shape, axis, dtype):
    x = values(shape, dtype, special=[np.nan] if axis == 0 else [])
    graph = graph_of("mean", "std", "min", axis=axis)
    joined, apart = graph.run({"x": x}), kw.Session(graph).run({"x": x}, fuse=False)
    assert len(joined.launches) == len(graph_of("min", axis=axis).run({"x": x}).launches)
    assert joined.nodes["the_min"].status == "fused"
    assert all(apart.nodes[f"the_{op}"].launches for op in ("mean", "std", "min"))
    for op in ("mean", "std", "min"):
        np.testing.assert_array_equal(joined[op], apart[op])


def test_the_work_before_siblings_fuses_into_their_one_read():
    def spread(x, y):
        both = x * y
        return both.max() - both.min()

    found = launches(spread, values(60), values(60, seed=1))
    assert [launch.kernel for launch in found] == ["reduce", "elementwise"]


def test_a_sum_and_a_sum_of_squares_are_siblings():
    found = launches(lambda x: (x * x).sum(0) + x.sum(0), values((60, 3)))
    assert [launch.kernel for launch in found].count("reduce") == 1


def test_a_reduction_is_no_sibling_of_one_that_it_needs():
    def skew(x):
        return ((x - x.mean(0)) ** 3).sum(0) / x.std(0) + (x / x.max(0)).min(0)

    assert [launch.kernel for launch in launches(skew, values((60, 3)))].count("reduce") == 2


def test_more_siblings_than_one_launch_can_bind():
    def moments(x):
        return np.stack([(np.abs(x) ** (k / 10)).sum() for k in range(20)])

    assert 1 < [launch.kernel for launch in launches(moments, values(60))].count("reduce") < 10


def test_a_dispatch_setting_keeps_a_node_its_launch():
    result = graph_of("min", "max", dispatch={"local": [32]}).run({"x": values(1000)})
    assert [result.nodes[id].launches[0].local[0] for id in ("the_min", "the_max")] == [32, 32]
