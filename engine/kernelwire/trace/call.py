"""Calling one node's function: its arguments from wires and values, and its outputs by port."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..errors import KernelwireError, NodeError
from ..graph import Bound
from ..graph.document import Socket, with_entry
from ..ir.buffer import Buffer, Trimmed
from ..ir.dispatch import check_local, triple
from ..ir.terms import Operand, Term
from ..kernel.channels import inherited
from ..kernel.evaluate import evaluate
from ..kernel.queue import check_wire
from ..kernel.signature import Param, Port
from ..kernel.trace import Trace, read, warn
from .bodies import NESTING
from .segments import SegmentFailed

MAX_WIRED_VALUES = 4096


class ReadsBack(Exception):
    """A node needs a value on the host that differs from pass to pass of the loop being traced."""


def inputs_of(node: Bound, wired: Mapping[Socket, Buffer]) -> dict[str, Operand]:
    """The node's inputs, wired or given, in the order of its ports. Narrow types are widened."""
    inputs = {**node.literals, **{str(s[1]): b for s, b in wired.items() if s[0] == "inputs"}}
    reads = not (node.node.bypass or _passes_on(node))
    for name, value in inputs.items():
        if isinstance(value, Buffer) and value.narrow is not None and reads:
            inputs[name] = replace(value, narrow=None)
    return {port.name: inputs[port.name] for port in node.ports.inputs if port.name in inputs}


def _passes_on(node: Bound) -> bool:
    """Whether it only hands its inputs to other nodes, or to the caller."""
    return node.type.name in ("input", "output", *NESTING)


def call(
    node: Bound, function: Callable[..., Any], wired: Mapping[Socket, Buffer], trace: Trace
) -> dict[str, Buffer | Trimmed]:
    """Run the node's function in the trace's frame, which has its inputs."""
    frame = trace.frame
    for message in dict.fromkeys(node.warnings.values()):
        warn(message)
    if node.node.bypass:
        return _bypassed(node, frame.inputs)
    _check_wires(node, frame.inputs, wired)
    frame.params = _params(node, wired)
    frame.groups = wired.get(("dispatch",))
    if frame.dispatch.local:
        check_local(triple(frame.dispatch.local), trace.limits)
    signature = node.type.signature
    declared = {port.name for port in signature.inputs}
    arguments = {**frame.params, **{n: v for n, v in frame.inputs.items() if n in declared}}
    if signature.rest:
        arguments[signature.rest] = {n: v for n, v in frame.inputs.items() if n not in declared}
    try:
        outputs = _outputs(function(**arguments), frame.outputs)
    except (KernelwireError, SegmentFailed, ReadsBack):
        raise
    except Exception as error:
        raise NodeError(f"{node.type.name} failed with {error!r}.") from error
    if not node.dispatch.is_default and not frame.governed and frame.wanted:
        warn("its dispatch setting has no launch to govern.")
    return {
        port: inherited(value, frame.inputs.values()) if isinstance(value, Buffer) else value
        for port, value in outputs.items()
    }


def _check_wires(
    node: Bound, inputs: Mapping[str, Operand], wired: Mapping[Socket, Buffer]
) -> None:
    """A queue goes only where a queue is taken, or where values are just passed on."""
    if not _passes_on(node):
        for port in node.ports.inputs:
            if port.name in inputs:
                check_wire(port, inputs[port.name])
    for socket, buffer in wired.items():
        if socket[0] != "inputs":
            check_wire(Port(str(socket[-1])), buffer)


def _bypassed(node: Bound, inputs: Mapping[str, Operand]) -> dict[str, Buffer | Trimmed]:
    wired = [value for name, value in inputs.items() if name not in node.literals]
    if not wired:
        raise NodeError("it is bypassed, and has no wire to pass on.")
    return {port.name: evaluate(wired[0]) for port in node.ports.outputs}


def _params(node: Bound, wired: Mapping[Socket, Buffer]) -> dict[str, Any]:
    params = dict(node.params)
    unchecked = set()
    for (place, *path), buffer in wired.items():
        if place != "params":
            continue
        name = str(path[0])
        param = node.type.params[name]
        # An entry of a mapping, such as a kernel's uniform, is the function's own business.
        if param.uniform if len(path) == 1 else len(path) == 2 and isinstance(path[1], str):
            params = with_entry(params, path, buffer)
        else:
            params = with_entry(params, path, _values(name, buffer))
            unchecked.add(name)
    return params | {name: checked(node.type.params[name], params[name]) for name in unchecked}


def checked(param: Param, value: Any) -> Any:
    try:
        return param.validate(value)
    except KernelwireError as error:
        if isinstance(value, list) and len(value) == 1:
            return checked(param, value[0])
        raise NodeError(error.reason) from None


def _values(name: str, buffer: Buffer) -> Any:
    if buffer.size > MAX_WIRED_VALUES or buffer.dtype.names:
        raise NodeError(f"{name} takes a number or a short list, not {buffer.describe()}.")
    return read(buffer).tolist()


def _outputs(returned: Any, ports: tuple[str, ...]) -> dict[str, Buffer | Trimmed]:
    if not isinstance(returned, Mapping):
        values = returned if isinstance(returned, tuple) else (returned,)
        returned = dict(zip(ports, values, strict=False))
    outputs: dict[str, Buffer | Trimmed] = {}
    for port in ports:
        value = returned.get(port)
        if isinstance(value, Term | int | float):
            outputs[port] = evaluate(value, main=True)
        elif isinstance(value, Buffer | Trimmed):
            outputs[port] = evaluate(value) if isinstance(value, Buffer) else value
        elif value is not None:
            raise NodeError(
                f"its function gave {type(value).__name__} for {port!r}, not a Buffer or a Term. "
                "`constant` makes a buffer of an array."
            )
    return outputs
