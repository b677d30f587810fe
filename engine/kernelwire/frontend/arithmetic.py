"""NumPy's elementwise functions, as operations of the `math` node."""

from collections.abc import Callable
from functools import partial
from math import log, pi
from typing import Any

import numpy as np

from .array import ARITHMETIC, TRANSLATIONS, TracedArray, array_of, operand, static, translates
from .steps import cast, operation
from .values import Value, refusal

SAME = """add subtract multiply divide floor_divide mod less less_equal greater greater_equal equal
not_equal sign floor ceil trunc sqrt exp exp2 log log2 log10 sin cos tan sinh cosh tanh isnan conj
log1p expm1 hypot cbrt isfinite isinf minimum maximum arcsin arccos arctan arctan2"""
RENAMED = {
    "power": "pow", "absolute": "abs", "negative": "negate",
    "fix": "trunc", "left_shift": "shift_left", "right_shift": "shift_right",
}  # fmt: skip
BITWISE = {"bitwise_and": "and", "bitwise_or": "or", "bitwise_xor": "xor", "invert": "not"}


def _apply(op: str, *operands: Any) -> Any:
    return TracedArray(operation(op, *map(operand, operands)))


def _kind(x: Any) -> str:
    return str(x.dtype.kind if isinstance(x, TracedArray | Value) else np.asarray(x).dtype.kind)


def _bitwise(op: str, *operands: Any) -> Any:
    if any(_kind(x) in "fc" for x in operands):
        raise refusal("& | ^ and ~ take integers or booleans. Put each comparison in brackets.")
    result = _apply(op, *operands)
    # ~ of a uint8 also sets the bits that widening added.
    return cast(result.value, operands[0].dtype) if op == "not" else result


def truth(x: Any) -> Any:
    return x if _kind(x) == "b" else np.not_equal(x, 0)


def _logical(op: str, *operands: Any) -> Any:
    return _apply(op, *map(truth, operands))


def _is_negative(x: Any) -> Any:
    return (x < 0) | ((x == 0) & (1 / x < 0)) if _kind(x) == "f" else x < 0


def _log_add_exp(a: Any, b: Any) -> Any:
    return np.where(a == b, a + log(2), np.maximum(a, b) + np.log1p(np.exp(-abs(a - b))))


def _fmod(a: Any, b: Any) -> Any:
    return np.sign(a) * (abs(a) % abs(b))


def _sinc(x: Any) -> Any:
    return np.where(x == 0, 1.0, np.sin(pi * x) / (pi * x))


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    if low is not None and high is not None:
        return _apply("clip", a, low, high)
    a = a if low is None else _apply("maximum", a, low)
    return np.positive(a) if high is None else _apply("minimum", a, high)


def _round(a: Any, decimals: int = 0) -> Any:
    decimals = static(decimals, "the number of decimals")
    if not decimals or (decimals > 0 and _kind(a) != "f"):
        return _apply("round", a)
    scale = 10.0 ** abs(decimals)
    rounded = np.rint(a * scale) / scale if decimals > 0 else np.rint(a / scale) * scale
    return rounded.astype(a.dtype)


def _where(condition: Any, *choices: Any) -> Any:
    if len(choices) == 1:
        raise refusal("np.where takes both choices, or neither.")
    return _apply("where", condition, *choices) if choices else np.nonzero(condition)


def _nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    if _kind(x) == "c" or not copy:
        raise refusal("np.nan_to_num is offered for copies of real numbers.")
    if _kind(x) != "f":
        return +x
    most = float(np.finfo(operand(x).dtype).max)
    low, high = -most if neginf is None else neginf, most if posinf is None else posinf
    return np.where(np.isnan(x), nan, np.where(x == np.inf, high, np.where(x == -np.inf, low, x)))


def _is_close(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    close = ((abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b)) | (a == b)
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


def _arcsinh(x: Any) -> Any:
    return np.sign(x) * np.log1p(abs(x) + abs(x) * (abs(x) / (1 + np.hypot(1, x))))


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(np, name): partial(_apply, name) for name in SAME.split()},
    **{getattr(np, name): partial(_apply, op) for name, op in RENAMED.items()},
    **{getattr(np, name): partial(_bitwise, op) for name, op in BITWISE.items()},
    **{getattr(np, f"logical_{op}"): partial(_logical, op) for op in BITWISE.values()},
    np.real: lambda z: z.view(_apply("real", z).value) if _kind(z) == "c" else z,
    np.imag: lambda z: z.view(_apply("imag", z).value),
    np.positive: lambda x: operand(x),
    np.rint: lambda x: _apply("round", x) if _kind(x) in "fc" else x * 1.0,
    np.fabs: lambda x: abs(x if _kind(x) == "f" else x * 1.0),
    np.square: lambda x: x * x,
    np.reciprocal: lambda x: 1 / x if _kind(x) in "fc" else (1 / x).astype(x.dtype),
    np.float_power: lambda a, b: (a * 1.0) ** b,
    np.radians: lambda x: x * (pi / 180),
    np.deg2rad: lambda x: x * (pi / 180),
    np.degrees: lambda x: x * (180 / pi),
    np.rad2deg: lambda x: x * (180 / pi),
    np.arcsinh: _arcsinh,
    np.arccosh: lambda x: np.log(x + np.sqrt(x - 1) * np.sqrt(x + 1)),
    np.arctanh: lambda x: (np.log1p(x) - np.log1p(-x)) / 2,
    np.fmax: lambda a, b: np.where((a >= b) | np.isnan(b), a, b),
    np.fmin: lambda a, b: np.where((a <= b) | np.isnan(b), a, b),
    np.fmod: _fmod,
    np.signbit: _is_negative,
    np.copysign: lambda a, b: np.where(np.signbit(b), -1.0, 1.0) * abs(a),
    np.heaviside: lambda x, at_zero: np.where(x == 0, at_zero, np.maximum(np.sign(x), 0.0)),
    np.logaddexp: _log_add_exp,
    np.isposinf: lambda x: x == np.inf,
    np.isneginf: lambda x: x == -np.inf,
    np.sinc: _sinc,
    np.angle: lambda z, deg=False: np.degrees(np.angle(z)) if deg else _apply("angle", z),
    np.clip: _clip,
    np.round: _round,
    np.around: _round,
    np.where: _where,
    np.nan_to_num: _nan_to_num,
    np.isclose: _is_close,
}


def _with_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """A ufunc also takes `dtype`, to which its operands are converted."""

    def ufunc(*operands: Any, dtype: Any = None) -> Any:
        return function(*(x if dtype is None else array_of(x).astype(dtype) for x in operands))

    return ufunc


for _function, _translation in FUNCTIONS.items():
    is_ufunc = isinstance(_function, np.ufunc)
    TRANSLATIONS[_function] = _with_options(_translation) if is_ufunc else _translation
ARITHMETIC.update(FUNCTIONS)


@translates(np.divmod)
def divmod_(a: Any, b: Any) -> Any:
    return a // b, a % b


@translates(np.modf)
def modf(x: Any) -> Any:
    whole = np.trunc(x)
    return np.where(np.isinf(x), 0, x - whole), whole


@translates(np.astype)
def astype(x: Any, dtype: Any, copy: bool = True) -> Any:
    return cast(operand(x), dtype) if copy or x.dtype != dtype else x


@translates(np.select)
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        default = np.where(condition, choice, default)
    return default


@translates(np.allclose)
def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    return np.isclose(a, b, rtol, atol, equal_nan).all()


@translates(np.iscomplexobj)
def is_complex(x: Any) -> bool:
    return _kind(x) == "c"


@translates(np.result_type)
def result_type(*parts: Any) -> Any:
    return np.result_type(*(x.dtype if isinstance(x, TracedArray) else x for x in parts))
