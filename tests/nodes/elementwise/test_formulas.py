import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes
from scipy import ndimage

import kernelwire as kw
from kernelwire.glsl.operations import OPERATIONS
from tests.nodes.agreement import SETTINGS, SIZES, Picture, agrees, assert_same, run, sample

pytestmark = pytest.mark.usefixtures("both_branches")

MODES = ["reflect", "nearest", "mirror", "wrap", "constant"]
LAPLACE = "u[-1, 0] + u[1, 0] + u[0, -1] + u[0, 1] - 4 * u"


@pytest.mark.parametrize("size", SIZES)
def test_sizes(size):
    a, b = sample(size), sample(size, seed=1)
    agrees("math", {"a": a, "b": b}, {"op": "max"})
    agrees("expression", {"a": a, "b": b}, {"expression": "where(a > 0, a * b, b % 3) + index"})
    agrees("stencil", {"u": a}, {"expression": "u[-1] - u[2]"})


@pytest.mark.parametrize("dispatch", SETTINGS)
def test_settings(dispatch):
    u = Picture(sample((9, 17, 3)))
    agrees("math", {"a": u, "b": sample(3)}, {"op": "multiply"}, dispatch)
    agrees("stencil", {"u": u}, {"expression": LAPLACE, "mode": "wrap"}, dispatch)


@given(mutually_broadcastable_shapes(num_shapes=3, max_dims=3, min_side=0, max_side=5))
def test_broadcasting(shapes):
    parts = zip("abc", shapes.input_shapes, strict=True)
    agrees("math", {port: sample(shape, seed=ord(port)) for port, shape in parts}, {"op": "fma"})


@pytest.mark.parametrize(
    ("op", "a", "b", "dtype"),
    [
        ("add", "int32", 1, "int32"),
        ("add", "int32", 0.5, "float32"),
        ("add", "int64", "float32", "float32"),
        ("add", "int32", "uint32", "int64"),
        ("add", "bool", "bool", "bool"),
        ("add", "float64", 0.1, "float64"),
        ("multiply", "complex64", "float32", "complex64"),
        ("divide", "int32", "int32", "float32"),
        ("atan2", "float64", "float64", "float32"),
        ("less", "uint32", "int32", "bool"),
    ],
)
def test_types_meet_as_promised(op, a, b, dtype):
    inputs = {"a": sample(9, a, 1, False), "b": sample(9, b, 2, False) if isinstance(b, str) else b}
    assert agrees("math", inputs, {"op": op}, tolerance=1e-6)["out"].dtype == dtype


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-1 < a <= 1 and not a == 0", lambda a: (a > -1) & (a <= 1) & (a != 0)),
        ("a if a > 0 else -a ** 2", lambda a: np.where(a > 0, a, -(a**2))),
        ("a * 0 + index % width + height * n", lambda a: a * 0 + np.arange(7, dtype="f4") + 5 * 35),
        ("maximum(a, 2 * pi / 7)", lambda a: np.maximum(a, 2 * np.pi / 7)),
        ("complex(0, 1) * a", lambda a: 1j * a),
    ],
)
def test_expressions_mean_what_python_does(text, expected):
    a = sample((5, 7), special=False)
    assert_same(agrees("expression", {"a": a}, {"expression": text})["out"], expected(a))


def test_bare_integers_do_not_wrap_around():
    out = run("expression", {"a": [3e20]}, {"expression": "a / 10 ** 20 + 2 ** -1"})["out"]
    assert_same(out, np.array([3.5], np.float32), 1e-6)
    mask = run("expression", {}, {"expression": "(1 << 63) + 1"})["out"]
    assert_same(mask, np.array(2**63 + 1, np.uint64))


def test_a_wire_takes_the_place_of_a_known_name():
    out = run("expression", {"a": [1, 2], "n": 10}, {"expression": "a * n + width"})["out"]
    assert out.tolist() == [12, 22]


@pytest.mark.parametrize("mode", MODES)
def test_a_stencil_is_scipys_correlation(mode):
    u = sample((12, 20), special=False)
    out = run("stencil", {"u": u}, {"expression": LAPLACE, "mode": mode, "cval": 2.5})["out"]
    assert_same(out, ndimage.laplace(u, mode=mode, cval=2.5), 1e-5)


@given(
    st.lists(st.tuples(st.integers(1, 8), st.integers(-9, 9)), min_size=1, max_size=3),
    st.sampled_from(MODES),
)
def test_neighbours_at_any_distance(axes, mode):
    shape, offsets = zip(*axes, strict=True)
    params = {"expression": f"u{list(offsets)}", "mode": mode, "cval": 3.0}
    assert agrees("stencil", {"u": sample(shape, "int32")}, params)["out"].dtype == np.int32


def test_inputs_are_broadcast_before_they_move():
    inputs = {"u": sample((4, 5)), "row": sample(5, seed=1), "k": 2}
    params = {"expression": "u + row[0, 1] + k[1, 0]", "mode": "constant", "cval": 0.5}
    agrees("stencil", inputs, params)


def test_fusing_changes_no_bit():
    graph = kw.Graph()
    x = graph.add("input", id="x")
    ops = [op for op in OPERATIONS if OPERATIONS[op].single and op != "complex"]
    for op in [*ops, "divide", "sqrt", "mod", "fma"]:
        before = graph.add("expression", {"x": x}, {"expression": "x * 0.3 + 0.1"})
        subject = graph.add("math", {"a": before, "b": x, "c": 0.7}, {"op": op})
        after = graph.add("expression", {"y": subject}, {"expression": "y * 1.7 - 0.2"})
        graph.add("output", {"x": after}, id=op)
    inputs = {"x": sample(2000) * 3}
    fused, apart = graph.run(inputs), graph.run(inputs, fuse=False)
    assert len(fused.launches) < len(apart.launches) / 2
    for op in fused:
        np.testing.assert_array_equal(fused[op], apart[op], op)


@pytest.mark.parametrize(
    ("kind", "inputs", "params", "cause"),
    [
        ("math", {"a": [1]}, {"op": "add"}, "needs the input 'b'"),
        ("math", {"a": [1, 2], "b": [1, 2, 3]}, {}, "do not fit"),
        ("math", {"a": [1.0], "b": 1}, {"op": "shift_left"}, "not defined for float32"),
        ("math", {"a": [1]}, {"op": "sine"}, "'sin'"),
        ("expression", {"a": [1]}, {"expression": "sqr(a)"}, "'sqrt'"),
        ("expression", {"a": [1]}, {"expression": "a[1]"}, "stencil"),
        ("expression", {}, {"expression": "9 ** 9 ** 9"}, "no number"),
        ("stencil", {"a": [1]}, {"expression": "a[1, 1]"}, "2 axes"),
    ],
)
def test_refusals(kind, inputs, params, cause):
    with pytest.raises(kw.KernelwireError, match=cause):
        run(kind, inputs, params)


@pytest.mark.parametrize("text", ["a ^ 2", "a > 0 & a < 1", "a < 0 | a > 1", "~a > 0"])
def test_bitwise_operators_refuse_floats_as_numpy_does(text):
    with pytest.raises(kw.KernelwireError, match="takes integers or booleans, not floats"):
        run("expression", {"a": sample(4)}, {"expression": text})


def test_nan_and_inf_are_known():
    params = {"expression": "where((a > 0) & (a < inf), -inf, nan)"}
    result = run("expression", {"a": np.float32([1, -1, np.inf])}, params)
    assert_same(result["out"], np.float32([-np.inf, np.nan, np.nan]))
