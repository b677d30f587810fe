"""Which precision a function computes in, and how many of its digits are right."""

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.glsl import spirv
from kernelwire.glsl.operations import OPERATIONS
from tests.nodes.agreement import agrees, run, sample

pytestmark = pytest.mark.usefixtures("both_branches")


def any_floats(seed, size=50_000):
    """Normal floats of every magnitude."""
    values = np.random.default_rng(seed).integers(0, 2**32, size, np.uint32).view(np.float32)
    return np.where(np.isfinite(values) & (abs(values) > 1e-37), values, 1)


def ulps(op, function, *operands):
    """The largest error, in units in the last place."""
    operands = [np.asarray(operand, np.float32) for operand in operands]
    got = run("math", dict(zip("ab", operands, strict=False)), {"op": op})["out"]
    exact = function(*(operand.astype(np.float64) for operand in operands))
    return np.max(abs(got - exact) / np.spacing(abs(exact).astype(np.float32)))


@pytest.mark.parametrize(("op", "most"), [("sin", 2), ("cos", 2), ("tan", 5)])
def test_angles_of_any_size(op, most):
    nearest_to_a_right_angle = 16367173 * 2.0**72
    assert ulps(op, getattr(np, op), [*any_floats(0), nearest_to_a_right_angle]) < most


def test_powers_over_the_whole_range():
    generator = np.random.default_rng(0)
    bases = np.float32([*generator.uniform(0.5, 2, 50_000), *abs(any_floats(1))])
    bases = bases[bases != 1]
    assert ulps("pow", np.power, bases, generator.uniform(-85, 88, len(bases)) / np.log(bases)) < 1


def test_every_whole_power_that_a_float_holds_is_exact():
    pairs = [(b, n) for b in range(2, 4097) for n in range(1, 25) if b**n <= 2**24]
    assert ulps("pow", np.power, *zip(*pairs, strict=True)) == 0


def test_quotients_and_roots_are_rounded_to_the_nearest():
    a, b = (sample(50_000, seed=seed, special=False) for seed in (0, 1))
    assert ulps("divide", np.divide, a, b) < 0.501
    assert ulps("sqrt", np.sqrt, abs(a)) < 0.501


def test_tiny_numbers_divide_and_have_roots():
    tiny = np.geomspace(2e-38, 1e-25, 5000)
    assert ulps("divide", np.divide, tiny, tiny[::-1]) < 3
    assert ulps("divide", np.divide, tiny * 7e10, np.full(5000, 3e10)) < 3
    assert ulps("sqrt", np.sqrt, tiny) < 3


def test_remainders_at_and_beside_whole_quotients():
    b = sample(20_000, special=False)
    a = b * np.geomspace(1, 1e8, len(b)).round().astype(np.float32)
    near = np.concatenate([a, np.nextafter(a, 0), np.nextafter(a, 2 * a)])
    agrees("math", {"a": near, "b": np.tile(b, 3)}, {"op": "mod"})


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_single_precision_needs_no_64_bit_type(dtype):
    calls = [
        f"{op}({', '.join('abc'[: about.arity])})"
        for op, about in OPERATIONS.items()
        if np.dtype(dtype).kind in "".join(about.code)
    ]
    inputs = {port: sample(3, dtype) for port in "abc"}
    (launch,) = run("expression", inputs, {"expression": " + ".join(calls)}).launches
    module = spirv.disassemble(launch.spirv())
    assert "OpCapability Float64" not in module
    assert "OpCapability Int64" not in module


@pytest.mark.parametrize("exponent", [2, 2.0, 0, 1, 3, -1, -2, 7])
def test_a_whole_power_of_float64_is_float64(exponent):
    a = np.array([1 + 1e-10, -1e30, 0.1, 0, -0.0, np.inf, -np.inf, np.nan])
    result = run("expression", {"a": a}, {"expression": f"a ** {exponent}"})
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(result["out"], a**exponent, 1e-15, strict=True)
    assert not result.warnings


@pytest.mark.parametrize("dtype", ["bool", "int32", "uint32", "int64", "uint64"])
def test_float64_to_the_power_of_an_integer_array(dtype):
    counts = np.array([0, 1, 5, 40, 2**31 - 1]).astype(dtype)
    a, b = np.meshgrid([1 + 1e-10, -1, -1.5, 0.3], counts)
    b = np.concatenate([b, -b]) if b.dtype.kind == "i" else b
    agrees("math", {"a": np.resize(a, b.shape), "b": b}, {"op": "pow"}, tolerance=1e-6)


@pytest.mark.parametrize(
    ("text", "lost", "fine"),
    [
        ("exp(a)", 89, [88, 710, -1e300]),
        ("exp2(a)", 128, [127.9, 1024]),
        ("cosh(a)", -90, [89.4, 711]),
        ("a ** 2.5", 1e20, [1e15, 0]),
        ("power(10, a)", 39, [38, 309]),
        ("log(a)", 1e39, [1e38, 0, -1e39]),
        ("log10(a)", 1e-50, [1e-37]),
        ("sin(a)", -1e39, [1e38]),
        ("atan2(1, a)", 1e39, [1e38]),
    ],
)
def test_overflow_that_is_only_due_to_float32_is_warned_of(text, lost, fine):
    def warnings(*values):
        a = np.array([*values, np.nan, np.inf, -np.inf])
        return run("expression", {"a": a}, {"expression": text}).warnings

    (warning,) = warnings(*fine, lost)
    assert "computes in float32" in str(warning)
    assert not warnings(*fine)


def test_the_math_node_warns_too_and_float32_pays_nothing():
    assert run("math", {"a": np.float64([100])}, {"op": "exp"}).warnings
    narrow = run("math", {"a": np.float32([100, 1])}, {"op": "exp"})
    assert (len(narrow.launches), len(narrow.warnings)) == (1, 0)


@pytest.mark.parametrize("text", ["sin(a + b)", "a ** b", "a % b"])
def test_long_functions_four_elements_a_thread(text):
    """`make test-drivers` holds these shaders to its strictest limit."""
    inputs = {"a": sample(8192), "b": sample(8192, seed=1)}
    agrees("expression", inputs, {"expression": text}, tolerance=1e-6)


def test_roots_of_float64_are_correctly_rounded():
    rng = np.random.default_rng(0)
    squares = rng.integers(0, 2**26, 9_999).astype(np.float64) ** 2
    spread = np.exp(rng.uniform(-640, 709, 50_000))
    x = np.concatenate([squares, np.nextafter(squares[squares > 0], 0), spread, [0, -0.0, np.inf]])
    assert run("math", {"a": x}, {"op": "sqrt"})["out"].tobytes() == np.sqrt(x).tobytes()


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_long_integers_of_any_size_divide_exactly(dtype):
    rng, shape = np.random.default_rng(0), (2, 20_000)
    shifts = rng.integers(0, 64, shape, dtype)
    a, b = rng.integers(0, 2**64, shape, "uint64").view(dtype) >> shifts
    with np.errstate(all="ignore"):
        # Whole multiples and their neighbours, where an estimate that is too large would show.
        a[::2] = (a // b * b - shifts[0] % 2)[::2]
        a[:2], b[0], b[1] = np.iinfo(dtype).max, 1, np.iinfo(dtype).max
        for op in ("floor_divide", "mod"):
            out = run("math", {"a": a, "b": b}, {"op": op})["out"]
            np.testing.assert_array_equal(out, getattr(np, op)(a, b))


def test_the_check_for_overflow_shares_a_launch_unless_there_is_a_setting():
    given = {"a": kw.upload(np.linspace(0, 100, 5003), "float64")}
    shared, apart = (
        kw.run_node("math", given, {"op": "exp"}, dispatch=setting)
        for setting in (None, {"local": [32]})
    )
    assert shared.warnings == apart.warnings != []
    assert shared["out"].tobytes() == apart["out"].tobytes()
    assert len(shared.launches) == 1
    assert "kw_exp(" in apart.launches[-1].glsl().split("store_results")[1]
