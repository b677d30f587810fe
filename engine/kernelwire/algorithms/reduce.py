"""Reduction: each round gives one result for each tile of each line, until a line is one tile.
Where workgroups take the tiles, the last of them does the next round as well.

The order of combining depends on the sizes alone, so a run repeats bit for bit.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any

from ..arguments import checked_axis
from ..dtypes import GLSL_TYPES, INT32, DType
from ..errors import NodeError
from ..ir.buffer import Buffer, Form
from ..ir.dispatch import Geometry, ceil_div
from ..ir.ops import Launch
from ..ir.reduction import LastRound, Reduction
from ..ir.terms import Operand, Term, strided, strides, term
from ..kernel.coverage import cover
from ..kernel.kernel import Fused, Kernel, New, Scratch
from ..kernel.trace import current, limits
from .lines import Lines, governed, lanes, power_of_two, tile_of
from .operation import Combiner

REDUCE = Kernel("primitive/reduce.comp")

# On an H100 at 2^26, half the threads or twice the items are within 1%.
THREADS, ITEMS, BATCH = 1024, 128, 4
# Up to so many tiles for each of its threads, the last workgroup to end finishes the line.
# That saves 3 µs on a second launch.
MET_TILES = 8
# For several lines. The rows of 8192² take 0.098 ms.
LINE_THREADS = 256
# A shorter line is not worth a workgroup.
SHORTEST_TOGETHER = 64
# Threads that fill a large card, and the most elements that one of them takes alone. The columns of
# 8192² take 0.116 ms.
BUSY, LONGEST_RUN = 2**18, 256
# On llvmpipe, a sum of 2^22 costs 1.9 ms of processor time; with runs of 256, 3.1.
SOFTWARE_THREADS, SOFTWARE_RUN = 8, 2048


def reduce(
    x: Operand,
    operation: Combiner,
    axis: int | Sequence[int] | None = None,
    dtype: DType | None = None,
    *,
    main: bool = False,
) -> tuple[Buffer, ...]:
    """The values combined along some axes, or all, as `dtype`; then, if `indexed`, their indices.

    With `main`, the node's dispatch setting governs the first round.
    """
    source = term(x)
    axes = reduced_axes(axis, source.ndim)
    shape = tuple(size for at, size in enumerate(source.shape) if at not in axes)
    channels = source.channels and source.ndim - 1 not in axes
    result = Form(shape, dtype or source.dtype, channels)
    operation, state = operation.giving(result.dtype), operation.state(result.dtype)
    source, lines = _as_lines(source, axes)
    whole = source, lines
    places: Buffer | None = None
    first = True
    while True:
        together, auto = _geometry(lines)
        one_line = lines.count == 1 and lines.length > 0
        source, geometry = governed(source, auto, main and first, one_line)
        together |= geometry != replace(auto, main=geometry.main)
        tile = tile_of(geometry) if together else geometry.items
        tiles = lines.tiles(tile)
        meets = together and 1 < tiles <= MET_TILES * geometry.group_threads
        last = meets or tiles == 1
        form = result if last else Form((lines.count * tiles,), state)
        arguments: dict[str, Any] = {"x": Fused(source), "result": New(form, fused=True)}
        if meets:
            arguments |= {"arrived": Scratch(lines.count), "left": Scratch(4 * lines.count * tiles)}
        if operation.indexed:
            arguments["place"] = New(replace(form, dtype=INT32), fused=True)
            arguments |= {} if places is None else {"places": places}
        wide = geometry.items >= 4 and places is None
        found = operation.given_to(REDUCE, state, lanes(geometry) if together else 1).using(
            together=together,
            meets=meets,
            first_pass=first,
            wide=lines.quad(source.dtype, tile) if wide else "",
            batch=min(BATCH, geometry.items // 4),
            result=GLSL_TYPES[form.dtype],
        )(
            geometry,
            identity=operation.identity(state),
            **lines.uniforms(tile),
            **arguments,
            **operation.uniforms,
        )
        if last:
            launch = current().ops[-1]
            assert isinstance(launch, Launch)
            reduction = Reduction(launch.node, *whole, operation, found)
            launch.kernel = LastRound(launch.kernel, (reduction,))
            return found
        source, lines, first = term(found[0]), replace(lines, length=tiles), False
        places = found[1] if operation.indexed else None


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
    if lines.count == 1 and lines.length <= THREADS:
        # A second round is all latency, so each thread waits for one load.
        return True, cover(lines.length, power_of_two(lines.length, 32, THREADS))
    most = THREADS if lines.count == 1 else LINE_THREADS
    threads = power_of_two(ceil_div(lines.length, 4), 32, most)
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
