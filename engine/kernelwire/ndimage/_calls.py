"""What SciPy's functions have in common here."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any

import numpy as np

from ..frontend.array import TracedArray, array_of, fixed, name_variables, static, value_of
from ..frontend.function import Jitted
from ..frontend.steps import node, size_of
from ..frontend.values import TRACING, Value, refusal
from ..kernel.node import node_type

# The arguments that are arrays, even when given as lists.
_DATA = ("input", "weights", "footprint", "coordinates", "labels", "index", "mask")


def scipy_function(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function add nodes when it is traced, and elsewhere be traced and run by itself.

    It gets `input` as a traced array, and its `output` is seen to here.
    """
    parameters = signature(function)

    @wraps(function)
    def public(*args: Any, **kwargs: Any) -> Any:
        if TRACING.get() is None:
            bound = parameters.bind(*args, **kwargs)
            # Lists of numbers are data too, but a structure is a setting.
            for name, value in bound.arguments.items():
                if name == "structure" and value is not None:
                    bound.arguments[name] = np.asarray(value, bool).tolist()
                elif name in _DATA and isinstance(value, list | tuple | range):
                    bound.arguments[name] = np.asarray(value)
            return alone(*bound.args, **bound.kwargs)
        name_variables()
        try:
            bound = parameters.bind(*args, **kwargs)
        except TypeError as error:
            reason = f"ndimage.{function.__name__} is not offered with these arguments ({error})."
            raise refusal(reason) from None
        bound.arguments["input"] = array_of(bound.arguments["input"])
        output = bound.arguments.pop("output", None)
        return _as_output(function(*bound.args, **bound.kwargs), output)

    alone = Jitted(public)
    return public


def _as_output(result: Any, output: Any) -> Any:
    if isinstance(result, tuple):
        return _as_output(result[0], output), *result[1:]
    if output is None:
        return result
    if isinstance(output, TracedArray):
        return output.store(result)
    if isinstance(output, np.ndarray) or (result.dtype.kind == "f" != np.dtype(output).kind):
        raise refusal("`output` is offered as a type that holds the result. Convert with `astype`.")
    return result.astype(output)


def offered(**defaults: tuple[Any, Any]) -> None:
    """Refuse each of these arguments, given with its one value that is offered, if it differs."""
    for name, (value, only) in defaults.items():
        if (value is not None) if only is None else np.any(np.not_equal(static(value, name), only)):
            raise refusal(f"`{name}` is offered only as {only}.")


def plain(x: Any) -> Value:
    """Without a picture's mark, since to SciPy channels are an axis like any other."""
    value = value_of(x)
    if not value.form.channels:
        return value
    return node("reshape", {"x": value}, shape=size_of(value), channels=False)


def applied(type: str, inputs: dict[str, Any], **params: Any) -> Any:
    """A node, with only the parameters that differ from its defaults."""
    known = node_type(type).params
    params = {
        name: value if isinstance(value, Value) else _written(value)
        for name, value in fixed(params).items()
    }
    params = {name: value for name, value in params.items() if value != known[name].default}
    wires = {port: value_of(x) for port, x in inputs.items() if x is not None}
    return TracedArray(node(type, wires | {"x": plain(wires["x"])}, **params))


def _written(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_written(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def per_axis(value: Any, count: int) -> list[Any]:
    """One setting for each of so many axes."""
    value = static(value, "a filter's setting")
    if np.ndim(value) and len(value) != count:
        raise refusal(f"{len(value)} settings are given for {count} axes.")
    return list(_written(value)) if np.ndim(value) else [value] * count
