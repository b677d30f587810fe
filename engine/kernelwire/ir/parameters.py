"""What a node does on the host with a uniform parameter, so that a replay can do it again."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..dtypes import from_json
from .buffer import Adjustable, Buffer, constant
from .variables import Variable, as_traced, derived


def is_wired(value: object) -> bool:
    """Whether a uniform parameter comes from a wire, rather than being written in the graph."""
    return isinstance(value, Buffer) and not isinstance(value, Adjustable)


def from_parameter(function: Callable[..., Any], *values: Any) -> Any:
    """`function` of parameters that are not wired: a buffer if it gives an array, else an operand.

    It gets the values as they are written, and is called again when a replay has new ones. So it
    must not use the trace, and its result must not be looked at: give that to terms and kernels.
    """
    result = derived(function, *map(written, values))
    if isinstance(as_traced(result), np.ndarray):
        return constant(result)
    return adjustable(result) if isinstance(result, Variable) else result


def written(value: Any) -> Any:
    """The variable behind a number that a replay may change, or else the value itself."""
    return value.written if isinstance(value, Adjustable) else value


def adjustable(variable: Variable) -> Adjustable:
    """A variable that holds a number or a list, as a node gets it."""
    buffer = constant(derived(from_json, variable))
    return Adjustable(buffer.shape, buffer.dtype, buffer.storage, written=variable)
