"""Reading what a NumPy user writes between square brackets."""

import ast
from types import EllipsisType
from typing import TypeAlias

from kernelwire.errors import GraphError

Item: TypeAlias = int | slice | EllipsisType | None


def parse_index(text: str) -> tuple[Item, ...]:
    """The items of an index such as "2:, ::2", with or without its brackets."""
    inner = text.strip()
    if inner.startswith("[") and inner.endswith("]") and not _is_list(inner):
        inner = inner[1:-1]
    try:
        match ast.parse(f"x[{inner.strip() or '...'}]", mode="eval").body:
            case ast.Subscript(value=ast.Name(), slice=ast.Tuple(elts=parts)):
                return tuple(_item(part) for part in parts)
            case ast.Subscript(value=ast.Name(), slice=part):
                return (_item(part),)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    raise GraphError(
        f'cannot read the index {text!r}. Write whole numbers, slices, None and ..., as in "2:, '
        '::2". To pick rows by a list, use `gather`.'
    )


def _is_list(text: str) -> bool:
    """Whether it could mean a list of rows, as "[0, 2]" does, rather than one index an axis."""
    return "," in text and not any(mark in text for mark in (":", "...", "None", "newaxis"))


def _item(part: ast.expr) -> Item:
    match part:
        case ast.Slice(lower=start, upper=stop, step=step):
            return slice(*(end and _number(end) for end in (start, stop, step)))
        case ast.Constant(value=EllipsisType()):
            return ...
    return _number(part)


def _number(part: ast.expr) -> int | None:
    match part:
        case ast.Constant(value=None) | ast.Attribute(attr="newaxis") | ast.Name(id="newaxis"):
            return None
        case ast.Constant(value=int() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() as value)):
            return -value
        case ast.UnaryOp(op=ast.UAdd(), operand=ast.Constant() as operand):
            return _number(operand)
    raise ValueError
