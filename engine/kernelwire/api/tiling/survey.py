"""Whether a graph can run on tiles, and how far they must overlap.

Each node type declares its reach: how far from an element it reads. Adding these up along every
path from the tiled inputs, through subgraphs and each pass of a loop, gives the halo by which tiles
must overlap. One run on a small tile supplies the shapes that the rules ask about, and shows any
node that moves an axis.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ...dtypes import Array, Shape
from ...errors import GraphError, KernelwireError
from ...files import Loaded
from ...graph import Bound, Document, Resolved, Wire
from ...ir.buffer import Buffer, Form, Shaped
from ...ir.terms import term
from ...result import Result
from ...runtime.session import Session
from ...trace.bodies import NESTING, body, resolve_valid
from ..sessions import session_for

# Elements of overlap on either side of a tile, by axis.
Halo: TypeAlias = dict[int, int]


@dataclass(frozen=True)
class Tiling:
    """How to run a graph on tiles.

    `depth` is the overlap on each cut axis, and the `periodic` ones wrap around. `forms` are the
    outputs on the small tile, and `fixed` those that no tile has a part in.
    """

    depth: Halo
    periodic: set[int]
    forms: dict[str, Form]
    fixed: dict[str, Array]


def run_tile(
    key: str, document: Document, tiles: Mapping[str, Loaded]
) -> tuple[dict[str, Any], list[str]]:
    """The outputs and the warnings."""
    result = session_for(key, document).run(tiles, write=False)
    return dict(result), result.warnings


def plan_tiles(document: Document, tiles: Mapping[str, Loaded], cut: Mapping[int, int]) -> Tiling:
    """`cut` has the whole length of each axis that is cut. The small `tiles` differ in length from
    axis to axis, so that a node which moves an axis shows it.
    """
    resolved = resolve_valid(document).resolved
    wires = {str(wire) for node in resolved.nodes.values() for wire in node.wires.values()}
    result = Session(document).inspect(tiles, fuse=True, profile=False, look=wires)
    small = next(iter(tiles.values())).array.shape[: max(cut) + 1]
    halos = _Halos(result, cut, small)
    values = {
        Wire(id, port): b for id, ports in result.buffers.items() for port, b in ports.items()
    }
    reaches = halos.follow(resolved, "", {name: {} for name in tiles}, values)
    if result.errors:
        raise result.errors[0]
    depth = {axis: max((r.get(axis, 0) for r in reaches.values()), default=0) for axis in cut}
    periodic = {axis for axis, (_, wraps) in halos.edges.items() if wraps}
    fixed = {name: result[name].numpy() for name in result if name not in reaches}
    return Tiling(depth, periodic, result.forms, fixed)


@dataclass
class _Halos:
    """Adds up the halo of each wire, in the order of the nodes.

    `edges` has, for each cut axis, a node that reads past its ends and whether that wraps.
    """

    result: Result
    cut: Mapping[int, int]
    small: Shape
    edges: dict[int, tuple[str, bool]] = field(default_factory=dict)

    def follow(
        self,
        resolved: Resolved,
        prefix: str,
        given: Mapping[str, Halo],
        values: dict[Wire, Any],
    ) -> dict[str, Halo]:
        """The reach of each output that depends on the tiles. `values` are those known to us."""
        reaches: dict[Wire, Halo] = {}
        for id, node in resolved.nodes.items():
            tiled = {at: reaches[wire] for at, wire in node.wires.items() if wire in reaches}
            if node.type.name == "input" and not node.params["path"]:
                values.setdefault(Wire(id, "out"), node.literals.get("default"))
            if id in given:
                reaches[Wire(id, "out")] = given[id]
            elif tiled and node.type.name != "expect":
                try:
                    found = self._through(node, prefix, resolved, tiled, values)
                except _Untileable as error:
                    raise GraphError(f"it cannot run on tiles: {error}.", prefix + id) from None
                reaches |= {Wire(id, port): reach for port, reach in found.items()}
        ends = resolved.document.of_type("output")
        return {id: reaches[Wire(id, "out")] for id in ends if Wire(id, "out") in reaches}

    def _through(
        self,
        node: Bound,
        prefix: str,
        resolved: Resolved,
        tiled: Mapping[Any, Halo],
        values: Mapping[Wire, Any],
    ) -> dict[str, Halo]:
        id, kind = prefix + node.id, node.type.name
        for place, *name in tiled:
            if place != "inputs":
                raise _Untileable(f"its {name[0] if name else place} would differ between tiles")
        if kind in NESTING and not node.node.bypass:
            return self._nested(node, prefix, resolved, tiled, values)
        if node.type.reach is None and not node.node.bypass:
            raise _Untileable(f"{kind} is not known to read only near each element")
        if id not in self.result.nodes or self.result.nodes[id].error or self._lacks(node, prefix):
            error = next(iter(self.result.errors), GraphError("it never runs.", id))
            if error.node == id:
                raise _Untileable(f"on a small one, {error.reason.rstrip('.')}")
            raise error
        own = {} if node.node.bypass else self._own(node, prefix, values, [at[1] for at in tiled])
        for axis in self.cut.keys() & {axis for axis, far in own.items() if far != 0}:
            mode = node.params.get("mode")
            # A list of modes goes with the axes in the order of the reach.
            mode = dict(zip(own, mode, strict=False)).get(axis) if isinstance(mode, list) else mode
            wraps = mode in ("wrap", "grid-wrap")
            other, other_wraps = self.edges.setdefault(axis, (id, wraps))
            if own[axis] is None:
                raise _Untileable(f"it needs all of axis {axis}, which is cut into chunks")
            if wraps != other_wraps:
                raise _Untileable(f"of it and {other}, only one has the mode wrap")
        for form in self.result.nodes[id].outputs.values():
            if form.shape[: len(self.small)] != self.small:
                raise _Untileable("its result does not keep the axes that are cut")
        reach = {
            axis: min(max(r.get(axis, 0) for r in tiled.values()) + (own.get(axis) or 0), length)
            for axis, length in self.cut.items()
        }
        return dict.fromkeys([port.name for port in node.ports.outputs] or ["out"], reach)

    def _lacks(self, node: Bound, prefix: str) -> bool:
        return any(self._form(prefix, wire) is None for wire in node.wires.values())

    def _form(self, prefix: str, wire: Wire) -> Form | None:
        report = self.result.nodes.get(prefix + wire.node)
        return report.outputs.get(wire.port or "") if report else None

    def _own(
        self, node: Bound, prefix: str, values: Mapping[Wire, Any], tiled: Collection[str]
    ) -> Mapping[int, int | None]:
        forms: dict[str, Shaped] = {name: term(value) for name, value in node.literals.items()}
        for (place, *name), wire in node.wires.items():
            if place == "inputs" and (form := self._form(prefix, wire)):
                forms[str(name[0])] = form
        rule = node.type.reach
        try:
            reach = rule(_Params(node, values), forms, tiled) if callable(rule) else rule
        except KernelwireError as error:
            raise _Untileable(error.reason.rstrip(".")) from None
        if not isinstance(reach, Mapping):
            return dict.fromkeys(self.cut, reach)
        ndim = max(forms[name].ndim for name in tiled)
        return {axis + ndim if axis < 0 else axis: far for axis, far in reach.items()}

    def _nested(
        self,
        node: Bound,
        prefix: str,
        resolved: Resolved,
        tiled: Mapping[Any, Halo],
        values: Mapping[Wire, Any],
    ) -> dict[str, Halo]:
        if node.params.get("until"):
            raise _Untileable("each tile would stop after its own number of passes")
        inner = body(node.params["graph"], resolved.document.folder).resolved
        is_loop, params = node.type.name == "repeat", _Params(node, values)
        given = {str(name): reach for (_, name), reach in tiled.items()}
        known: dict[Wire, Any] = {Wire(name, "out"): value for name, value in node.literals.items()}
        for (place, *name), wire in node.wires.items():
            if place == "inputs":
                known[Wire(str(name[0]), "out")] = values.get(wire)
        known |= {Wire(name, "out"): None for name in inner.feeds if is_loop}
        found = {output: given[name] for name, output in inner.feeds.items() if name in given}
        for _ in range(params["count"] if is_loop else 1):
            found = self.follow(inner, f"{prefix}{node.id}.", given, known)
            fed = {name: found[output] for name, output in inner.feeds.items() if output in found}
            if fed.items() <= given.items():
                break
            given |= fed
        return found


class _Untileable(Exception):
    pass


class _Params(dict[str, Any]):
    """A node's parameters, a wired one being looked up when a rule asks for it."""

    def __init__(self, node: Bound, values: Mapping[Wire, Any]) -> None:
        super().__init__(node.params)
        self._wires = {at[1:]: wire for at, wire in node.wires.items() if at[0] == "params"}
        self._values = values

    def __getitem__(self, name: str) -> Any:
        found = super().__getitem__(name)
        for (own, *item), wire in self._wires.items():
            if own != name:
                continue
            if (value := self._values.get(wire)) is None:
                raise _Untileable(f"its {name} is computed inside a subgraph")
            value = value.numpy().tolist() if isinstance(value, Buffer) else value
            found = (
                [value if [at] == item else old for at, old in enumerate(found)] if item else value
            )
        return found
