"""From recorded steps to the nodes that a person would have drawn.

A step is named after the first variable that held it. Arithmetic that no variable held, and that
is read once, goes into the expression that reads it; so does a `roll`, as a stencil's neighbour.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from keyword import iskeyword
from math import copysign
from typing import Any, NamedTuple

import numpy as np

from ..graph import VERSION
from .values import OPERATION, STATE, PendingNode, Value, ancestry, mapped

# Python's operators, each with how tightly it binds.
COMPARISON, UNARY, POWER, ATOM = 1, 8, 9, 10
INFIX = {
    "less": ("<", 1), "less_equal": ("<=", 1), "greater": (">", 1), "greater_equal": (">=", 1),
    "equal": ("==", 1), "not_equal": ("!=", 1), "or": ("|", 2), "xor": ("^", 3), "and": ("&", 4),
    "shift_left": ("<<", 5), "shift_right": (">>", 5), "add": ("+", 6), "subtract": ("-", 6),
    "multiply": ("*", 7), "divide": ("/", 7), "floor_divide": ("//", 7), "mod": ("%", 7),
    "pow": ("**", POWER),
}  # fmt: skip
PREFIX = {"negate": "-", "not": "~"}
# The items of an index that leave nothing out.
WHOLE = (":", "...", "None")
# An expression of more operations is cut in two, which keeps it within the parser's depth.
MOST_OPERATIONS = 48


class Text(NamedTuple):
    source: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        return self.source if self.binding >= binding else f"({self.source})"


@dataclass
class Builder:
    """Writes one graph: the function's own, or the body of a `loop`.

    The sliders in `fixed` become plain numbers. With `unrolled`, the steps of all loops that are
    being traced are written as their first pass. `captured` has the values that it takes from
    outside or from `given` steps, by the ids of its inputs, and `lines` each node's line.
    """

    fixed: Collection[str]
    loop: object = None
    unrolled: bool = False
    given: Collection[PendingNode] = ()
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    captured: dict[str, Value] = field(default_factory=dict)
    lines: dict[str, str] = field(default_factory=dict)
    ids: dict[PendingNode | Value, str] = field(default_factory=dict)
    _taken: Counter[str] = field(default_factory=Counter)
    _inlined: set[PendingNode] = field(default_factory=set)

    def unique(self, name: str) -> str:
        id = name
        while self._taken[id]:
            self._taken[name] += 1
            id = f"{name}_{self._taken[name]}"
        self._taken[id] += 1
        return id

    def write(
        self, inputs: Collection[PendingNode], outputs: Mapping[str, Value], also: list[PendingNode]
    ) -> Any:
        """Write the steps, and give the id of each output, which is its name if that is free."""
        inputs = [step for step in inputs if not self._is_fixed(step)]
        self.ids |= {step: self.unique(step.name or "state") for step in inputs}
        ends = {
            name: self.unique(f"{name}_out" if self._taken[name] else name.replace(".", "_"))
            for name in outputs
        }
        wanted = [*inputs, *also, *(value.step for value in outputs.values())]
        steps = [step for step in ancestry(wanted, self._owns) if not self._is_fixed(step)]
        self._choose_inlined(steps, wanted)
        steps = [step for step in steps if step not in self._inlined]
        # A step with no name is told by the variable that its line sets.
        variables = {step.line: step.name for step in steps if step.name and step not in inputs}
        for step in sorted(steps, key=lambda step: step.name is None):
            if step not in self.ids:
                self.ids[step] = self.unique(
                    step.name or _described(step, variables.get(step.line))
                )
        for step in steps:
            self.nodes[self.ids[step]], self.lines[self.ids[step]] = self._node(step), step.line
        for name, value in outputs.items():
            self.nodes[ends[name]] = {"type": "output", "inputs": {"x": self._wire(value)}}
        return ends

    @property
    def data(self) -> dict[str, Any]:
        return {"kernelwire": VERSION, "nodes": self.nodes}

    def _owns(self, step: PendingNode) -> bool:
        return (self.unrolled or step.loop is self.loop) and step not in self.given

    def _is_fixed(self, step: PendingNode) -> bool:
        return step.type == "input" and "default" in step.inputs and step.name in self.fixed

    def _choose_inlined(self, steps: list[PendingNode], wanted: list[PendingNode]) -> None:
        readers = Counter([*wanted, *(value.step for step in steps for value in step.sources)])
        sizes: dict[PendingNode, int] = {}
        for step in (step for step in steps if step.type == OPERATION):
            sizes[step] = 1
            # A stencil broadcasts its inputs before it moves them.
            ndim = max((value.ndim for value in step.sources), default=0)
            for value in step.sources:
                part = value.step
                if part.name or readers[part] > 1 or not self._owns(part):
                    continue
                if _offsets(part) and value.ndim == ndim:
                    self._inlined.add(part)
                elif part in sizes and sizes[step] + sizes[part] <= MOST_OPERATIONS:
                    if value.ndim < ndim and self._has_neighbours(part):
                        continue
                    self._inlined.add(part)
                    sizes[step] += sizes[part]

    def _has_neighbours(self, step: PendingNode) -> bool:
        parts = [value.step for value in step.sources if value.step in self._inlined]
        return any(part.type == "roll" or self._has_neighbours(part) for part in parts)

    def _wire(self, value: Value) -> Any:
        if self._is_fixed(value.step):
            return value.known
        if self._owns(value.step):
            return self.ids[value.step] + (f".{value.port}" if value.port else "")
        if value not in self.ids:
            self.ids[value] = id = self.unique(value.step.name or _described(value.step))
            self.captured[id], self.nodes[id] = value, {"type": "input"}
        return self.ids[value]

    def _parameter(self, value: Value) -> Any:
        wire = self._wire(value)
        return {"from": wire} if isinstance(wire, str) else wire

    def _node(self, step: PendingNode) -> dict[str, Any]:
        if step.type == OPERATION:
            ports: dict[str, str] = {}
            params = {"expression": self._operation(step, ports).source}
            if self._has_neighbours(step):
                return {"type": "stencil", "inputs": ports, "params": params | {"mode": "wrap"}}
            return {"type": "expression", "inputs": ports, "params": params}
        if step.type == STATE:
            first = {"default": self._wire(step.inputs["first"])} if self.unrolled else {}
            return {"type": "input", "inputs": first}
        return {
            "type": step.type,
            "inputs": mapped(step.inputs, Value, self._wire),
            "params": mapped(step.params, Value, self._parameter),
            "dispatch": mapped(step.dispatch, Value, self._wire),
        }

    def _operation(self, step: PendingNode, ports: dict[str, str]) -> Text:
        op, parts = step.params["op"], [self._operand(x, ports) for x in step.inputs.values()]
        if op in PREFIX:
            return Text(PREFIX[op] + parts[0].within(UNARY), UNARY)
        if op not in INFIX:
            return Text(f"{op}({', '.join(part.source for part in parts)})")
        sign, binding = INFIX[op]
        left = parts[0].within(binding + (binding in (COMPARISON, POWER)))
        right = parts[1].within(binding + 1)
        return Text(f"{left}**{right}" if op == "pow" else f"{left} {sign} {right}", binding)

    def _operand(self, operand: Any, ports: dict[str, str]) -> Text:
        if isinstance(operand, Value) and operand.step in self._inlined:
            if operand.step.type == OPERATION:
                return self._operation(operand.step, ports)
            source = self._operand(operand.step.inputs["x"], ports).source
            return Text(f"{source}{_offsets(operand.step)}")
        wire = self._wire(operand) if isinstance(operand, Value) else operand
        if not isinstance(wire, str):
            is_negative = isinstance(wire, int | float) and copysign(1, wire) < 0
            return Text(
                "pi" if wire == np.pi else str(wire),
                (UNARY if is_negative else ATOM),
            )
        is_loop = isinstance(operand, Value) and operand.step.type == "repeat"
        name = wire.partition(".next_")[2] if is_loop else ""
        port = "".join(c if c.isalnum() else "_" for c in name or wire)
        while (
            iskeyword(port) or port in ("nan", "inf", "pi") or ports.setdefault(port, wire) != wire
        ):
            port += "_"
        return Text(port)


def _described(step: PendingNode, variable: str | None = None) -> str:
    """An id for a step that no variable held."""
    source, kind = step.inputs.get("x"), step.type.rpartition(".")[2]
    is_of_source = kind in ("slice", "shape", "cast", "reduce", "morphology")
    if kind in (OPERATION, "reduce", "morphology") and isinstance(step.params.get("op"), str):
        kind = step.params["op"]
    if not (is_of_source and isinstance(source, Value) and source.step.name):
        return f"{variable}_{kind}" if variable else f"{kind}_" if iskeyword(kind) else kind
    if kind == "slice":
        picks = [item for item in str(step.params.get("index")).split(", ") if item not in WHOLE]
        is_one = len(picks) == 1 and picks[0].isdigit()
        kind = f"at_{picks[0]}" if is_one else "part" if picks else "spread"
    return f"{source.step.name}_{kind}"


def _offsets(step: PendingNode) -> list[int] | None:
    """The neighbour that a `roll` reads, if a stencil can read it."""
    if step.type != "roll" or step.dispatch or len(step.sources) != 1:
        return None
    source, shift, axis = step.inputs["x"], step.params.get("shift"), step.params.get("axis")
    if shift is None or axis is None or not isinstance(source, Value):
        return None
    offsets = [0] * source.ndim
    for places, along in np.broadcast(shift, axis):
        offsets[along] -= int(places)
    while len(offsets) > 2 and not offsets[-1]:
        offsets.pop()
    is_near = all(abs(offset) < 2**24 for offset in offsets)
    return offsets if len(offsets) <= 3 and is_near else None
