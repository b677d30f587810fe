"""Every operation on every type that it takes, at its special values and across its range."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.dtypes import GLSL_TYPES
from kernelwire.glsl.operations import OPERATIONS
from tests.nodes.agreement import add_inputs, agrees, assert_same, run, sample, twin

pytestmark = pytest.mark.usefixtures("both_branches")

# Denormal results are left out: a GPU may flush them to zero.
FLOATS = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7, 49, 88.5, 89, 127.5, 1e4, 1e-15, 1e20, np.inf]
INTEGERS = [0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 65]
EXACT = {
    *("add", "subtract", "multiply", "mod", "min", "max", "step", "negate", "abs", "sign", "clip"),
    *("floor", "ceil", "round", "trunc", "fract", "where", "fma", "mix"),
}


def special(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
        signed = [-number for number in INTEGERS] if least else []
        return np.array([*INTEGERS, *signed, least, least + 1, most - 1, most], dtype)
    if dtype.kind == "c":
        return np.array([complex(a, b) for a in (0, 1, -2, 0.5) for b in (0, 1, -2)], dtype)
    return np.array([*FLOATS, *(-float(number) for number in FLOATS), np.nan], dtype)


def spread(dtype, seed):
    values = sample(4000, dtype, seed, special=False)
    if dtype.kind == "f":
        values *= 10 ** np.random.default_rng(seed + 9).uniform(-3, 4, 4000)
    return values


def takes(op, dtype):
    try:
        return OPERATIONS[op].computes_in(op, dtype) == dtype
    except kw.KernelwireError:
        return False


@pytest.mark.parametrize("arity", [1, 2, 3])
@pytest.mark.parametrize("dtype", GLSL_TYPES, ids=str)
def test_operations(dtype, arity):
    grids = np.meshgrid(*[special(dtype)] * arity)
    inputs = {
        port: np.concatenate([grid.ravel(), spread(dtype, seed)])
        for seed, (port, grid) in enumerate(zip("abc", grids, strict=False))
    }
    ops = [op for op, about in OPERATIONS.items() if about.arity == arity and takes(op, dtype)]
    graph = kw.Graph()
    wires, arrays = add_inputs(graph, inputs)
    # One element a thread keeps the shaders short.
    for op in ops:
        node = graph.add("math", wires, {"op": op}, dispatch={"local": [64]})
        graph.add("output", {"x": node}, id=op)
    result = graph.run(arrays)
    wrong = []
    for op in ops:
        operands = inputs
        kept = np.ones(len(inputs["a"]), bool)
        if op == "pow" and dtype.kind == "i":
            kept = inputs["b"] >= 0
            operands = {port: array[kept] for port, array in inputs.items()}
        got, expected = result[op][kept], twin("math", operands, {"op": op})
        if dtype.kind == "c" and expected.dtype.kind == "c":
            # Which part of a complex infinity is NaN differs between NumPy's own builds.
            got, expected = (np.where(np.isfinite(z), z, np.nan) for z in (got, expected))
        exact = op in EXACT and dtype.kind != "c"
        try:
            assert_same(got, expected, 0 if exact else 1e-15 if dtype == "float64" else 1e-5)
            if dtype.kind == expected.dtype.kind == "f" and op not in ("min", "max", "clip"):
                zeros = (expected == 0) & (got == 0) & (op != "smoothstep")
                assert_same(np.signbit(got[zeros]), np.signbit(expected[zeros]))
        except AssertionError as error:
            wrong.append(f"{op}: {error}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("order", ["aa", "aab", "aba", "baa", "aaa"])
def test_one_wire_into_several_operands(order, dtype):
    a, b = (grid.ravel() for grid in np.meshgrid(*[special(np.dtype(dtype))] * 2))
    inputs, ports = {"a": a, "b": b}, dict(zip("abc", order, strict=False))
    ops = [op for op in OPERATIONS if OPERATIONS[op].arity == len(order) and takes(op, a.dtype)]
    graph = kw.Graph()
    wires, arrays = add_inputs(graph, inputs)
    for op in ops:
        operands = {port: wires[name] for port, name in ports.items()}
        node = graph.add("math", operands, {"op": op}, dispatch={"local": [64]})
        graph.add("output", {"x": node}, id=op)
    result = graph.run(arrays)
    for op in ops:
        expected = twin("math", {port: inputs[name] for port, name in ports.items()}, {"op": op})
        np.testing.assert_allclose(result[op], expected, 1e-5, 1e-5, err_msg=op, strict=True)


def test_tangent_next_to_every_pole_up_to_1e4():
    poles = ((np.arange(3200) + 0.5) * np.pi).astype(np.float32)
    near = np.concatenate([poles, np.nextafter(poles, 0), -np.nextafter(poles, np.inf)])
    agrees("math", {"a": near}, {"op": "tan"}, tolerance=2e-6)


def test_sine_of_huge_angles():
    angles = np.geomspace(1e4, 3e38, 3000).astype(np.float32)
    agrees("math", {"a": angles}, {"op": "sin"}, tolerance=3e-7)


def test_powers_near_the_top_of_the_range():
    bases = np.geomspace(1.001, 1e4, 3000).astype(np.float32)
    exponents = (88 / np.log(bases)).astype(np.float32)
    agrees("math", {"a": bases, "b": exponents}, {"op": "pow"}, tolerance=3e-7)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_whole_quotients_and_roots_are_exact(dtype):
    a, b = np.indices((1000, 1000), dtype) + 1
    assert_same(run("math", {"a": a * b, "b": b}, {"op": "divide"})["out"], a)
    assert_same(run("math", {"a": a * a}, {"op": "sqrt"})["out"], a)


def test_whole_powers_and_logarithms_are_exact():
    bases, exponents = np.indices((21, 8), np.float32)
    agrees("math", {"a": bases[:, :6] - 10, "b": exponents[:, :6]}, {"op": "pow"})
    twos = np.arange(-126, 128, dtype=np.float32)
    agrees("math", {"a": twos}, {"op": "exp2"})
    assert_same(run("math", {"a": np.exp2(twos)}, {"op": "log2"})["out"], twos)


@pytest.mark.parametrize("half", [0.5, np.full(2, 0.5, np.float32)])
def test_a_power_of_one_half_is_the_same_however_it_is_given(half):
    inputs = {"a": np.array([-np.inf, 4], np.float32), "b": half}
    assert run("math", inputs, {"op": "pow"})["out"].tolist() == [np.inf, 2]
    agrees("math", inputs, {"op": "pow"})


@pytest.mark.parametrize(("dtype", "reach"), [("float32", 30), ("float64", 280)])
def test_remainders_are_exact_at_any_ratio(dtype, reach):
    a, b = (10 ** np.random.default_rng(0).uniform(-reach, reach, (2, 3000))).astype(dtype)
    agrees("math", {"a": a * np.resize([1, -1], 3000).astype(dtype), "b": b}, {"op": "mod"})


def test_the_largest_floats_divide():
    a, b = np.meshgrid(*[np.array([3e38, -1e38, 4e37], np.float32)] * 2)
    agrees("math", {"a": a, "b": b}, {"op": "divide"}, tolerance=3e-7)


def test_a_negative_power_of_an_integer_is_its_whole_part():
    inputs = {"a": np.array([1, -1, -1, 2, 0], "i4"), "b": np.array([-3, -3, -2, -1, -1], "i4")}
    assert run("math", inputs, {"op": "pow"})["out"].tolist() == [1, -1, 1, 0, 0]


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [("int32", "int64"), ("uint32", "int64"), ("int32", "uint64"), ("uint32", "uint64")],
)
def test_integers_that_are_widened_in_the_same_launch(narrow, wide):
    a, b = (g.ravel() for g in np.meshgrid(special(np.dtype(narrow)), special(np.dtype(wide))))
    graph = kw.Graph()
    wires, arrays = add_inputs(graph, {"a": a, "b": b})
    expected = {}
    for op, about in OPERATIONS.items():
        orders = {1: ["a"], 2: ["ab", "ba"], 3: ["baa"]}[about.arity]
        for order in orders if takes(op, np.dtype(wide)) and op != "pow" else ():
            # A cast with one reader always fuses into it.
            ports = wires | {"a": graph.add("cast", {"x": wires["a"]}, {"dtype": wide})}
            node = graph.add(
                "math", dict(zip("abc", map(ports.get, order), strict=False)), {"op": op}
            )
            operands = [a.astype(wide) if name == "a" else b for name in order]
            with np.errstate(all="ignore"):
                expected[graph.add("output", {"x": node}, id=f"{op} {order}")] = about.twin(
                    *operands
                )
    result = graph.run(arrays)
    assert [id for id, values in expected.items() if (result[id] != values).any()] == []


def test_the_sign_of_an_int64_can_be_compared_in_the_same_launch():
    a = np.int64([-5, 3, 0])
    assert_same(run("expression", {"a": a}, {"expression": "a // sign(sign(a))"})["out"], abs(a))


@pytest.mark.parametrize("op", ["log1p", "expm1", "erf", "cbrt"])
def test_small_arguments_keep_their_digits(op):
    a = np.r_[np.geomspace(1e-30, 80, 4000), -np.geomspace(1e-30, 0.999, 4000)].astype(np.float32)
    inputs, params = {"a": a}, {"op": op}
    np.testing.assert_allclose(
        run("math", inputs, params)["out"], twin("math", inputs, params), 2e-6
    )


def test_whole_cube_roots_are_exact():
    a = np.arange(-255, 256, dtype=np.float32)
    assert_same(run("math", {"a": a * a * a}, {"op": "cbrt"})["out"], a)


@pytest.mark.parametrize(
    "op", ["arctan2", "maximum", "power", "negative", "rint", "left_shift", "invert", "logical_xor"]
)
def test_numpy_spellings(op):
    function = getattr(np, op)
    inputs = dict(zip("ab"[: function.nin], np.int32([[2, 0, 7], [1, 3, 0]]), strict=False))
    text = f"np.{op}({', '.join(inputs)})"
    for result in (
        run("math", inputs, {"op": op}),
        run("expression", inputs, {"expression": text}),
    ):
        np.testing.assert_allclose(result["out"], function(*inputs.values()), 1e-6)


def test_the_truth_of_a_signed_and_an_unsigned_integer():
    inputs = {"a": np.int64([-1, -1, 0]), "b": np.uint64([0, 5, 5])}
    assert run("math", inputs, {"op": "logical_and"})["out"].tolist() == [False, True, False]
