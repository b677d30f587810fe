"""`math` and `expression` nodes as NumPy code, where that means exactly the same."""

import ast
from collections.abc import Mapping
from math import isfinite
from typing import Any

from .literals import Verbatim

_OPERATORS = {
    "add": "a + b", "subtract": "a - b", "multiply": "a * b", "divide": "a / b", "pow": "a ** b",
    "floor_divide": "a // b", "mod": "a % b", "negate": "-a", "less": "a < b", "greater": "a > b",
    "less_equal": "a <= b", "greater_equal": "a >= b", "equal": "a == b", "not_equal": "a != b",
}  # fmt: skip
_SAME = """abs sign floor ceil trunc round sqrt exp exp2 log log2 log10 log1p expm1 cbrt hypot
sin cos tan sinh cosh tanh arcsin arccos arctan arctan2 minimum maximum isnan isinf isfinite where
clip real imag conj angle"""
_FUNCTIONS = {name: name for name in _SAME.split()} | {
    "min": "minimum", "max": "maximum", "asin": "arcsin", "acos": "arccos", "atan": "arctan",
    "atan2": "arctan2",
}  # fmt: skip
_ARITY = dict.fromkeys(["minimum", "maximum", "hypot", "arctan2"], 2) | {"where": 3, "clip": 3}
_BINARY = ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.BitAnd, ast.BitOr


class _Differs(Exception):
    """NumPy has no spelling of this, or would mean something else by it."""


def as_numpy(kind: str, inputs: Mapping[str, Any], params: Mapping[str, Any]) -> Verbatim | None:
    """The code for a node whose wires are `Verbatim`s, if there is any."""
    if kind == "math" and (op := params["op"]) in _FUNCTIONS:
        text = f"{op}({', '.join('abc'[: _ARITY.get(_FUNCTIONS[op], 1)])})"
    elif kind == "math":
        text = _OPERATORS.get(op, "")
    else:
        text = params["expression"].strip() if kind == "expression" else ""
    try:
        tree = ast.parse(text, mode="eval").body
        written, is_array = _translated(tree, inputs)
    except (SyntaxError, RecursionError, _Differs):
        return None
    return Verbatim(ast.unparse(written)) if is_array and not isinstance(tree, ast.Name) else None


def _translated(tree: ast.expr, inputs: Mapping[str, Any]) -> tuple[ast.expr, bool]:
    """The part in NumPy's words, and whether it is an array."""
    parts: list[ast.expr]
    match tree:
        case ast.Name(name) if isinstance(wire := inputs.get(name), Verbatim):
            return ast.Name(wire.text), True
        case ast.Name("pi") if "pi" not in inputs:
            return ast.Attribute(ast.Name("np"), "pi"), False
        case ast.Name(name):
            return _number(inputs.get(name)), False
        case ast.Constant(value):
            return _number(value), False
        case ast.UnaryOp(ast.USub(), operand):
            inner, is_array = _translated(operand, inputs)
            return ast.UnaryOp(ast.USub(), inner), is_array
        case ast.BinOp(left, op, right) if isinstance(op, _BINARY):
            (a, a_is_array), (b, b_is_array) = _translated(left, inputs), _translated(right, inputs)
            is_array = a_is_array or b_is_array
            # Of bare numbers, Python's other operators may raise.
            if is_array or isinstance(op, ast.Add | ast.Sub | ast.Mult):
                return ast.BinOp(a, op, b), is_array
        case ast.Compare(left, [comparison], [right]):
            parts = _operands([left, right], inputs)
            return ast.Compare(parts[0], [comparison], parts[1:]), True
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            if len(arguments) == _ARITY.get(function := _FUNCTIONS[name], 1):
                parts = _operands(arguments, inputs)
                return ast.Call(ast.Attribute(ast.Name("np"), function), parts, []), True
    raise _Differs


def _operands(trees: list[ast.expr], inputs: Mapping[str, Any]) -> list[ast.expr]:
    """Of bare numbers alone, NumPy would give a typed one."""
    parts = [_translated(tree, inputs) for tree in trees]
    if not any(is_array for _, is_array in parts):
        raise _Differs
    return [part for part, _ in parts]


def _number(value: object) -> ast.expr:
    if not (type(value) is int or (type(value) is float and isfinite(value))):
        raise _Differs
    # Parsed, so that a negative one gets its brackets.
    return ast.parse(repr(value), mode="eval").body
