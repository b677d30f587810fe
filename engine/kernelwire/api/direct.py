"""Using the GPU without writing a graph: one node, or one buffer."""

import os
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any

from ..arguments import as_names, by_name, check_options
from ..dtypes import named
from ..errors import GraphError, suggest, warn_caller
from ..gpu.device import device
from ..graph import Document
from ..graph.resolve import spelling
from ..intake import Request, is_literal
from ..ir.buffer import Buffer
from ..ir.dispatch import Dispatch, as_written
from ..kernel.node import node_type
from ..lru import LruCache
from ..result import Result
from ..runtime.session import Session, node_session
from ..trace.bodies import resolve_valid
from ..trace.sources import entered
from ..trace.tunings import saved_stamp
from .graph import Graph

# The sessions of `run_node`, by all that it is given but arrays and numbers.
_sessions = LruCache[Hashable, Session](64)


def upload(array: object, dtype: object = None, channels: bool = False) -> Buffer:
    """Put on the GPU, for many runs, anything that an `input` node takes.

    `channels` marks its last axis as a picture's. A DataFrame becomes a 2-D array; for a table,
    give its `to_records(index=False)`.
    """
    request = Request(None if dtype is None else named(dtype), plain=True)
    buffer = on_gpu(array, request)
    return buffer.view(channels=True).tagged(buffer.tag) if channels else buffer


def on_gpu(value: object, request: Request) -> Buffer:
    """With no result to hold them, warnings are Python's, at the line that called Kernelwire."""
    if isinstance(value, Buffer) and (request.dtype is None or request.dtype == value.dtype):
        return value
    given = entered(value, request, device())
    for message in given.warnings:
        warn_caller(message)
    return given.buffer


def synchronize() -> None:
    """Wait until the GPU has done all that it was given."""
    device().finish()


def run_node(
    type: str | Callable[..., Any],
    inputs: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    *,
    dispatch: Mapping[str, Any] | Dispatch | None = None,
    ports: Collection[str] | None = None,
    **options: Any,
) -> Result:
    """Run one node, with the options of `Session.run`. The result holds its outputs by port.

    Inputs are numbers, or what an `input` node takes. `ports` limits the outputs that are computed.
    The node's report is under the name of its type.
    """
    kind, inputs, params = node_type(type), by_name(inputs, "inputs"), by_name(params, "params")
    check_options(options, Session.run, "Inputs and parameters each go in a dict.")
    id, ports = kind.name.rpartition(".")[2], as_names(ports, "ports")
    # Literals stay in the graph, where bare numbers adapt to the other operands.
    arrays = {port: value for port, value in inputs.items() if not is_literal(value)}
    literals = {port: value for port, value in inputs.items() if port not in arrays}
    # Numbers go to the session with each run, so that a new one can be replayed.
    settable = {**{p: v for p, v in literals.items() if p not in kind.params}, **params}
    numbers = {name: value for name, value in settable.items() if isinstance(value, int | float)}
    written = [
        {name: None if numbers.get(name) is value else value for name, value in part.items()}
        for part in (literals, params)
    ]
    rest = [tuple((name, spelling(value)) for name, value in part.items()) for part in written]
    names = tuple(numbers), tuple(arrays), tuple(ports)
    around = os.getcwd(), device().limits, saved_stamp()  # noqa: PTH109 (A Path takes 10 µs.)
    key = kind, *rest, names, spelling(as_written(dispatch)), around
    session = _sessions.get(key)
    if session is None:
        graph = Graph()
        wires = {port: graph.add("input", id=_input_id(id, port)) for port in arrays}
        graph.add(type, {**inputs, **wires}, params, id=id, dispatch=dispatch)
        session = _sessions.put(key, _one_node(graph.document, id, ports))
    given = {_input_id(id, port): array for port, array in arrays.items()}
    settings = {f"{id}.{name}": value for name, value in numbers.items()}
    return session.run(given, settings, **options)


def _input_id(id: str, port: str) -> str:
    return f"{id} {port}".replace(".", " ")


def _one_node(document: Document, id: str, ports: Collection[str]) -> Session:
    resolved = resolve_valid(document).resolved
    outputs = resolved.nodes[id].ports.outputs
    names = [port.name for port in outputs]
    if unknown := {*ports} - {*names}:
        raise GraphError(f"there is no output {min(unknown)!r}. {suggest(min(unknown), names)}", id)
    usual = [port.name for port in outputs if not port.on_request]
    return node_session(document, id, ports or usual)
