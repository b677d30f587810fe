"""Arithmetic among whole-number sliders, which the GPU does in int32 and Python does exactly.

A trace lists it, and a later call does it again in Python. Where a result is no int32, as `2 ** -1`
and `100_000 ** 2` are not, the function is traced again, and that trace fixes the sliders.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any


def is_int32(number: Any) -> bool:
    return isinstance(number, Integral) and -(2**31) <= int(number) < 2**31


@dataclass
class IntegerArithmetic:
    """A key is a slider's name, or an operation's place in the list. Other operands are numbers."""

    keys: dict[object, str] = field(default_factory=dict)
    operations: list[tuple[Callable[..., Any], list[Any]]] = field(default_factory=list)

    def add(self, result: object, function: Callable[..., Any], operands: list[Any]) -> None:
        """It is left out unless each operand is a number, or one of `keys`."""
        if all(isinstance(x, Integral) or (x.__hash__ and x in self.keys) for x in operands):
            self.keys[result] = str(len(self.operations))
            self.operations.append((function, [self.keys.get(x, x) for x in operands]))

    def holds_for(self, sliders: Mapping[str, Any]) -> bool:
        known = dict(sliders)
        for place, (function, operands) in enumerate(self.operations):
            try:
                result = known[str(place)] = function(*(known.get(x, x) for x in operands))
            except (ArithmeticError, ValueError):
                return False
            if not is_int32(result):
                return False
        return True
