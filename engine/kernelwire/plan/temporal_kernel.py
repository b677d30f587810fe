"""One launch for several passes of a stencil, which stay in shared memory between them.

A simulation's step is bound by memory, and this crosses memory once for all of the passes. The
terms and their order are those of the single step, so the bits are too.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..codegen.terms import Body, Position, Surroundings
from ..codegen.uniforms import Arguments
from ..dtypes import GLSL_QUADS, GLSL_TYPES, DType
from ..ir.buffer import Buffer, Storage
from ..ir.dispatch import Geometry, ceil_div
from ..ir.limits import Limits
from ..ir.ops import Launch
from ..ir.terms import Index, Inside, Load, Term
from ..kernel.kernel import Kernel

TILE = Kernel("loop/tile.comp")

# Under OpenGL an H100 has 48 KiB of shared memory for each multiprocessor, which holds two such
# windows of two fields. A 2048² Gray-Scott step took 14.7 µs, and 18.7 with 64 rows.
WIDTH = 64
HEIGHT = 40
# Cells of a thread, one below the other.
ROWS = 4
# Passes in a launch, by the stencil's reach. More passes leave less of the window to keep.
PASSES = {0: 8, 1: 4, 2: 3}
# With more operations than this, a step is no longer bound by memory.
MAX_COST = 80


class _Unfit(Exception):
    """A carried field is read somewhere other than at a fixed distance."""


@dataclass(frozen=True)
class _Fields:
    """The carried storages with their numbers and types, and the grid's (height, width)."""

    numbers: dict[Storage, int]
    dtypes: list[DType]
    shape: tuple[int, ...]


class _Anywhere(Body):
    """Writes the step for any cell, reading the carried fields from the window."""

    def __init__(self, around: Surroundings, fields: _Fields) -> None:
        super().__init__(around, {})
        self._fields = fields

    def _place(self, at: Position) -> str:
        return self._let("int", f"in_window({at})")

    def _load(self, term: Load, at: Position) -> str:
        number = self._fields.numbers.get(term.storage)
        if number is None:
            return super()._load(term, at)
        if term.dtype != self._fields.dtypes[number]:
            raise _Unfit
        return self._let(GLSL_TYPES[term.dtype], f"window{number}[{self._place(at)}]")


class _Inside(_Anywhere):
    """Writes the step for cells far from the edges, where a shift only adds to the position."""

    def __init__(self, around: Surroundings, fields: _Fields) -> None:
        super().__init__(around, fields)
        self.reach, self.nested, self.wraps = 0, False, True

    def _is_shift(self, term: Index | Inside, at: Position) -> bool:
        shape = self._fields.shape
        steps = [(axis.stride, axis.length) for axis in term.axes]
        return (
            at.base == "i"
            and term.shape == shape
            and steps == [(shape[1], shape[0]), (1, shape[1])]
        )

    def _index(self, term: Index, at: Position) -> Position:
        if not self._is_shift(term, at):
            return super()._index(term, at)
        self.reach = max(self.reach, *(abs(axis.shift) for axis in term.axes))
        self.nested |= at.offset != 0
        self.wraps &= all(axis.edge in (None, "wrap") for axis in term.axes)
        return replace(at, offset=at.offset + sum(axis.shift * axis.stride for axis in term.axes))

    def _inside(self, term: Inside, at: Position) -> str:
        if not self._is_shift(term, at):
            return super()._inside(term, at)
        self.reach = max(self.reach, *(abs(axis.shift) for axis in term.axes))
        self.wraps = False
        return "1u"

    def _place(self, at: Position) -> str:
        if at.base != "i":
            raise _Unfit
        width = self._fields.shape[1]
        down = round(at.offset / width)
        return str(Position("first", down * WIDTH + at.offset - down * width))


def blocked_launch(
    step: Launch, carried: Sequence[tuple[Storage, Storage]], limits: Limits
) -> tuple[Launch, int] | None:
    """A launch like `step` done several times over, and how many, if `step` is a small stencil.

    `carried` pairs each storage that the step reads with the one that takes its place.
    """
    results = {b.storage: (b, t) for b, t in step.elementwise.results} if step.elementwise else {}
    if step.pinned or step.cost > MAX_COST or any(new not in results for _, new in carried):
        return None
    afters = [results[new][0] for _, new in carried]
    shape = afters[0].shape
    if len(shape) != 2 or min(shape) < WIDTH or any(after.shape != shape for after in afters):
        return None
    if any(after.dtype not in GLSL_QUADS for after in afters):
        return None
    numbers = {old: number for number, (old, _) in enumerate(carried)}
    fields = _Fields(numbers, [after.dtype for after in afters], shape)
    uniforms, reads = Arguments(), dict[tuple[Storage, DType], str]()

    def array(storage: Storage, dtype: DType, wide: bool) -> str:
        return reads.setdefault((storage, dtype), f"fixed{len(reads)}")

    inlined = {**step.inlined, **{storage: term for storage, (_, term) in results.items()}}
    around, terms = Surroundings(uniforms, array, inlined, True), [inlined[n] for _, n in carried]
    try:
        probe = _Inside(around, fields)
        placed = any(
            re.search(r"\bi\b", line) for line in _lines(probe, terms, {"0": Position("i")})
        )
    except _Unfit:
        return None
    cells = limits.shared_bytes // (4 * len(carried)) - 2 * probe.reach * (WIDTH + 1)
    height = min(cells // WIDTH // ROWS * ROWS, HEIGHT)
    blocks = 2 * len(carried) + len(reads)
    if probe.nested or probe.reach not in PASSES or height < 32 or blocks > limits.storage_blocks:
        return None
    passes, column = PASSES[probe.reach], {str(r): Position("i", r * shape[1]) for r in range(ROWS)}
    anywhere = _lines(_Anywhere(around, fields), terms, {"row": Position("i")})
    kernel = TILE.using(
        width=shape[1],
        height=shape[0],
        window=(WIDTH, height),
        rows=ROWS,
        passes=passes,
        reach=probe.reach,
        types=tuple(GLSL_TYPES[after.dtype] for after in afters),
        inside=_lines(_Inside(around, fields), terms, column),
        anywhere=anywhere if placed or not probe.wraps else (),
    )
    halos = 2 * passes * probe.reach
    groups = ceil_div(shape[1], WIDTH - halos), ceil_div(shape[0], height - halos), 1
    extent = shape[1], ceil_div(shape[0], ROWS), 1
    geometry = Geometry(
        "auto", (WIDTH, height // ROWS, 1), groups, extent, cell=ROWS, flat=False, main=True
    )
    launch = Launch(step.node, kernel, geometry, uniforms=uniforms.values, fused=step.fused)
    launch.reads = {name: Buffer((0,), dtype, storage) for (storage, dtype), name in reads.items()}
    for number, ((old, _), after) in enumerate(zip(carried, afters, strict=True)):
        launch.reads[f"before{number}"] = replace(after, storage=old)
        launch.writes[f"after{number}"] = after
    return launch, passes


def _lines(body: Body, terms: Sequence[Term], rows: dict[str, Position]) -> tuple[str, ...]:
    results = [
        f"next{number}[{row}] = {body.value(term, at)};"
        for row, at in rows.items()
        for number, term in enumerate(terms)
    ]
    return (*body.lines, *results)
