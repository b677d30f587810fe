"""The numbers in a graph that a replay can change, each named as `--set` names it."""

from typing import Any

import numpy as np

from .document import SHORT_LIST, Socket
from .resolve import Bound


def is_small(value: object) -> bool:
    """Whether it is a number, or a short nested list of numbers."""
    if isinstance(value, list | tuple):
        return 0 < len(value) <= SHORT_LIST and all(map(is_small, value))
    return isinstance(value, int | float | np.number | np.bool_)


def numbers_of(node: Bound) -> dict[str, tuple[Socket, Any]]:
    """The node's unwired inputs and uniform parameters: each one's place, and its value there."""
    found: dict[Socket, Any] = {}
    # Other nodes may treat a bare number unlike a buffer.
    takes_bare = node.type.family == "elementwise" or node.type.name == "input"
    for port, literal in node.literals.items():
        if takes_bare or not isinstance(literal, int | float):
            found["inputs", port] = node.node.inputs[port]
    for name, param in node.type.params.items():
        if param.uniform:
            found["params", name] = node.params[name]
    for field in node.ports.fields:
        name, _, entry = field.name.partition(".")
        if field.uniform and isinstance(entries := node.params.get(name) or {}, dict):
            value = entries.get(entry, field.default)
            is_float = field.widget == "float" and type(value) is int and abs(value) < 2**53
            found["params", name, entry] = float(value) if is_float else value
    return {
        ".".join(map(str, (node.id, *socket[1:]))): (socket, value)
        for socket, value in found.items()
        if is_small(value) and socket not in node.warnings and not node.node.bypass
    }
