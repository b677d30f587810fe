"""Moves of elements, one upon another, at sizes where kernels load four at a time."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kernelwire as kw
from kernelwire.kernel import Buffer, Term, shifted, strided, strides, term
from tests.building import graph, node, output

PADS = {"reflect": "symmetric", "mirror": "reflect", "nearest": "edge", "wrap": "wrap"}
SHAPES = [(4096,), (4099,), (64, 68), (67, 65), (33, 32, 4), (40, 36, 3), (1, 4100), (4100, 1)]

MOVES = st.one_of(
    st.tuples(
        st.just("shift"),
        st.lists(st.sampled_from([-70, -5, -4, -1, 0, 1, 3, 4]), min_size=3, max_size=3),
        st.sampled_from([*PADS, "constant"]),
    ),
    st.tuples(st.just("slice"), st.integers(0, 2), st.sampled_from([(1, 1), (4, 1), (0, -1)])),
    st.tuples(st.just("transpose"), st.none(), st.none()),
    st.tuples(st.just("add_row"), st.none(), st.none()),
)


def in_numpy(x, kind, a, b):
    if kind == "shift":
        padded = np.pad(x, 70, PADS.get(b, b))
        return padded[tuple(slice(70 + s, 70 + s + n) for s, n in zip(a, x.shape, strict=False))]
    if kind == "slice":
        start = min(b[0], x.shape[a % x.ndim] - 1)
        return x[(slice(None),) * (a % x.ndim) + (slice(start or None, None, b[1]),)]
    return x.T if kind == "transpose" else x + x[0]


def in_terms(x, kind, a, b):
    steps, shape = strides(x.shape), list(x.shape)
    if kind == "shift":
        return shifted(x, a[: x.ndim], b)
    if kind == "slice":
        axis = a % x.ndim
        start = min(b[0], shape[axis] - 1) if b[1] > 0 else shape[axis] - 1
        offset = start * steps[axis]
        shape[axis] -= start * (b[1] > 0)
        steps[axis] *= b[1]
        return strided(x, tuple(shape), steps, offset)
    if kind == "transpose":
        return strided(x, x.shape[::-1], steps[::-1])
    return x + strided(x, x.shape[1:], steps[1:])


@kw.node("tests.moves")
def moves(x: Buffer, steps: list) -> Term:
    value = term(x)
    for step in steps:
        value = in_terms(value, *step)
    return value + 1


@settings(max_examples=120)
@given(
    st.sampled_from(SHAPES), st.lists(MOVES, min_size=1, max_size=3), st.sampled_from(["i4", "i8"])
)
def test_moves(shape, steps, dtype):
    x = expected = np.arange(np.prod(shape), dtype=dtype).reshape(shape)
    for step in steps:
        expected = in_numpy(expected, *step)
    np.testing.assert_array_equal(
        kw.run_node(moves, {"x": x}, {"steps": steps})["out"], expected + 1
    )


@pytest.mark.parametrize("per_thread", [4, 8, 16])
@pytest.mark.parametrize("shape", [(1, 1), (3, 43), (64, 68)])
def test_threads_that_take_fours_by_turns(shape, per_thread):
    u = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    params = {"expression": "u + u[1, -1]", "mode": "wrap"}
    result = kw.run_node(
        "stencil", {"u": u}, params, dispatch={"local": [8], "per_thread": per_thread}
    )
    np.testing.assert_array_equal(result["out"], u + np.roll(u, (-1, 1), (0, 1)))
    if shape == (1, 1):
        assert result.launches[0].idle == 7


@pytest.mark.parametrize("size", [5, 5000])
def test_more_inputs_than_a_launch_can_bind(size):
    inputs = {f"a{i}": np.full(size, i, np.int32) for i in range(40)}
    result = kw.run_node("expression", inputs, {"expression": " + ".join(inputs)})
    np.testing.assert_array_equal(result["out"], np.full(size, 780))


def test_the_deepest_expression():
    result = kw.run_node("expression", {"a": np.arange(3)}, {"expression": "a" + " + a" * 99})
    assert result["out"].tolist() == [0, 100, 200]


@pytest.mark.parametrize("zero", ["k ^ k", "k < k", "imag(x)", "imag(complex(x, 0)) + index"])
def test_nan_times_a_zero_that_the_compiler_could_see(zero):
    inputs = {"x": np.array([np.nan], np.float32), **({"k": np.array([3])} if "k" in zero else {})}
    assert np.isnan(kw.run_node("expression", inputs, {"expression": f"({zero}) * x"})["out"])


@pytest.mark.parametrize("op", ["equal", "not_equal", "less", "greater_equal"])
def test_uint64_compares_exactly_with_signed(op):
    a, b = np.array([2**53 + 1, 5, 2**64 - 1], "u8"), np.array([2**53, 5, -1], "i8")
    for one, other in [(a, b), (b, a)]:
        result = kw.run_node("math", {"a": one, "b": other}, {"op": op})
        np.testing.assert_array_equal(result["out"], getattr(np, op)(one, other))


def test_work_that_loops_is_not_cut_short_inside_a_reduction():
    a, graph = np.full(300_000, 2**40 + 5), kw.Graph()
    power = graph.add("math", {"a": 3, "b": graph.add("input", id="a")}, {"op": "pow"})
    graph.add("output", {"x": graph.add("reduce", {"x": power})}, id="out")
    assert graph.run({"a": a})["out"] == (3**a).sum()


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">="])
def test_a_choice_by_a_comparison_with_nan(sign):
    inputs = {"a": np.array([np.nan, 1], np.float32), "b": np.array([1, np.nan], np.float32)}
    result = kw.run_node("expression", inputs, {"expression": f"where(a {sign} b, a, 2)"})
    assert result["out"].tolist() == [2, 2]


@pytest.mark.parametrize(
    ("kind", "shape", "params", "expected"),
    [("label", [3, 4], {}, np.ones((3, 4))), ("color", [2, 2], {"to": "rgba"}, np.ones((2, 2, 4)))],
)
def test_a_constant_fuses_into_a_kernel_that_indexes_its_vectors(kind, shape, params, expected):
    ones = node("fill", shape=shape, value=1)
    result = graph(ones=ones, it=node(kind, {"x": "ones"}, **params), out=output("it")).run()
    np.testing.assert_array_equal(result["out"], expected)
