"""`call` and `repeat`: any node, and a loop, in a traced function."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import signature
from os import PathLike, fspath
from typing import Any

import numpy as np

from ..arguments import by_name
from ..errors import GraphError
from ..graph.document import INPUTS
from ..ir.buffer import Buffer
from ..ir.dispatch import Dispatch, as_written
from ..kernel.node import node_type
from .array import TracedArray, fixed, name_variables, operand, value_of
from .building import Builder
from .declaring import declared
from .steps import cast, new_step, outputs, stand_in
from .values import STATE, TRACING, Value, holds, mapped, refusal, tracing


def call(
    type: str | Callable[..., Any],
    inputs: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    *,
    dispatch: Mapping[str, Any] | Dispatch | None = None,
) -> Any:
    """Any node, in a function under `jit`, with the arguments of `run_node`.

    It gives the node's first output, and `result["port"]` is any of them. For an `input` or an
    `image`, the input `given` names the argument that it takes, unless that is None.
    """
    if TRACING.get() is None:
        raise GraphError("`call` works in a function under `jit`. Elsewhere, use `run_node`.")
    name_variables()

    def wired(x: Any) -> Any:
        is_array = isinstance(x, np.ndarray | Buffer) or holds(x, TracedArray)
        return operand(x) if is_array else x

    kind, inputs = node_type(type).name, dict(by_name(inputs, "inputs"))
    settings = fixed(dict(by_name(params, "params")))
    given = inputs.pop("given", None) if kind in INPUTS else None
    if (
        isinstance(given, TracedArray)
        and (name := given.memory.argument)
        and given.value.step.type == "input"
    ):
        ports = declared(name, given.value, kind, settings)
    else:
        if isinstance(given, str | PathLike):
            settings["path"] = fspath(given)
        elif given is not None:
            inputs["default"], settings["path"] = given, None
        sources = {port: wired(x) for port, x in inputs.items()}
        ports = outputs(
            kind, sources, settings, mapped(as_written(dispatch), TracedArray, value_of)
        )
    if not ports:
        return None
    result = TracedArray(next(iter(ports.values())))
    result.ports = ports
    return result


def repeat(
    step: Callable[..., Any], state: Any, count: Any, until: Callable[..., Any] | None = None
) -> Any:
    """`state = step(state)`, `count` times, or `until(state)` is true after a pass.

    The state is an array or a tuple of them, which the functions take whole or as one argument
    each. Under `jit` the step is traced once, and elsewhere this is a loop in Python.
    """
    if TRACING.get() is None:
        for _ in range(count):
            state = _applied(step, state)
            if until and _applied(until, state):
                break
        return state
    name_variables()
    is_tuple = isinstance(state, tuple | list)
    first = [value_of(part) for part in (state if is_tuple else [state])]
    # A state that starts as 0 takes the shape and type that the first pass gives it.
    for _ in range(len(first) + 1):
        body = _Body(first, is_tuple, step, until)
        if all(map(_same_form, first, body.last)):
            results = [TracedArray(value) for value in body.recorded(fixed(count))]
            return tuple(results) if is_tuple else results[0]
        first = [_widened(old, new) for old, new in zip(first, body.last, strict=True)]
    raise refusal("the state of `repeat` must keep its shapes and types from pass to pass.")


def _applied(function: Callable[..., Any], state: Any) -> Any:
    if not isinstance(state, tuple | list):
        return function(state)
    try:
        signature(function).bind(*state)
    except TypeError:
        return function(state)
    return function(*state) if len(state) > 1 else function(state)


def _same_form(old: Value, new: Value) -> bool:
    return (old.shape, old.dtype) == (new.shape, new.dtype)


def _widened(old: Value, new: Value) -> Value:
    if old.shape != new.shape and (old.ndim or new.varies):
        raise refusal(
            f"the state of `repeat` must keep its shape, and a pass turns {old.form.describe()} "
            f"into {new.form.describe()}."
        )
    # The first pass still gets a single number, and the loop's node lets it grow.
    return replace(old if old.dtype == new.dtype else cast(old, new.dtype), form=new.form)


class _Body:
    """One pass of a loop, traced from a state of the forms of `first`."""

    def __init__(
        self,
        first: list[Value],
        is_tuple: bool,
        step: Callable[..., Any],
        until: Callable[..., Any] | None,
    ) -> None:
        self.first, state = first, tracing()
        state.loops.append(self)
        try:
            self.inside = [
                Value(new_step(STATE, {"first": x}, {}), stand_in(x.form), varies=x.varies)
                for x in first
            ]
            given = [TracedArray(value) for value in self.inside]
            result = _applied(step, tuple(given) if is_tuple else given[0])
            parts = result if is_tuple else [result]
            if result is None or not isinstance(parts, tuple | list) or len(parts) != len(first):
                wanted = f"{len(first)} arrays" if is_tuple else "an array"
                raise refusal(f"the step of `repeat` must return the next state: {wanted}.")
            self.last = [value_of(part) for part in parts]
            name_variables()
            self.done = value_of(_applied(until, result)) if until else None
        finally:
            state.loops.pop()

    def recorded(self, count: Any) -> list[Value]:
        state = tracing()
        builder = Builder(state.fixed, loop=self)
        for old, inside in zip(self.first, self.inside, strict=True):
            inside.step.name = inside.step.name or old.step.name or "state"
        # The first values are wired to the loop, and are no part of its body.
        states = [value.step for value in self.inside]
        names = [f"next_{step.name}" for step in states]
        names = [f"{n}_{i}" if names.count(n) > 1 else n for i, n in enumerate(names, 1)]
        ends = dict(zip(names, self.last, strict=True)) | ({"done": self.done} if self.done else {})
        ids = builder.write(states, ends, [s for s in state.effects if s.loop is self])
        for name, step in zip(names, states, strict=True):
            builder.nodes[ids[name]]["params"] = {"feeds": builder.ids[step]}
        inputs = {builder.ids[step]: x for step, x in zip(states, self.first, strict=True)}
        if isinstance(count, Value) and count.ndim:
            raise refusal(f"the count of `repeat` is one number, not {count.form.describe()}.")
        params = {"graph": builder.data, "count": count}
        params |= {"until": ids["done"]} if self.done else {}
        loop = new_step("repeat", inputs | builder.captured, params)
        return [
            replace(inside, step=loop, port=ids[name])
            for name, inside in zip(names, self.inside, strict=True)
        ]
