"""How much shared memory a template declares. OpenGL has no query for it.

Templates, in packs too, declare `shared` arrays in plain GLSL, so they are read from the text.
"""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import Any

from ..errors import GraphError
from ..glsl.expression import Name, fold, parse

_SHARED = re.compile(r"^[ \t]*shared\s+(\w+)\s+\w+((?:\[[^\]]+\])*)\s*;", re.MULTILINE)
_NAMED = re.compile(r"^(?:#define (\w+) +([^\n]+)|const u?int (\w+) = ([^;]+);)", re.MULTILINE)
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.floordiv,
    "shift_left": operator.lshift,
    "shift_right": operator.rshift,
    "min": min,
    "max": max,
    "int": int,
    "uint": int,
}


@lru_cache(maxsize=256)
def shared_bytes(text: str) -> int:
    """The total over declarations of one name a line, sized by integer arithmetic on constants."""
    constants = {a or c: b or d for a, b, c, d in _NAMED.findall(text)}

    def name(part: Name) -> int:
        return number(constants[part.name])

    def number(code: str) -> int:
        tree = parse(re.sub(r"(?<=\d)u\b|//.*", "", code))
        return int(fold(tree, name, lambda op, operands: int(_ARITHMETIC[op](*operands))))

    def element(kind: str) -> int:
        while kind in constants:
            kind = constants[kind].split()[0]
        lanes = re.search(r"vec(\d)", kind)
        width = {None: 1, "2": 2}.get(lanes and lanes[1], 4)
        return width * (8 if kind.startswith("d") or "64" in kind else 4)

    try:
        return sum(
            element(kind) * prod(map(number, re.findall(r"\[([^\]]+)\]", sizes)))
            for kind, sizes in _SHARED.findall(text)
        )
    except (KeyError, ArithmeticError, RecursionError, GraphError):
        # The compiler has the last word on such a shader.
        return 0
