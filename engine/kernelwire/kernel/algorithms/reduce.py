"""Reduction: each pass gives one result for each tile of each line, until a line is one tile.

The order of combining depends on the sizes alone, so a run repeats bit for bit.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from ...dtypes import GLSL_TYPES, INT32, DType
from ...errors import NodeError
from ..buffer import Buffer, Form
from ..coverage import cover
from ..dispatch import Geometry, ceil_div
from ..elementwise import strided, strides, term
from ..kernel import Fused, Kernel, New
from ..terms import Operand, Term
from ..trace import limits
from .lines import Lines, checked_axis, governed, lanes, power_of_two, tile_of
from .operation import Operation

REDUCE = Kernel("primitive/reduce.comp")

THREADS, ITEMS, BATCH = 256, 128, 4
# A shorter line is not worth a workgroup.
SHORTEST_TOGETHER = 64
# Threads that fill a large card, and the most elements that one of them takes alone.
BUSY, LONGEST_RUN = 2**18, 256
SOFTWARE_THREADS, SOFTWARE_RUN = 8, 2048


def reduce(
    x: Operand,
    operation: Operation,
    axis: int | Sequence[int] | None = None,
    dtype: DType | None = None,
    *,
    main: bool = False,
) -> tuple[Buffer, ...]:
    """The values combined along some axes, or all, as `dtype`; then, if `indexed`, their indices.

    With `main`, the node's dispatch setting governs the first pass.
    """
    source = term(x)
    axes = reduced_axes(axis, source.ndim)
    shape = tuple(size for at, size in enumerate(source.shape) if at not in axes)
    channels = source.channels and source.ndim - 1 not in axes
    result = Form(shape, dtype or source.dtype, channels)
    state = operation.state(result.dtype)
    source, lines = _as_lines(source, axes)
    found: tuple[Buffer, ...] = ()
    while True:
        together, auto = _geometry(lines)
        one_line = lines.count == 1 and lines.length > 0
        source, geometry = governed(source, auto, main and not found, lambda _, ok=one_line: ok)
        together |= geometry != replace(auto, main=geometry.main)
        tile = tile_of(geometry) if together else geometry.items
        tiles = lines.tiles(tile)
        form = result if tiles == 1 else Form((lines.count * tiles,), state)
        wide = geometry.items >= 4 and not (found and operation.indexed)
        kernel = operation.given_to(REDUCE, state, lanes(geometry) if together else 1).using(
            together=together,
            first_pass=not found,
            wide=lines.quad(source.dtype, tile) if wide else "",
            batch=min(BATCH, geometry.items // 4),
            result=GLSL_TYPES[form.dtype],
        )
        arguments = {"x": Fused(source), "result": New(form, fused=True), **operation.uniforms}
        if operation.indexed:
            arguments["place"] = New(replace(form, dtype=INT32), fused=True)
            arguments |= {"places": found[1]} if found else {}
        found = kernel(
            geometry, identity=operation.identity(state), **lines.uniforms(tile), **arguments
        )
        if tiles == 1:
            return found
        source, lines = term(found[0]), replace(lines, length=tiles)


def reduced_axes(axis: int | Sequence[int] | None, ndim: int) -> list[int]:
    """The axes that `axis` names, in order."""
    if axis is None or (not ndim and axis in (0, -1)):
        return list(range(ndim))
    axes = sorted(checked_axis(one, ndim) for one in ([axis] if isinstance(axis, int) else axis))
    if len(set(axes)) < len(axes):
        raise NodeError(f"axis {axis} names an axis twice.")
    return axes


def _as_lines(x: Term, axes: list[int]) -> tuple[Term, Lines]:
    """x with the kept axes that lie between reduced ones moved in front of them."""
    after = axes[-1] + 1 if axes else x.ndim
    before = [at for at in range(after) if at not in axes]
    order = [*before, *axes, *range(after, x.ndim)]
    lines = Lines(*(prod(x.shape[at] for at in part) for part in (before, axes, order[after:])))
    if order != sorted(order):
        steps = strides(x.shape)
        x = strided(x, tuple(x.shape[at] for at in order), [steps[at] for at in order])
    return x, lines


def _geometry(lines: Lines) -> tuple[bool, Geometry]:
    """Whether workgroups take the tiles, rather than single threads, and the launch."""
    if limits().software or lines.inner > 1 or lines.length < SHORTEST_TOGETHER:
        return False, runs(lines)
    threads = power_of_two(ceil_div(lines.length, 4), 32, THREADS)
    per_thread = ceil_div(lines.length, threads)
    if per_thread > 32:
        # Long lines are shared out until the card is busy.
        per_thread = min(per_thread, max(16, lines.count * lines.length // BUSY))
    items = power_of_two(per_thread, 4, ITEMS)
    groups = lines.count * lines.tiles(threads * items)
    geometry = cover(groups * threads, threads)
    return True, replace(geometry, per_thread=items, extent=(lines.count * lines.length, 1, 1))


def runs(lines: Lines) -> Geometry:
    """A launch in which each thread takes a run of one line by itself."""
    size = lines.count * lines.length
    if limits().software:
        threads, run = SOFTWARE_THREADS, 64 if size <= 2**17 else SOFTWARE_RUN
        # Threads that go down columns share cache lines, but only for as long as those are kept.
        run = min(run, 64) if lines.inner > 1 else run
    else:
        threads, run = 256, power_of_two(size // BUSY, 16, LONGEST_RUN if lines.inner > 1 else 16)
    geometry = cover(lines.count * lines.tiles(run), threads)
    return replace(geometry, per_thread=run, extent=(lines.count * lines.tiles(run) * run, 1, 1))
