"""Making a `kernel` node of a pasted or dropped shader, such that it shows something at once."""

from pathlib import Path
from typing import Any

from kernelwire.errors import KernelwireError

from ..engine import Node, Ports, ports_of
from .ports import NO_PORTS

_SIZE = [360, 640]
# Shadertoy's output, which has a size of its own, and the uniforms that make its picture move.
_SHADERTOY_OUTPUT = "out"
_MOVING = {"uniforms.iTime", "uniforms.iFrame", "uniforms.iMouse"}


def kernel_of(params: dict[str, Any], folder: Path) -> Node:
    """A `kernel` node. One that paints a picture from nothing is given a size."""
    ports = _ports(node := Node(type="kernel", params=params), folder)
    paints = [
        port.name
        for port in ports.outputs
        if port.kind == "image" and port.name != _SHADERTOY_OUTPUT
    ]
    if not paints or any(not port.optional or port.kind != "image" for port in ports.inputs):
        return node
    return Node(type="kernel", params={**params, "outputs": {paints[0]: {"shape": list(_SIZE)}}})


def is_animated(node: Node, folder: Path) -> bool:
    return node.type == "kernel" and any(own.name in _MOVING for own in _ports(node, folder).fields)


def is_shadertoy(node: Node, ports: Ports) -> bool:
    outputs = [(port.name, port.kind) for port in ports.outputs]
    return node.type == "kernel" and outputs == [(_SHADERTOY_OUTPUT, "image")]


def _ports(node: Node, folder: Path) -> Ports:
    try:
        return ports_of(node, folder)
    except KernelwireError:
        # Its card will say what is wrong.
        return NO_PORTS
