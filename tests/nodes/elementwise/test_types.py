"""Result types, held against NumPy and the exceptions under "Values" in docs/format.md.

The twins share the engine's rules for types, so they cannot catch a wrong one. Nothing here reads
those rules: the operations are listed here, and the table only shows that none is missed.
"""

from itertools import product

import numpy as np
import pytest

import kernelwire as kw
from kernelwire.glsl.operations import OPERATIONS
from kernelwire.ir.buffer import promised
from kernelwire.kernel import Form, apply
from tests.nodes.agreement import run

TYPES = ["bool", "int32", "uint32", "int64", "uint64", "float32", "float64", "complex64"]
ARRAYS = [np.ones(2, name) for name in TYPES]
BARE = [True, 2, 2.0, 2.5]


def namesakes(names, **others):
    return {name: getattr(np, name) for name in names.split()} | others


ARITHMETIC = namesakes(
    "add subtract multiply divide floor_divide mod less less_equal greater greater_equal equal "
    "not_equal abs sign floor ceil trunc sqrt isnan isfinite isinf logical_and logical_or "
    "logical_xor logical_not",
    min=np.minimum,
    max=np.maximum,
    negate=np.negative,
    shift_left=np.left_shift,
    shift_right=np.right_shift,
)
FUNCTIONS = namesakes(
    "pow exp exp2 log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh log1p expm1 hypot "
    "cbrt",
    erf=lambda x: np.float32(0),
    angle=lambda x: np.float32(0),
)
BITWISE = {"and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor, "not": np.invert}
# What is not one of NumPy's ufuncs, as a formula that has the same type.
FORMULAS = {
    "round": lambda x: x if x.dtype == bool else np.round(x),
    "conj": lambda x: x.conj(),
    "real": lambda x: x.real,
    "imag": lambda x: x.imag,
    "fract": lambda x: x / 1,
    "step": lambda edge, x: edge / x,
    "fma": lambda a, b, c: np.result_type(a, b, c, *promoted_bool(a, b, c)).type(0),
    "mix": lambda a, b, t: np.result_type(a, b, t, 1.0).type(0),
    "clip": lambda x, low, high: np.result_type(x, low, high).type(0),
    "where": lambda test, a, b: np.where(test, a, b),
    "inverse_sqrt": lambda x: np.float32(0),
    "smoothstep": lambda low, high, x: np.float32(0),
    "complex": lambda a, b: np.complex64(0),
}
NOT_COMPLEX = {
    *("less", "less_equal", "greater", "greater_equal", "min", "max", "clip", "round", "fract"),
    *("exp2", "log2", "log10", "asin", "acos", "atan", "step", "mix", "inverse_sqrt"),
    *("smoothstep", "complex", "log1p", "expm1", "erf"),
}
NUMPY = ARITHMETIC | FUNCTIONS | BITWISE | FORMULAS


def promoted_bool(*operands):
    return [np.int32] if np.result_type(*operands) == np.bool_ else []


def documented(op, operands):
    """The name of the result's type, or None where the operation is refused."""
    values = operands[1:] if op == "where" else operands
    arrays = {value.dtype.name for value in values if isinstance(value, np.ndarray)}
    kinds = {np.asarray(value).dtype.kind for value in values}
    if "c" in kinds and op in NOT_COMPLEX:
        return None
    if op in BITWISE and kinds & {"f", "c"}:
        return "bool"
    # The one pair of integer types that no integer type holds.
    mixed = "uint64" in arrays and bool(arrays & {"int32", "int64"}) and "f" not in kinds
    if op in BITWISE and mixed:
        return "uint64"
    if op in ("subtract", "negate", "sign") and kinds == {"b"}:
        return "int32"
    try:
        with np.errstate(all="ignore"):
            dtype = NUMPY[op](*operands).dtype
    except TypeError:
        return None
    if dtype.kind == "c":
        return "complex64"
    if dtype.kind in "iu":
        return dtype.name if arrays - {"bool"} else "int32"
    if dtype.kind == "b":
        return "bool"
    if op in FUNCTIONS or op in ("inverse_sqrt", "smoothstep"):
        last = operands[-1]
        whole = np.asarray(last).dtype.kind in "biu" or (isinstance(last, float) and last % 1 == 0)
        of_doubles = getattr(operands[0], "dtype", None) == np.float64
        return "float64" if op == "pow" and of_doubles and whole else "float32"
    return "float64" if "float64" in arrays or mixed else "float32"


def given(op, operands):
    terms = [promised(Form(v.shape, v.dtype)) if np.ndim(v) else v for v in operands]
    try:
        return apply(op, *terms).dtype.name
    except kw.KernelwireError:
        return None


def test_every_operation_is_listed():
    assert NUMPY.keys() == OPERATIONS.keys()


@pytest.mark.parametrize("op", NUMPY)
def test_result_types(op):
    arity = getattr(NUMPY[op], "nin", None) or NUMPY[op].__code__.co_argcount
    wrong = []
    for operands in product(ARRAYS + BARE, repeat=arity):
        if any(map(np.ndim, operands[op == "where" :])):
            got, expected = given(op, operands), documented(op, operands)
            if got != expected:
                names = [str(getattr(operand, "dtype", operand)) for operand in operands]
                wrong.append(f"{op}({', '.join(names)}) gives {got}, not {expected}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("op", ["add", "divide", "pow", "less", "abs", "exp"])
@pytest.mark.parametrize("dtype", ["int32", "float64"])
def test_a_run_gives_that_type(op, dtype):
    operands = [np.ones(2, dtype), 2][: NUMPY[op].nin]
    out = run("math", dict(zip("ab", operands, strict=False)), {"op": op})["out"]
    assert out.dtype == documented(op, operands)


def test_a_signed_integer_and_a_uint64_combine_their_bits():
    inputs = {"a": np.int32([6, -1]), "b": np.uint64([3, 2**63 + 1])}
    assert run("expression", inputs, {"expression": "a & b"})["out"].tolist() == [2, 2**63 + 1]
