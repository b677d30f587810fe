"""Using the GPU without writing a graph: one node, or one buffer."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..arguments import as_names, by_name, check_options
from ..dtypes import named
from ..errors import GraphError, suggest, warn_caller
from ..gpu.device import device
from ..intake import Request, is_literal, receive
from ..kernel.buffer import Buffer
from ..kernel.dispatch import Dispatch
from ..kernel.node import node_type
from ..runtime.passes import Pass
from ..runtime.recording import Options
from ..runtime.report import Result
from ..runtime.session import Session
from ..runtime.sources import uploaded
from .graph import Graph


def upload(array: object, dtype: object = None, channels: bool = False) -> Buffer:
    """Put on the GPU, for many runs, anything that an `input` node takes.

    `channels` marks its last axis as a picture's.
    """
    request = Request(None if dtype is None else named(dtype), plain=dtype is not None)
    buffer = on_gpu(array, request)
    return buffer.view(channels=True).tagged(buffer.tag) if channels else buffer


def on_gpu(value: object, request: Request) -> Buffer:
    """With no result to hold them, warnings are Python's, at the line that called Kernelwire."""
    if isinstance(value, Buffer) and (request.dtype is None or request.dtype == value.dtype):
        return value
    given = uploaded(receive(value, request), device())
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
    graph, id = Graph(), node_type(type).name.rpartition(".")[2]
    inputs = by_name(inputs, "inputs")
    check_options(options, Session.run, "Inputs and parameters each go in a dict.")
    # Literals stay in the graph, where bare numbers adapt to the other operands.
    arrays = {port: value for port, value in inputs.items() if not is_literal(value)}
    wires = {port: graph.add("input", id=f"{id} {number}") for number, port in enumerate(arrays)}
    graph.add(type, {**inputs, **wires}, params, id=id, dispatch=dispatch)
    session = _OneNode(graph, id, as_names(ports, "ports"))
    return session.run({wires[port]: array for port, array in arrays.items()}, **options)


class _OneNode(Session):
    """A session whose outputs are those that one node has a value for."""

    def __init__(self, graph: Graph, id: str, ports: Collection[str]) -> None:
        super().__init__(graph)
        resolved = self._checked(None).resolved
        resolved.check()
        names = [port.name for port in resolved.nodes[id].ports.outputs]
        for port in sorted({*ports} - {*names}):
            raise GraphError(f"there is no output {port!r}. {suggest(port, names)}", id)
        self._id, self._look = id, frozenset(f"{id}.{port}" for port in ports or names)

    def _options(self, fuse: bool, check: bool, profile: bool) -> Options:
        return Options(fuse, check, profile, look=self._look)

    def _outputs(self, done: Pass) -> dict[str, Buffer]:
        return done.buffers.get(self._id, {})
