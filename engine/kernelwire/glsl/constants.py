"""Constant expressions: conditions, array sizes, local sizes and the defaults of uniforms."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from tree_sitter import Node

from ..dtypes import Array, Shape
from .source import Place, Source, fault
from .syntax import Syntax, arguments, child, children
from .types import UNSIZED, Type, builtin

MAX_VALUE_BYTES = 2**20

# An operand takes the type of the other if that comes later here.
_RANKS = ["bool", "int32", "uint32", "int64", "uint64", "float32", "float64"]


def _divide(a: Array, b: Array) -> Any:
    if a.dtype.kind == "f":
        return a / b
    if not b.all():
        raise Unknown("it divides by zero")
    return (a - np.fmod(a, b)) // b


_UNARY: dict[str, Callable[..., Any]] = {
    "-": np.negative, "+": np.positive, "~": np.invert, "!": np.logical_not,
}  # fmt: skip
_BINARY: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": _divide,
    "%": lambda a, b: a - _divide(a, b) * b,
    "<<": np.left_shift, ">>": np.right_shift,
    "&": np.bitwise_and, "|": np.bitwise_or, "^": np.bitwise_xor,
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal,
    "==": np.array_equal, "!=": lambda a, b: not np.array_equal(a, b),
    "&&": np.logical_and, "||": np.logical_or, "^^": np.logical_xor,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": np.minimum, "max": np.maximum, "clamp": np.clip, "abs": np.abs, "pow": np.power,
    "floor": np.floor, "ceil": np.ceil, "sqrt": np.sqrt, "exp": np.exp, "exp2": np.exp2,
    "log": np.log, "log2": np.log2, "sin": np.sin, "cos": np.cos, "tan": np.tan,
    "acos": np.arccos, "radians": np.radians, "degrees": np.degrees,
    "normalize": lambda vector: vector / np.linalg.norm(vector),
}  # fmt: skip


class Unknown(Exception):
    """An expression or a type that cannot be worked out from the text."""


class ConstantScope:
    """The constants and structs that have been declared so far."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        # The types of buffers, uniforms and shared memory, whose lengths are constants too.
        self.variables: dict[str, Type] = {}
        self.values: dict[str, Array] = {}
        self.structs: dict[str, Type] = {}

    def value(self, node: Node, declared: Type | None = None) -> Array:
        """What an expression comes to, as the `declared` type if there is one."""
        try:
            with np.errstate(all="ignore"):
                return self._as(declared, node) if declared else self._value(node)
        except (ArithmeticError, LookupError, TypeError, ValueError, RecursionError):
            raise Unknown("it is not a constant that can be read from the text") from None

    def count(self, node: Node) -> int:
        value = self.value(node)
        if value.shape or value.dtype.kind not in "iu" or value < 1:
            raise Unknown("it is not a whole number above 0")
        return int(value)

    def dims(self, node: Node | None) -> Shape:
        """The sizes in the square brackets that follow a name or a type."""
        sizes: list[int] = []
        for brackets in children(node, "array_specifier"):
            for part in brackets.children:
                if part.type == "[":
                    sizes.append(UNSIZED)
                elif part.type == "array_specifier":
                    sizes += self.dims(brackets)
                elif part.is_named:
                    sizes[-1] = self.count(part)
        return tuple(sizes)

    def named(self, specifier: Node) -> Type:
        """The type that a specifier such as `vec3[2]` names."""
        name = self.syntax.text(specifier).partition("[")[0].strip()
        found = builtin(name) or self.structs.get(name)
        if found is None:
            raise Unknown(f"the type {name} is not supported here")
        if len(found.cell) == 2:
            found = replace(found, transposed=self.syntax.source.transposed)
        return found.array(self.dims(specifier))

    def _as(self, declared: Type, node: Node) -> Array:
        if node.type == "initializer":
            listed = child(node, "initializer_list") or node
            return self._construct(declared, listed.named_children)
        value = self._value(node)
        shape = (len(value), *declared.shape[1:]) if declared.is_unsized else declared.shape
        return value.astype(declared.dtype).reshape(shape)

    def _value(self, node: Node) -> Array:
        parts, text = node.named_children, self.syntax.text
        match node.type:
            case "number_literal":
                return _number(text(node))
            case "bool_literal":
                return np.array(text(node) == "true")
            case "identifier":
                return self.values[text(node)]
            case "parenthesized_expression":
                return self._value(parts[0])
            case "unary_expression":
                operator, value = text(node.children[0]), self._value(parts[-1])
                return np.asarray(_UNARY[operator](value if operator == "!" else _numeric(value)))
            case "binary_expression":
                return self._binary(text(node.children[1]), parts[0], parts[-1])
            case "conditional_expression":
                return self._value(parts[1] if self._value(parts[0]) else parts[2])
            case "subscript_expression":
                value = self._value(parts[0])
                # A matrix and an array of vectors look alike here, and are indexed differently.
                if value.ndim == 1:
                    return np.asarray(value[int(self._value(parts[1]))])
            case "field_expression":
                value, name = self._value(parts[0]), text(parts[1])
                if value.dtype.names:
                    return np.asarray(value[name])
                return value[["xyzwrgbastpq".index(letter) % 4 for letter in name]].squeeze()
            case "function_call":
                if self.syntax.field(parts[0], "field") == "length":
                    return np.array(self._length(parts[0].named_children[0]), np.int32)
                if function := _FUNCTIONS.get(text(parts[0])):
                    return np.asarray(function(*_alike([*map(self._value, arguments(node))])))
                return self._construct(self.named(parts[0]), arguments(node))
        raise ValueError

    def _length(self, node: Node) -> int:
        try:
            kind = self._declared(node)
        except KeyError:
            return len(self._value(node))
        if kind.is_unsized:
            raise ValueError
        return kind.length

    def _declared(self, node: Node) -> Type:
        """The type of a path such as `block.rows[0]`."""
        if node.type == "subscript_expression":
            return self._declared(node.named_children[0]).element
        if node.type == "field_expression":
            members = self._declared(node.named_children[0]).members
            return {own.name: own.type for own in members}[self.syntax.field(node, "field")]
        return self.variables[self.syntax.text(node)]

    def _binary(self, operator: str, left: Node, right: Node) -> Array:
        a = self._value(left)
        if operator in ("&&", "||") and bool(a) == (operator == "||"):
            return np.array(bool(a))
        b = self._value(right)
        if operator == "*" and a.ndim and b.ndim and 2 in (a.ndim, b.ndim):
            return np.asarray(a @ b)
        a, b = _numeric(a), _numeric(b)
        operands = [a, b.astype(a.dtype)] if operator in ("<<", ">>") else _alike([a, b])
        return np.asarray(_BINARY[operator](*operands))

    def _construct(self, made: Type, given: list[Node]) -> Array:
        if made.nbytes * (len(given) if made.is_unsized else 1) > MAX_VALUE_BYTES:
            raise ValueError
        if made.dims:
            return np.stack([self._as(made.element, argument) for argument in given])
        if made.members:
            record = np.zeros((), made.dtype)
            for member, argument in zip(made.members, given, strict=True):
                record[member.name] = self._as(member.type, argument)
            return record
        column = made.element if len(made.cell) == 2 else None
        values = [
            self._as(column, part) if column and part.type == "initializer" else self._value(part)
            for part in given
        ]
        flat = np.concatenate([value.T.ravel().astype(made.dtype) for value in values])
        if not column:
            count = made.cell[0] if made.cell else 1
            return (flat.repeat(count) if flat.size == 1 else flat[:count]).reshape(made.cell)
        rows, columns = made.cell
        matrix = np.eye(rows, columns, dtype=made.dtype)
        if flat.size == 1:
            return np.asarray(matrix * flat[0])
        if values[0].ndim == 2:
            shared = values[0][:rows, :columns]
            matrix[: shared.shape[0], : shared.shape[1]] = shared
            return matrix
        return flat.reshape(columns, rows).T


def _numeric(value: Array) -> Array:
    return value.astype(np.int32) if value.dtype.kind == "b" else value


def _alike(values: list[Array]) -> list[Array]:
    dtype = max((value.dtype.name for value in values), key=_RANKS.index)
    return [value.astype(dtype) for value in values]


def _number(text: str) -> Array:
    text = text.lower()
    if not (match := re.fullmatch(r"(0x[\da-f]+|\d+)(u?)(l?)", text)):
        return np.array(float(text.rstrip("lhf")), np.float64 if "l" in text else np.float32)
    digits, unsigned, long = match.groups()
    value = int(digits, 16 if "x" in digits else 8 if digits[0] == "0" else 10)
    bits = 64 if long or value >= 2**32 else 32
    return np.array(value, np.uint64).astype(f"{unsigned}int{bits}")


def truth(condition: str, place: Place) -> bool:
    """Whether the expanded condition of an `#if` holds. A name that is left counts as 0."""
    plain = re.sub(r"\b[A-Za-z_]\w*", lambda name: str(int(name[0] == "true")), condition)
    syntax = Syntax(Source(f"int x = ({plain});", (place,), 430, ()))
    declarator = child(syntax.root, "declaration", "declarator_list", "declarator")
    value = declarator.child_by_field_name("value") if declarator else None
    try:
        if value is None or syntax.root.has_error:
            raise Unknown("it is not an expression")
        return bool(ConstantScope(syntax).value(value))
    except Unknown as reason:
        shown = " ".join(condition.split())[:60]
        raise fault(place, f"the condition {shown!r} cannot be worked out: {reason}.") from None
