"""Host nodes: a step of Python between two segments.

A node's inputs are read back, and its outputs are variables derived from them and from the pass's
`HostCalls`. Those are new in each pass, so a replay calls the function even if its inputs are the
same. If an output changes its shape, the replay stops there and the pass is traced; `HostCalls`
then has the answer already, so that a function with effects still runs once in a pass.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from copy import deepcopy
from functools import partial
from os import PathLike
from typing import Any, TypeAlias

import numpy as np

from ..dtypes import Array, admitted
from ..errors import KernelwireError, NodeError
from ..intake import Request, receive
from ..ir.buffer import Buffer, constant
from ..ir.variables import Variable, as_traced, derived
from ..kernel.node import NodeType
from ..kernel.trace import current, read_variable, warn
from ..packs import located

# The outputs by port, and the door's warnings about them.
Answer: TypeAlias = tuple[dict[str, Array], tuple[str, ...]]


class HostCalls:
    """What the host nodes of one pass gave, by node and by the number of the call."""

    def __init__(self) -> None:
        self._answers: dict[tuple[str, int], Answer | NodeError] = {}

    def once(self, key: tuple[str, int], work: Callable[[], Answer]) -> Answer:
        if key not in self._answers:
            try:
                self._answers[key] = work()
            except NodeError as error:
                self._answers[key] = error
        if isinstance(answer := self._answers[key], NodeError):
            raise answer
        return answer


# Those of the pass that is running, however often it is replayed or traced.
CALLS: ContextVar[HostCalls | None] = ContextVar("host calls", default=None)


class HostSteps:
    """Records the host nodes of one trace. `calls` is None until there is one."""

    def __init__(self) -> None:
        self.calls: Variable | None = None
        self.answers: list[Variable] = []
        self._counts = Counter[str]()

    def record(self, kind: NodeType, /, **arguments: Any) -> dict[str, Buffer]:
        frame = current().frame
        inputs = {name: it for name, it in arguments.items() if isinstance(it, Buffer)}
        params = {name: it for name, it in arguments.items() if name not in inputs}
        values = [read_variable(buffer) for buffer in inputs.values()]
        self.calls = self.calls or Variable(CALLS.get() or HostCalls())
        self._counts[frame.id] += 1
        key, ports, names = (frame.id, self._counts[frame.id]), frame.outputs, tuple(inputs)

        def answered(calls: HostCalls, *arrays: Array) -> Answer:
            given = params | dict(zip(names, arrays, strict=True))
            return calls.once(key, partial(_call, kind, given, ports))

        answer = derived(answered, self.calls, *values)
        self.answers.append(answer)
        outputs, warnings = as_traced(answer)
        for message in warnings:
            warn(message)
        return {port: _as_buffer(answer, port, inputs) for port in outputs}


def _call(kind: NodeType, arguments: dict[str, Any], ports: tuple[str, ...]) -> Answer:
    """The function gets copies and its results are copied, so it may change and reuse both."""
    try:
        returned = kind.function(**deepcopy(arguments))
    except Exception as error:
        file = getattr(getattr(kind.function, "__code__", None), "co_filename", "")
        raise NodeError(f"{kind.name} failed with {located(error, file)}") from error
    outputs, warnings = {}, list[str]()
    for port, value in _by_port(returned, ports).items():
        if isinstance(value, str | PathLike):
            raise NodeError(f"its function gave text for {port!r}, not an array.")
        try:
            data = receive(value, Request())
        except KernelwireError as error:
            raise NodeError(f"its function's result for {port!r}: {error.reason}") from None
        outputs[port] = data.array.copy()
        warnings += data.warnings
    return outputs, tuple(warnings)


def _by_port(returned: object, ports: tuple[str, ...]) -> dict[str, object]:
    if isinstance(returned, Mapping):
        values = dict(returned)
    else:
        several = returned if isinstance(returned, tuple) else (returned,)
        values = dict(zip((*ports, *range(len(several))), several, strict=False))
    values = {port: value for port, value in values.items() if value is not None}
    if values.keys() - ports:
        raise NodeError(
            f"its function gave other results than its outputs {list(ports)}. "
            "Name them all in @node(outputs=…)."
        )
    return values


def _as_buffer(answer: Variable, port: str, inputs: Mapping[str, Buffer]) -> Buffer:
    """It is a picture if an input is one, with as many axes and channels."""
    array = as_traced(answer)[0][port]
    dtype = admitted(array.dtype, False)
    channels = any(
        it.channels and (it.ndim, it.cell) == (array.ndim, *array.shape[-1:])
        for it in inputs.values()
    )
    buffer = constant(derived(lambda it: np.asarray(it[0][port], dtype), answer), channels)
    return buffer if dtype == array.dtype or dtype.names else buffer.narrowed(array.dtype)
