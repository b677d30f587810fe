"""`jit`: a function's traces, and the sessions that run them.

A trace serves every call whose arrays have the same shapes and types and whose fixed arguments are
the same. So a later call only builds that key, finds its session, and passes it the sliders.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, update_wrapper
from inspect import Parameter, getdoc, signature
from math import ceil, isfinite, log10
from pathlib import Path
from types import MethodType
from typing import Any

import numpy as np

from ..api.graph import Graph
from ..arguments import wrong
from ..dtypes import FLOAT32, INT32
from ..errors import GraphError, KernelwireError, warn_caller
from ..gpu.device import device
from ..graph import Document, OpeningView
from ..graph.layout import arranged
from ..intake import Request
from ..ir.buffer import Buffer
from ..lru import LruCache
from ..runtime.session import Session
from ..trace.sources import Given, entered
from .array import TracedArray, name_variables, value_of
from .building import Builder
from .integers import IntegerArithmetic
from .memory import ViewedMemory
from .steps import document_of, formless, narrowed, new_step, stand_in
from .values import TRACING, Tracing, TracingError, Value, holds, leaves, mapped, refusal

# Each session holds GPU memory.
SESSIONS = 16


class OutputId(str):
    """The id of an `output` node, where the function's result had an array."""


@dataclass
class Traced:
    """What one trace gave. `result` is the function's, with an `OutputId` for each array."""

    document: Document
    result: Any
    # The user's line for each node; the value that each slider has in the document.
    lines: Mapping[str, str]
    sliders: Mapping[str, float]
    examples: Mapping[str, Buffer]
    fixed: set[str]
    measured: set[str]
    integers: IntegerArithmetic | None

    @cached_property
    def session(self) -> Session:
        return Session(self.document)


class Jitted:
    """A NumPy function that runs as a graph on the GPU. `jit` makes one."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise wrong("what `jit` takes", "a function", function)
        update_wrapper(self, function)
        self._function, self._signature = function, signature(function)
        self._name = getattr(function, "__name__", "").strip("<>") or "function"
        parameters = self._signature.parameters.values()
        self._names = tuple(p.name for p in parameters)
        self._defaults = {p.name: p.default for p in parameters}
        self._is_plain = all(p.kind is Parameter.POSITIONAL_OR_KEYWORD for p in parameters)
        # The number arguments that any trace has fixed, by the kinds of all arguments.
        self._fixed = LruCache[Hashable, tuple[str, ...]](1024)
        self._traces = LruCache[Hashable, Traced](SESSIONS)

    def __get__(self, owner: object, kind: type | None = None) -> Any:
        return self if owner is None else MethodType(self, owner)

    def __reduce__(self) -> str:
        """It is pickled by name, as a function is."""
        return self._function.__qualname__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run it. The results are NumPy's, or buffers if any argument is one."""
        if TRACING.get() is not None:
            return self._function(*args, **kwargs)
        arrays, numbers, kinds = _by_kind(self._arguments(args, kwargs))
        fixed = self._fixed.get(kinds) or ()
        traced = self._traces.get((kinds, *[repr(numbers[name]) for name in fixed]))
        download = Buffer not in map(type, arrays.values())
        if traced is None or (traced.integers and not traced.integers.holds_for(numbers)):
            traced = self._trace(args, kwargs)
            fixed = self._fixed.put(kinds, tuple(sorted({*fixed, *traced.fixed})))
            arrays, traced.examples = dict(traced.examples), {}
            self._traces.put((kinds, *[repr(numbers[name]) for name in fixed]), traced)
        # Each value that is passed costs a few microseconds. A zero may have the other sign.
        params = {
            f"{name}.default": numbers[name]
            for name, default in traced.sliders.items()
            if numbers[name] != default or not default
        }
        try:
            result = traced.session.run(arrays, params, download=download, write=False)
        except KernelwireError as error:
            if line := traced.lines.get(str(error.node).partition(".")[0]):
                error.node = f"{line}: {error.node}"
            raise
        for message in result.warnings:
            warn_caller(message)
        if not download:
            if type(traced.result) is OutputId:
                return result[traced.result]
            return mapped(traced.result, OutputId, result.__getitem__)
        return mapped(traced.result, OutputId, lambda id: result[id][()])

    def graph(self, *args: Any, **kwargs: Any) -> Graph:
        """The graph for such arguments. Its inputs are named after them."""
        return self._graph(self._trace(args, kwargs))

    def edit(self, *args: Any, **kwargs: Any) -> None:
        """Open the graph in the editor, on copies of these arguments, until its window closes."""
        from platformdirs import user_cache_path

        traced = self._trace(args, kwargs)
        graph = self._graph(traced)
        # It stays, since a graph that is saved from the editor still reads these files.
        cache = user_cache_path("kernelwire", ensure_exists=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{self._name}-", dir=cache))
        graph = Graph(replace(graph.document, folder=folder))
        for name, example in traced.examples.items():
            values = example.numpy()
            np.save(folder / f"{name}.npy", values.astype(example.tag or values.dtype))  # type: ignore[call-overload]
            graph.set({f"{name}.path": f"{name}.npy"})
            graph.set({f"{name}.channels": True} if example.channels else {})
        graph.save(path := folder / f"{self._name}.json")
        # In a process of its own, the window leaves this one's GPU context alone.
        if subprocess.run([sys.executable, "-m", "kernelwire", "edit", path]).returncode:
            raise GraphError(f"the editor failed. The graph is in {path}.")

    def _graph(self, traced: Traced) -> Graph:
        graph = Graph(replace(traced.document, description=getdoc(self._function) or ""))
        for name in traced.measured & traced.examples.keys():
            graph.set({f"{name}.shape": list(traced.examples[name].shape)})
        first = next(leaves(traced.result, OutputId), None)
        view = OpeningView(node=first and str(first))
        return Graph(replace(arranged(graph.document), view=view))

    def _arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        """By name. `Signature.bind` is slow beside a replay, so it is the second choice."""
        if self._is_plain and len(args) <= len(self._names):
            given = dict(zip(self._names, args, strict=False))
            named = self._defaults | given | kwargs
            is_whole = id(Parameter.empty) not in map(id, named.values())
            if is_whole and len(named) == len(self._names) and given.keys().isdisjoint(kwargs):
                return named
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        return dict(bound.arguments)

    def _trace(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Traced:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        arrays, numbers, _ = _by_kind(bound.arguments)
        state = Tracing(sys._getframe())
        for name, array in arrays.items():
            given, state.arguments[name] = _uploaded(name, array), array
            state.examples[name], state.warnings[name] = given.buffer, given.warnings
        token = TRACING.set(state)
        try:
            inputs = {name: _array(name, example) for name, example in state.examples.items()}
            inputs |= {name: _slider(name, number) for name, number in numbers.items()}
            whole = [name for name, number in numbers.items() if isinstance(number, int)]
            state.integers.keys |= {inputs[name].value: name for name in whole}
            steps = [array.value.step for array in inputs.values()]
            bound.arguments = {
                name: _replaced(name, x, inputs) for name, x in bound.arguments.items()
            }
            returned = self._called(bound.args, bound.kwargs)
            name_variables()
            outputs: dict[str, Value] = {}
            result = _named(returned, "out", outputs)
            if not (outputs or state.effects):
                raise refusal("the function returns no array.")
        finally:
            TRACING.reset(token)
        for messages in state.warnings.values():
            for message in messages:
                warn_caller(message)
        if isinstance(result, OutputId):
            outputs[result].step.name = outputs[result].step.name or self._name
        builder = Builder(state.fixed)
        ids = builder.write(steps, outputs, [step for step in state.effects if not step.loop])
        return Traced(
            document=document_of(builder.data | {"title": self._name}),
            result=mapped(result, OutputId, lambda name: OutputId(ids[name])),
            lines={id: line for id, line in builder.lines.items() if id not in inputs},
            sliders={name: number for name, number in numbers.items() if name not in state.fixed},
            examples=state.examples,
            fixed=state.fixed,
            measured=state.measured,
            integers=replace(state.integers, keys={}) if state.integers.operations else None,
        )

    def _called(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            return self._function(*args, **kwargs)
        except ValueError as error:
            # NumPy has words of its own for an element that it cannot convert.
            if isinstance(error.__cause__, TracingError):
                raise error.__cause__.with_traceback(error.__traceback__) from None
            raise


def jit(function: Callable[..., Any]) -> Jitted:
    """Make a NumPy function run on the GPU, as a graph that `.graph` gives and `.edit` shows."""
    return Jitted(function)


def _by_kind(arguments: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any], Hashable]:
    """The arrays, the numbers that may be sliders, and a key of all else."""
    arrays: dict[str, Any] = {}
    numbers: dict[str, Any] = {}
    kinds: list[Any] = []
    for name, x in arguments.items():
        if type(x) is Buffer:
            arrays[name] = x
            kinds.append((x.shape, x.dtype, x.channels, x.tag))
        elif type(x) is float or isinstance(x, float | np.floating):
            numbers[name] = float(x)
            kinds.append(float)
        elif isinstance(x, int | np.integer) and type(x) is not bool and abs(int(x)) < 2**31:
            numbers[name] = int(x)
            kinds.append(int)
        elif _is_array(x):
            arrays[name] = x
            kinds.append((tuple(np.shape(x)), str(getattr(x, "dtype", getattr(x, "dtypes", "")))))
        elif isinstance(x, list | tuple | dict):
            inner_arrays, inner_numbers, inner = _by_kind(_parts(name, x))
            arrays |= inner_arrays
            numbers |= inner_numbers
            kinds.append((type(x), tuple(x) if isinstance(x, dict) else None, inner))
        elif isinstance(x, Hashable):
            kinds.append((type(x), x))
        else:
            raise wrong(name, "an array, a number or a value that has a hash", x)
    return arrays, numbers, tuple(kinds)


def _is_array(x: object) -> bool:
    has_values = hasattr(x, "__array__") or hasattr(x, "__dlpack__")
    return has_values and not isinstance(x, np.generic | type)


def _parts(name: str, whole: Any) -> dict[str, Any]:
    """The items of an argument, each named as its input will be."""
    items = whole.items() if isinstance(whole, dict) else enumerate(whole)
    return {f"{name}_{key}".replace(".", "_"): item for key, item in items}


def _replaced(name: str, x: Any, inputs: Mapping[str, TracedArray]) -> Any:
    if not isinstance(x, list | tuple | dict):
        return inputs.get(name, x)
    parts = [_replaced(inner, item, inputs) for inner, item in _parts(name, x).items()]
    if isinstance(x, dict):
        return dict(zip(x, parts, strict=True))
    return getattr(x, "_make", type(x))(parts)


def _uploaded(name: str, array: object) -> Given:
    try:
        return Given(array) if isinstance(array, Buffer) else entered(array, Request(), device())
    except KernelwireError as error:
        error.node = name
        raise


def _array(name: str, example: Buffer) -> TracedArray:
    step = new_step("input", {}, {})
    step.name = name
    return TracedArray(Value(step, stand_in(example)), ViewedMemory(None, argument=name))


def _slider(name: str, number: float) -> TracedArray:
    # Its ends are round numbers, and leave room to double the value.
    size = 2 * abs(number) if isfinite(2 * number) and abs(number) > 1e-30 else 1
    power = 10.0 ** ceil(log10(size))
    end = next(power / part for part in (5, 2, 1) if power / part >= size * 0.999)
    is_whole = isinstance(number, int)
    end = max(int(end), 10) if is_whole else float(f"{end:.0e}")
    params: dict[str, Any] = {"range": [-end if number < 0 else 0, end]}
    step = new_step("input", {"default": number}, params | ({"dtype": "int32"} if is_whole else {}))
    step.name, form = name, formless((), INT32 if is_whole else FLOAT32)
    return TracedArray(Value(step, form, known=number, sliders=frozenset([name])))


def _named(returned: Any, name: str, outputs: dict[str, Value]) -> Any:
    """The result with an `OutputId` for each array, whose value goes into `outputs`."""
    if returned is None:
        return None
    if isinstance(returned, dict):
        return {key: _named(part, str(key), outputs) for key, part in returned.items()}
    if isinstance(returned, tuple) or (isinstance(returned, list) and holds(returned, TracedArray)):
        fields = getattr(returned, "_fields", None) or [name] * len(returned)
        parts = [_named(part, key, outputs) for key, part in zip(fields, returned, strict=True)]
        return getattr(returned, "_make", type(returned))(parts)
    stem, number = name, 1
    while name in outputs:
        number += 1
        name = f"{stem}_{number}"
    outputs[name] = narrowed(value_of(returned))
    return OutputId(name)
