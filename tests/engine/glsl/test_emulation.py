"""64-bit arithmetic in 32-bit words gives the bits that hardware gives."""

import re
from dataclasses import replace

import numpy as np
import pytest

from kernelwire.codegen.emulation import emulated
from kernelwire.glsl import spirv
from kernelwire.gpu.device import device
from tests.nodes.agreement import run, sample

COUNT = 30_000
WIDE_TYPE = re.compile(r"\b(double|u?int64_t)\b")


@pytest.fixture(autouse=True)
def _emulating(monkeypatch):
    monkeypatch.setattr(device(), "limits", replace(device().limits, emulate_64_bits=True))


def doubles():
    """Pairs of any bits, of like size, that nearly cancel, that tie, and of the special values."""
    random = np.random.default_rng(0)
    bits = random.integers(0, 2**64, (2, COUNT), np.uint64)
    near = random.normal(size=(2, COUNT)) * 2.0 ** random.integers(-30, 30, (2, COUNT))
    short = (near.view(np.uint64) & ~np.uint64(2**26 - 1)).view(np.float64)
    cancelling = [near[0], -near[0] * (1 + random.integers(-9, 9, COUNT) * 2.0**-52)]
    whole = random.integers(1, 2**26, (2, COUNT)).astype(np.float64)
    ends = np.array(
        [0, 5e-324, 2.3e-308, 1e-45, 0.5, 1, 2.5, 2**52, 3.5e38, 1.7e308, np.inf, np.nan]
    )
    special = np.reshape(np.meshgrid(*[[*ends, *-ends]] * 2), (2, -1))
    tiny = near * [[1e-305], [1]]
    exact = [whole[0] ** 2, whole[0]]
    return np.hstack([bits.view(np.float64), near, short, cancelling, special, tiny, exact])


def computed(kind, inputs, params):
    result = run(kind, inputs, params)
    for launch in result.launches:
        assert not WIDE_TYPE.search(re.sub(r"//.*", "", launch.glsl()))
    return result["out"]


def assert_same_bits(got, expected):
    np.testing.assert_array_equal(got, expected, strict=True)
    np.testing.assert_array_equal(*(np.signbit(x[x == x]) for x in (got, expected)))


@pytest.mark.parametrize("op", ["add", "subtract", "multiply", "divide", "less_equal", "equal"])
def test_arithmetic_on_doubles(op):
    a, b = doubles()
    with np.errstate(all="ignore"):
        assert_same_bits(computed("math", {"a": a, "b": b}, {"op": op}), getattr(np, op)(a, b))


@pytest.mark.parametrize("op", ["sqrt", "floor", "ceil", "trunc", "round"])
def test_functions_of_doubles(op):
    a = doubles()[0]
    with np.errstate(all="ignore"):
        assert_same_bits(computed("math", {"a": a}, {"op": op}), getattr(np, op)(a))


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
@pytest.mark.parametrize("op", ["floor_divide", "mod", "multiply", "subtract", "less"])
def test_arithmetic_on_integers(op, dtype):
    a, b = (sample(COUNT, dtype, seed) for seed in (1, 2))
    a[::2] = (a * b)[::2] - (a % 2)[::2]
    with np.errstate(all="ignore"):
        assert_same_bits(computed("math", {"a": a, "b": b}, {"op": op}), getattr(np, op)(a, b))


@pytest.mark.parametrize("source", ["int32", "int64", "uint64"])
@pytest.mark.parametrize("target", ["float32", "float64"])
def test_integers_round_to_floats(source, target):
    x = sample(COUNT, source)
    assert_same_bits(computed("cast", {"x": x}, {"dtype": target}), x.astype(target))


def test_conversions_of_floats():
    wide = doubles()[0]
    with np.errstate(all="ignore"):
        narrow = wide.astype(np.float32)
    assert_same_bits(computed("cast", {"x": wide}, {"dtype": "float32"}), narrow)
    assert_same_bits(computed("cast", {"x": narrow}, {"dtype": "float64"}), narrow.astype(float))
    fitting = wide[abs(wide) < 2**63]
    assert_same_bits(computed("cast", {"x": fitting}, {"dtype": "int64"}), fitting.astype(np.int64))


@pytest.mark.parametrize("op", ["sum", "mean", "std", "prod"])
def test_float_statistics_are_carried_in_64_bits(op):
    x = np.float32([3e38, 3e38, -3e38, -3e38, 1e-30, 1e-30, 1e-30, 1e-30, 1e-30])
    got = computed("reduce", {"x": np.column_stack([x, x])}, {"op": op, "axis": 0})
    np.testing.assert_allclose(got, getattr(np, op)(x.astype(float)), 1e-6)


def shader(body):
    head = "#version 430\nlayout(local_size_x = 1) in;\n"
    return f"{head}layout(std430) buffer B {{ int64_t i; double d; float f; }};\n{body}"


def test_a_name_has_the_type_of_its_innermost_declaration():
    text = emulated(
        shader("""
        struct Pair { double first; int second; };
        double twice(double i) { return 2 * i; }
        void main() {
            Pair pair = Pair(1, 2);
            { float d = f + 1.0; f = d * d; }
            d += f > 0.0 ? twice(i) : pair.first / pair.second;
            double both[2] = double[](f, d);
            d = both[1] * both.length();
            i <<= pair.second << i;
        }""")
    )
    assert "f = d * d" in text
    assert "kw64_divide(pair.first, kw64_KwDouble(pair.second))" in text
    assert spirv.compile(text)


@pytest.mark.parametrize(
    "statement", ["d = smoothstep(0.0, 1.0, d);", "d = dvec2(d).x;", "i++;", "double e[1] = {d};"]
)
def test_what_the_library_lacks_is_left_to_the_driver(statement):
    text = shader(f"void main() {{ {statement} }}")
    assert emulated(text) == text
