"""The part of a traced array that holds its value, and knows who shares its memory.

An array holds a `Value`, and a write replaces that. Arrays that would be views of each other in
NumPy share a `ViewedMemory`, which counts the writes: to read an array after another has written to
their memory is an error, since it would not have changed as NumPy's does.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..dtypes import DType, Shape, describe
from .steps import type_of
from .values import Value, ancestry, refusal, tracing


@dataclass(eq=False)
class ViewedMemory:
    """What NumPy's views would share. That of an `argument` is the caller's."""

    loop: object
    argument: str | None = None
    writes: int = 0
    writer: "ArrayState | None" = None
    line: str = ""


class ArrayState:
    """The present value of one array, with its shape and type."""

    def __init__(self, value: Value, memory: ViewedMemory | None = None) -> None:
        self._tracing, self._value = tracing(), value
        self.memory = memory or ViewedMemory(self._tracing.loops[-1])
        self.writes_seen = self.memory.writes
        # The array and the index that it was taken from; a node's outputs, if `call` gave it.
        self.origin: tuple[ArrayState, str] | None = None
        self.ports: dict[str, Value] = {}

    @property
    def value(self) -> Value:
        if tracing() is not self._tracing:
            raise refusal("this array is left over from another call. Pass it as an argument.")
        if self.writes_seen != self.memory.writes:
            raise refusal(
                f"in NumPy this write also changes a view, or its base, that is read later "
                f"({tracing().line()}), and here it would not. Take a `.copy()`, or assign to the "
                "whole array's own index, as in `u[1:-1] = …`.",
                self.memory.line,
            )
        return self._value

    def view(self, value: Any = None, *options: Any) -> Self:
        """An array that shares this one's memory."""
        if not isinstance(value, Value):
            raise refusal("`view` is not offered. `astype` converts the values.")
        return type(self)(value, self.memory)

    def write(self, value: Value) -> None:
        memory = self.memory
        if memory.argument:
            name = memory.argument
            raise refusal(
                f"in NumPy this changes the caller's array, and a graph cannot. Begin with "
                f"`{name} = {name}.copy()`, and return the result."
            )
        if memory.loop is not tracing().loops[-1]:
            raise refusal("a step of `repeat` cannot write to an array outside. Make it state.")
        memory.writes, memory.writer, memory.line = memory.writes + 1, self, tracing().line()
        self._value, self.writes_seen = value, memory.writes

    def describe(self) -> str:
        return describe(self._value.shape, self.dtype)

    def __repr__(self) -> str:
        return f"<traced {self.describe()}>"

    @property
    def dtype(self) -> DType:
        return type_of(self._value)

    @property
    def ndim(self) -> int:
        return self._value.ndim

    @property
    def shape(self) -> Shape:
        """To read it ties the graph to the shapes of the arguments that this array comes from."""
        if self._value.varies:
            raise refusal(
                "the data decide this array's length, so Python cannot know it. Count with "
                "`mask.sum()`, or keep the shape with `np.where`."
            )
        if self.ndim:
            steps = ancestry([self._value.step])
            self._tracing.measured |= {s.name or "" for s in steps if s.type == "input"}
        return self._value.shape

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))
