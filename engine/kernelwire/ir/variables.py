"""Variables: host values that a replay may change without tracing again.

A number in the graph, or a count read back from the GPU, enters a trace as a variable. Whatever the
host makes of it, such as its float32 form or the edges of a histogram, is `derived`: another
variable that remembers its function. Variables end in uniform blocks and small buffers, which a
replay rewrites after calling those functions again. Code that looks at a value in any other way
must go through `fixed`, which pins the variable: the recording then holds only while it keeps that
value. Both functions take plain values too, so most code need not know which it has.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np

# The bounds between which all integers take the same type.
_INTEGER_BOUNDS = (-(2**63), -(2**31), 0, 2**31, 2**32, 2**63, 2**64)


@dataclass(eq=False, slots=True)
class Variable:
    """`value` is the one that it was traced with. One with no `function` is set from outside.

    `sources` are the function's arguments, and `parents` those of them that are variables.
    """

    value: Any
    function: Callable[..., Any] | None = None
    sources: tuple[Any, ...] = ()
    parents: tuple["Variable", ...] = ()
    pinned: bool = False

    def admits(self, value: Any) -> bool:
        """Whether what was traced holds for this value too."""
        if kind_of(value) != kind_of(self.value):
            return False
        if self.pinned and isinstance(value, np.ndarray):
            return bool(value.tobytes() == self.value.tobytes())
        return not self.pinned or repr(value) == repr(self.value)


def kind_of(value: Any) -> object:
    """What a trace may know of a variable without pinning it: its type and its size."""
    if isinstance(value, float):
        return type(value)
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype
    if type(value) is int:
        return sum(value >= bound for bound in _INTEGER_BOUNDS)
    if isinstance(value, list | tuple):
        return tuple(map(kind_of, value))
    if isinstance(value, dict):
        return tuple((key, kind_of(item)) for key, item in value.items())
    return value if isinstance(value, str) else type(value)


_made: ContextVar[list[Variable]] = ContextVar("variables")


@contextmanager
def collecting(made: list[Variable]) -> Iterator[None]:
    """Meanwhile, append each derived variable to this list."""
    token = _made.set(made)
    try:
        yield
    finally:
        _made.reset(token)


def derived(function: Callable[..., Any], *sources: Any) -> Any:
    """`function(*sources)`, which is a variable if any of them is.

    A replay calls the function outside any trace. If it raises, or gives another kind of value,
    the graph is traced again.
    """
    parents = tuple(source for source in sources if isinstance(source, Variable))
    if not parents:
        return function(*sources)
    made = Variable(function(*map(as_traced, sources)), function, sources, parents)
    _made.get().append(made)
    return made


def as_traced(value: Any) -> Any:
    """The present value, for decisions that depend on its `kind_of` alone."""
    return value.value if isinstance(value, Variable) else value


def fixed(value: Any) -> Any:
    """The present value, for any decision."""
    if isinstance(value, Variable):
        value.pinned = True
    return as_traced(value)
