"""The elementwise operations: for each, its GLSL by type and its NumPy twin.

GLSL's own functions drop NaN, truncate where NumPy floors, or are less accurate than we promise,
so most rows name a `kw_` function of shaders/lib/math/.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..dtypes import BOOL, COMPLEX64, FLOAT32, GLSL_TYPES, INT32, DType
from ..errors import NodeError, suggest

Gives = Literal["same", "bool", "real", "complex"]


@dataclass(frozen=True)
class Operation:
    """One operation.

    `code` maps kinds of type (NumPy's letters b, i, u, f and c) to a format string whose `{T}`
    is the GLSL type. Operands of a kind that it lacks compute in the first kind that it has of
    int32 and float32. With `single`, float64 computes in float32 too.
    """

    arity: int
    twin: Callable[..., Any]
    code: dict[str, str]
    gives: Gives = "same"
    single: bool = False

    def computes_in(self, name: str, dtype: DType) -> DType:
        """The type to which operands that meet in `dtype` are converted."""
        kinds = "".join(self.code)
        if dtype.kind in kinds:
            return FLOAT32 if self.single and dtype.kind == "f" else dtype
        if dtype == BOOL and "i" in kinds:
            return INT32
        if dtype.kind in "biu" and "f" in kinds:
            return FLOAT32
        raise NodeError(f"{name} is not defined for {dtype.name}. Cast it first.")

    def glsl(self, dtype: DType) -> str:
        """The format string for operands of this type."""
        code = next(text for kinds, text in self.code.items() if dtype.kind in kinds)
        return code.replace("{T}", GLSL_TYPES[dtype])

    def result(self, dtype: DType) -> DType:
        """The type of the result for operands of this type."""
        if self.gives == "real" and dtype == COMPLEX64:
            return FLOAT32
        return {"bool": BOOL, "complex": COMPLEX64}.get(self.gives, dtype)


def _calls(arity: int, **functions: str) -> dict[str, str]:
    """Code that calls one `kw_` function for each group of kinds."""
    operands = ", ".join(f"{{{i}}}" for i in range(arity))
    return {kinds: f"kw_{name}({operands})" for kinds, name in functions.items()}


def _function(name: str, twin: Callable[..., Any], arity: int = 1) -> Operation:
    return Operation(arity, twin, _calls(arity, f=name), single=True)


def _analytic(name: str, twin: Callable[..., Any]) -> Operation:
    return Operation(1, twin, _calls(1, f=name, c=f"complex_{name}"), single=True)


def _complex(real: Any, imaginary: Any) -> Any:
    return np.stack(np.broadcast_arrays(real, imaginary), -1).view(np.complex128)[..., 0]


def _rounding(twin: Callable[..., Any], function: str) -> Operation:
    return Operation(1, twin, {"biu": "{0}", "f": function + "({0})"})


def _comparison(twin: Callable[..., Any], sign: str, kinds: str = "biuf") -> Operation:
    return Operation(2, twin, {kinds: f"uint({{0}} {sign} {{1}})"}, "bool")


def _logical(twin: Callable[..., Any], code: str) -> Operation:
    """`code` combines A and B, which say whether each operand is 0."""
    zeros = code.replace("A", "({0} == {T}(0))").replace("B", "({1} == {T}(0))")
    return Operation(1 + ("B" in code), twin, {"biufc": f"uint({zeros})"}, "bool")


def _finite(twin: Callable[..., Any], whole: str, joined: str) -> Operation:
    """isfinite or isinf: its answer for whole numbers, and how it joins a complex one's parts."""
    test = f"kw_{twin.__name__}"
    parts = f"uint({test}({{0}}.x) {joined} {test}({{0}}.y))"
    return Operation(1, twin, {"biu": whole, "f": f"uint({test}({{0}}))", "c": parts}, "bool")


def _power(x: Any, y: Any) -> Any:
    """NumPy takes a lone exponent of 0.5 as sqrt, which differs from its own power at -inf."""
    power, differs = np.power(x, y), np.equal(x, -np.inf) & np.equal(y, 0.5)
    return np.where(differs, np.inf, power) if np.any(differs) else power


def _smoothstep(low: Any, high: Any, x: Any) -> Any:
    t = np.clip(np.true_divide(x - low, high - low), 0, 1)
    return t * t * (3 - 2 * t)


OPERATIONS: dict[str, Operation] = {
    "add": Operation(2, np.add, {"b": "{0} | {1}", "iufc": "{0} + {1}"}),
    "subtract": Operation(2, np.subtract, {"iufc": "{0} - {1}"}),
    "multiply": Operation(2, np.multiply, {"biuf": "{0} * {1}", "c": "kw_product({0}, {1})"}),
    "divide": Operation(2, np.true_divide, {"f": "kw_divide({0}, {1})", "c": "kw_ratio({0}, {1})"}),
    "floor_divide": Operation(2, np.floor_divide, _calls(2, iu="integer_divide", f="floor_divide")),
    "mod": Operation(2, np.mod, _calls(2, iu="integer_mod", f="mod")),
    "pow": Operation(2, _power, _calls(2, iu="integer_pow", f="pow", c="complex_pow"), single=True),
    "atan2": _function("atan2", np.arctan2, 2),
    "hypot": Operation(2, np.hypot, {"f": "kw_modulus(vec2({0}, {1}))"}, single=True),
    "min": Operation(2, np.minimum, _calls(2, biuf="min")),
    "max": Operation(2, np.maximum, _calls(2, biuf="max")),
    # NVIDIA's compiler turns !(x < edge) into x >= edge, which differs for NaN.
    "step": Operation(2, lambda edge, x: 1.0 - (x < edge), {"f": "{T}(1) - {T}({1} < {0})"}),
    "less": _comparison(np.less, "<"),
    "less_equal": _comparison(np.less_equal, "<="),
    "greater": _comparison(np.greater, ">"),
    "greater_equal": _comparison(np.greater_equal, ">="),
    "equal": _comparison(np.equal, "==", "biufc"),
    "not_equal": Operation(2, np.not_equal, {"biufc": "uint(!({0} == {1}))"}, "bool"),
    "and": Operation(2, np.bitwise_and, {"biu": "{0} & {1}"}),
    "or": Operation(2, np.bitwise_or, {"biu": "{0} | {1}"}),
    "xor": Operation(2, np.bitwise_xor, {"biu": "{0} ^ {1}"}),
    "logical_and": _logical(np.logical_and, "!(A || B)"),
    "logical_or": _logical(np.logical_or, "!(A && B)"),
    "logical_xor": _logical(np.logical_xor, "A != B"),
    "shift_left": Operation(2, np.left_shift, {"iu": "kw_shift_left({0}, {1})"}),
    "shift_right": Operation(2, np.right_shift, {"iu": "kw_shift_right({0}, {1})"}),
    "negate": Operation(1, np.negative, {"iu": "{T}(0) - {0}", "fc": "-{0}"}),
    "abs": Operation(
        1,
        np.abs,
        {"bu": "{0}", "i": "kw_max({0}, {T}(0) - {0})", "f": "abs({0})", "c": "kw_modulus({0})"},
        "real",
    ),
    "sign": Operation(
        1, np.sign, {"u": "{T}({0} != {T}(0))", **_calls(1, fi="sign", c="complex_sign")}
    ),
    "floor": _rounding(np.floor, "floor"),
    "ceil": _rounding(np.ceil, "kw_ceil"),
    "round": _rounding(np.round, "kw_round"),
    "trunc": _rounding(np.trunc, "kw_trunc"),
    "fract": Operation(1, lambda x: x - np.floor(x), {"f": "{0} - floor({0})"}),
    "sqrt": Operation(1, np.sqrt, _calls(1, f="sqrt", c="complex_sqrt")),
    "inverse_sqrt": Operation(1, lambda x: 1 / np.sqrt(x), {"f": "inversesqrt({0})"}, single=True),
    "cbrt": _function("cbrt", np.cbrt),
    "exp": _analytic("exp", np.exp),
    "exp2": _function("exp2", np.exp2),
    "expm1": _function("expm1", np.expm1),
    "log": _analytic("log", np.log),
    "log2": _function("log2", np.log2),
    "log10": _function("log10", np.log10),
    "log1p": _function("log1p", np.log1p),
    "erf": _function("erf", np.vectorize(math.erf, [float])),
    "sin": _analytic("sin", np.sin),
    "cos": _analytic("cos", np.cos),
    "tan": _analytic("tan", np.tan),
    "asin": _function("asin", np.arcsin),
    "acos": _function("acos", np.arccos),
    "atan": _function("atan", np.arctan),
    "sinh": _analytic("sinh", np.sinh),
    "cosh": _analytic("cosh", np.cosh),
    "tanh": _analytic("tanh", np.tanh),
    "isnan": Operation(
        1, np.isnan, {"biu": "0u", "f": "uint(isnan({0}))", "c": "uint(any(isnan({0})))"}, "bool"
    ),
    "isfinite": _finite(np.isfinite, "1u", "&&"),
    "isinf": _finite(np.isinf, "0u", "||"),
    "logical_not": _logical(np.logical_not, "A"),
    "not": Operation(1, np.invert, {"b": "{0} ^ 1u", "iu": "~{0}"}),
    "real": Operation(1, np.real, {"biuf": "{0}", "c": "{0}.x"}, "real"),
    "imag": Operation(1, np.imag, {"biuf": "{T}(0)", "c": "{0}.y"}, "real"),
    "angle": Operation(
        1, np.angle, {"f": "kw_atan2(0.0, {0})", "c": "kw_atan2({0}.y, {0}.x)"}, "real", single=True
    ),
    "conj": Operation(1, np.conj, {"biuf": "{0}", "c": "vec2({0}.x, -{0}.y)"}),
    "complex": Operation(2, _complex, {"f": "vec2({0}, {1})"}, "complex", single=True),
    "fma": Operation(
        3, lambda a, b, c: a * b + c, {"iuf": "{0} * {1} + {2}", "c": "kw_product({0}, {1}) + {2}"}
    ),
    "clip": Operation(3, np.clip, {"biuf": "kw_min(kw_max({0}, {1}), {2})"}),
    "mix": Operation(
        3, lambda a, b, t: a * (1 - t) + b * t, {"f": "{0} * ({T}(1) - {2}) + {1} * {2}"}
    ),
    "smoothstep": _function("smoothstep", _smoothstep, 3),
    "where": Operation(3, np.where, {"biufc": "{0} != 0u ? {1} : {2}"}),
}

# NumPy's spellings, and GLSL's clamp.
_ALIASES = {
    "minimum": "min",
    "maximum": "max",
    "power": "pow",
    "clamp": "clip",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "arctan2": "atan2",
    "absolute": "abs",
    "remainder": "mod",
    "negative": "negate",
    "true_divide": "divide",
    "rint": "round",
    "conjugate": "conj",
    "left_shift": "shift_left",
    "right_shift": "shift_right",
    "bitwise_and": "and",
    "bitwise_or": "or",
    "bitwise_xor": "xor",
    "bitwise_not": "not",
    "invert": "not",
}


def operations() -> dict[str, int]:
    """The names that `apply` takes, each with its number of operands."""
    return {name: OPERATIONS[_ALIASES.get(name, name)].arity for name in OPERATIONS | _ALIASES}


def operation_name(name: str, operands: int) -> str:
    """The key in OPERATIONS for a call with so many operands."""
    key = _ALIASES.get(name, name)
    if key not in OPERATIONS:
        raise NodeError(f"there is no operation {name!r}. {suggest(name, OPERATIONS)}")
    arity = OPERATIONS[key].arity
    if operands != arity:
        takes = "1 operand" if arity == 1 else f"{arity} operands"
        raise NodeError(f"{name} takes {takes}, not {operands}.")
    return key
