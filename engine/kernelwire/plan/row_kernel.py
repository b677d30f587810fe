"""The launch of a group: one sweep along the row for each level of reductions, and one to store.

A sweep is written out for the elements that a thread holds, and equal lines are written once, so
what one sweep has loaded or computed is still in registers for the next. Only the part of a long
row that goes through the loop is loaded and computed again.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial

from ..codegen.affine import Affine, symbol
from ..dtypes import GLSL_QUADS, GLSL_TYPES, DType
from ..ir.buffer import Buffer, Storage
from ..ir.limits import Limits
from ..ir.ops import Launch, Store
from ..ir.reduction import Combiner, Reduction
from ..ir.terms import Load, Term, term
from ..ir.uses import StorageUse, merged
from ..kernel.kernel import Kernel
from .row_body import RowBody
from .row_groups import Group, Place
from .row_layout import Layout, layout
from .tasks import adds_fours

ROWS = Kernel("primitive/rows.comp")


@dataclass(frozen=True)
class _Unit:
    """Neighbouring elements of one thread. With a `test`, they count only where that is true."""

    elements: tuple[Affine, ...]
    test: str = ""


@dataclass(frozen=True)
class _Total:
    """One running value of a sweep: `value` at the `channel` of each element, as the `state`."""

    number: int
    value: Term
    place: Place
    channel: int
    by_fours: bool


@dataclass(frozen=True)
class _Staged:
    """An output that a workgroup gathers in shared memory, with `width` values for each row."""

    name: str
    kind: str
    quad: str
    width: int


def row_launch(group: Group, stored: Collection[Storage], node: str, limits: Limits) -> Launch:
    """The launch that does a group's work, and writes those of its results that are `stored`."""
    results = [(b, m.place) for m in group.members for b in m.buffers if b.storage in stored]
    outputs = {f"y{number}": result for number, result in enumerate(results)}
    shape = layout(group, sum(place.width for _, place in results if place.per_element), limits)
    writer = _Writer(group, shape, limits)
    for level in group.levels:
        writer.reduce(level)
    writer.store(outputs)
    body, lines = writer.body, group.rows.lines
    kernel = ROWS.using(
        layout=shape,
        rows=lines.count,
        apart=lines.inner,
        totals=tuple((operation, GLSL_TYPES[state]) for operation, state in writer.operations),
        divides=bool(body.counts),
        staged=tuple(writer.staged.values()),
        statements=tuple(body.lines),
    )
    launch = Launch(node, kernel, shape.geometry(group), uniforms=body.arguments.values)
    for number, (operation, state) in enumerate(writer.operations):
        launch.uniforms[f"identity{number}"] = operation.identity(state)
    for (storage, dtype), name in body.inputs.items():
        loads = [load for load, _ in group.loads if (load.storage, load.dtype) == (storage, dtype)]
        launch.loads[name] = Load((max(load.size for load in loads),), dtype, False, storage)
        times = len(loads) * group.rows.size / max(launch.loads[name].size, 1)
        launch.uses = merged(launch.uses, {storage: StorageUse(dtype, times, False)})
    launch.stores = {name: Store(b.size, b, loads=False) for name, (b, _) in outputs.items()}
    launch.cost, launch.fused = group.cost, tuple(member.task.node for member in group.members)
    return launch


class _Writer:
    """Writes the sweeps. `operations` has the operation and the type of each running value."""

    def __init__(self, group: Group, shape: Layout, limits: Limits) -> None:
        self._rows, self._layout = group.rows, shape
        inlined = {m.buffers[0].storage: m.value for m in group.members if m.value}
        self.body = RowBody(inlined, limits)
        self.operations: list[tuple[Combiner, DType]] = []
        self.staged: dict[str, _Staged] = {}

    def _unit(self, number: Affine, test: str = "") -> _Unit:
        unit = self._layout.unit
        return _Unit(tuple(number * unit + k for k in range(unit)), test)

    def _sweep(self, visit: Callable[[list[_Unit]], None]) -> None:
        """Visit the units of one turn of the loop, and then those that the thread holds."""
        team, batch, turns = self._layout.team, self._layout.batch, self._layout.turns
        lane, units = symbol("lane", team), self._rows.lines.length // self._layout.unit
        if turns:
            with self.body.loop(turns) as turn:
                visit([self._unit((turn * batch + k) * team + lane) for k in range(batch)])
        held = [self._unit(lane + k * team) for k in range(turns * batch, units // team)]
        if units % team:
            # Threads past the end of the row load its last unit again, which needs no branch.
            last = self.body.let("int", f"min(lane + {units - units % team}, {units - 1})")
            held.append(self._unit(symbol(last, units), f"lane < {units % team}"))
        visit(held)

    def _value(self, value: Term, place: Place, element: Affine | None, channel: int) -> str:
        return self.body.value(value, self.body.at(self._rows.position(place, element) + channel))

    def reduce(self, reductions: Sequence[Reduction]) -> None:
        """Write one sweep, after which the results of these reductions have names."""
        totals: dict[object, _Total] = {}
        numbers = [
            [self._total(reduction, channel, totals).number for channel in range(width)]
            for reduction in reductions
            for width in [reduction.lines.inner // self._rows.lines.inner]
        ]
        self._sweep(partial(self._add, list(totals.values())))
        if self._layout.team > 1:
            for total in totals.values():
                self.body.say(
                    f"state{total.number} = team_total{total.number}(state{total.number});"
                )
        for reduction, own in zip(reductions, numbers, strict=True):
            fields = (".value", ".index") if reduction.operation.indexed else ("",)
            for result, field in zip(reduction.results, fields, strict=True):
                kind = GLSL_TYPES[result.dtype]
                names = [self.body.let(kind, f"{kind}(state{number}{field})") for number in own]
                self.body.reduced[result.storage] = names

    def _total(self, reduction: Reduction, channel: int, totals: dict[object, _Total]) -> _Total:
        """The running value for one channel of a reduction. Equal reductions share one."""
        state = reduction.operation.state(reduction.results[0].dtype)
        place = Place(True, reduction.lines.inner // self._rows.lines.inner)
        by_fours = adds_fours(reduction)
        value = reduction.value if by_fours else term(reduction.value, state)
        source = reduction.value
        same = (source.storage, source.dtype) if isinstance(source, Load) else source
        key = same, reduction.operation, state, place, channel
        if key not in totals:
            number = len(self.operations)
            totals[key] = _Total(number, value, place, channel, by_fours)
            self.operations.append((reduction.operation, state))
            self.body.say(f"State{number} state{number} = IDENTITY{number};")
        return totals[key]

    def _add(self, totals: Sequence[_Total], units: Sequence[_Unit]) -> None:
        statements = []
        for unit in units:
            for total in totals:
                values = [
                    self._value(total.value, total.place, element, total.channel)
                    for element in unit.elements
                ]
                if total.by_fours:
                    four = "({} + {}) + ({} + {})".format(*values)
                    values = [self.body.let("precise float", four)]
                n = total.number
                for value, element in zip(values, unit.elements, strict=False):
                    index = f", {self.body.at(element)}" if self.operations[n][0].indexed else ""
                    statements.append(
                        _only_if(f"add{n}(state{n}, Value{n}({value}){index});", unit.test)
                    )
        for statement in statements:
            self.body.say(statement)

    def store(self, outputs: dict[str, tuple[Buffer, Place]]) -> None:
        """Write the last sweep, and the stores of the row's own values."""
        elements = {name: output for name, output in outputs.items() if output[1].per_element}
        for name, (buffer, place) in elements.items():
            if self._layout.staged and buffer.dtype in GLSL_QUADS:
                kinds = GLSL_TYPES[buffer.dtype], GLSL_QUADS[buffer.dtype]
                self.staged[name] = _Staged(name, *kinds, place.width * self._rows.lines.length)
        if elements:
            self._sweep(partial(self._write, elements))
        of_row = {name: output for name, output in outputs.items() if name not in elements}
        self._write(of_row, [_Unit((Affine(),), "lane == 0" if self._layout.team > 1 else "")])

    def _write(self, outputs: dict[str, tuple[Buffer, Place]], units: Sequence[_Unit]) -> None:
        # NVIDIA never moves a load above a store, so every value comes before the first of those.
        statements = []
        for unit in units:
            for name, (buffer, place) in outputs.items():
                loaded = Load(buffer.shape, buffer.dtype, False, buffer.storage)
                values = [
                    self._value(loaded, place, element, channel)
                    for element in unit.elements
                    for channel in range(place.width)
                ]
                if staged := self.staged.get(name):
                    own = symbol("thread", self._layout.threads) * staged.width
                    own += unit.elements[0] * place.width
                    places = (self.body.at(own + k) for k in range(len(values)))
                    pairs = zip(places, values, strict=True)
                    statements += [f"staged_{name}[{at}] = {value};" for at, value in pairs]
                    continue
                first = self._rows.position(place, unit.elements[0])
                wide = self.body.at(first).aligned and first.offset % 4 == len(values) % 4 == 0
                step = 4 if wide and buffer.dtype in GLSL_QUADS else 1
                for k in range(0, len(values), step):
                    at, value = self.body.at(first + k), ", ".join(values[k : k + step])
                    if step == 4:
                        call = f"store4_{name}({at}, {GLSL_QUADS[buffer.dtype]}({value}));"
                    else:
                        call = f"store_{name}({at}, {value});"
                    statements.append(_only_if(call, "is_row", unit.test))
        for statement in statements:
            self.body.say(statement)


def _only_if(statement: str, *tests: str) -> str:
    return f"if ({' && '.join(filter(None, tests))}) {statement}" if any(tests) else statement
