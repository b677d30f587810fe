"""Python-syntax expressions, parsed to a small tree of operations and never executed.

`kernel.Expression` and the `custom` dispatch mode share this syntax. Through `fold`, the one
evaluates a tree over arrays and the other over sizes.
"""

import ast
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import TypeAlias, TypeVar

from ..dtypes import Number
from ..errors import GraphError

MAX_LENGTH = 20_000
MAX_DEPTH = 100
_TOO_DEEP = f"the expression is more than {MAX_DEPTH} operations deep."

T = TypeVar("T")


@dataclass(frozen=True)
class Name:
    """A free name; `offsets` is set where it is written like `u[-1, 0]`."""

    name: str
    offsets: tuple[int, ...] | None = None


@dataclass(frozen=True, eq=False)
class Call:
    """An operation, by its name in the `math` node, whether written as a call or an operator."""

    op: str
    operands: tuple["Tree", ...]


Tree: TypeAlias = Number | Name | Call

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "shift_left",
    ast.RShift: "shift_right",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.USub: "negate",
    ast.Invert: "not",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
}


@lru_cache(maxsize=1024)
def parse(text: str) -> Tree:
    """The tree of an expression, which may run over several lines."""
    if len(text) > MAX_LENGTH:
        raise GraphError(f"the expression is longer than {MAX_LENGTH:,} characters.")
    if not text.strip():
        raise GraphError("the expression is empty.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"({text}\n)", mode="eval")
    except SyntaxError as error:
        raise GraphError(f"cannot read the expression {_short(text)}: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise GraphError(f"cannot read the expression {_short(text)}.") from None
    return _convert(tree.body, 0)


def _short(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:59] + "…")


def _convert(node: ast.expr, depth: int) -> Tree:
    if depth > MAX_DEPTH:
        raise GraphError(_TOO_DEEP)

    def sub(*children: ast.expr) -> tuple[Tree, ...]:
        return tuple(_convert(child, depth + 1) for child in children)

    def truth(child: ast.expr) -> Tree:
        return Call("not_equal", (*sub(child), 0))

    def joined(op: str, parts: list[Tree]) -> Tree:
        if depth + len(parts) > MAX_DEPTH:
            raise GraphError(_TOO_DEEP)
        return reduce(lambda left, right: Call(op, (left, right)), parts)

    match node:
        case ast.Constant(value=bool() | int() | float() as value):
            return value
        case ast.Name(id=name) | ast.Attribute(value=ast.Name(id="np" | "math"), attr=name):
            return Name(name)
        case ast.Subscript(value=ast.Name(id=name), slice=index):
            return Name(name, _offsets(name, index))
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return sub(operand)[0]
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return Call("equal", (*sub(operand), 0))
        case ast.UnaryOp(op=op, operand=operand):
            return Call(_OPERATORS[type(op)], sub(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return Call(_OPERATORS[type(op)], sub(left, right))
        case ast.BoolOp(op=op, values=values):
            return joined("and" if isinstance(op, ast.And) else "or", [truth(v) for v in values])
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(
            type(op) in _OPERATORS for op in ops
        ):
            sides = sub(left, *rest)
            tests = [Call(_OPERATORS[type(op)], sides[i : i + 2]) for i, op in enumerate(ops)]
            return joined("and", [*tests])
        case ast.IfExp(test=test, body=body, orelse=orelse):
            return Call("where", sub(test, body, orelse))
        case ast.Call(
            func=ast.Name(id=name) | ast.Attribute(value=ast.Name(id="np" | "math"), attr=name),
            args=operands,
            keywords=[],
        ):
            return Call(name, sub(*operands))
    raise GraphError(
        f"{_short(ast.unparse(node))} has no meaning in an expression, which holds numbers, "
        "names, operators and calls such as sqrt(a)."
    )


def _offsets(name: str, index: ast.expr) -> tuple[int, ...]:
    try:
        value = ast.literal_eval(index)
    except (ValueError, TypeError):
        value = None
    offsets = value if isinstance(value, tuple) else (value,)
    if not 1 <= len(offsets) <= 3 or any(type(o) is not int for o in offsets):
        raise GraphError(f"a neighbour takes 1 to 3 whole numbers, as in {name}[-1, 0].")
    if max(map(abs, offsets)) > 2**24:
        raise GraphError(f"a neighbour of {name} may be {2**24:,} elements away at most.")
    return offsets


def walk(tree: Tree) -> Iterator[Tree]:
    """Every part of the tree once, from left to right."""
    stack, seen = [tree], set()
    while stack:
        part = stack.pop()
        if isinstance(part, Call):
            if part in seen:
                continue
            seen.add(part)
            stack.extend(reversed(part.operands))
        yield part


def free_names(tree: Tree) -> list[str]:
    """The names in the order of their first use."""
    return list(dict.fromkeys(part.name for part in walk(tree) if isinstance(part, Name)))


def fold(
    tree: Tree,
    name: Callable[[Name], T],
    call: Callable[[str, list[T | Number]], T],
    done: dict[Name | Call, T] | None = None,
) -> T | Number:
    """Evaluate the tree with the given meanings of names and operations."""
    if not isinstance(tree, Name | Call):
        return tree
    # A chained comparison uses its middle operands twice.
    done = {} if done is None else done
    if tree not in done:
        if isinstance(tree, Name):
            done[tree] = name(tree)
        else:
            done[tree] = call(tree.op, [fold(part, name, call, done) for part in tree.operands])
    return done[tree]
