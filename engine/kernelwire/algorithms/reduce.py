"""Reduction: each round gives one state for each tile of each line, until a line is one tile.
Where workgroups take the tiles, the last of them does the next round as well.

One set of rounds can serve several reductions along the same lines, which the plan finds. The order
of combining depends on the sizes alone, so a run repeats bit for bit, joined or not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NoReturn

import numpy as np

from ..arguments import checked_axis
from ..dtypes import GLSL_QUADS, GLSL_TYPES, INT32, UINT32, DType, stored
from ..errors import NodeError
from ..ir.buffer import Buffer, Form
from ..ir.limits import Limits
from ..ir.ops import Launch, Op, Store
from ..ir.reduction import Combiner, LastRound, Lines, Reduction
from ..ir.terms import Operand, Term, strided, strides, term
from ..kernel.kernel import Fused, Kernel, New, Scratch
from ..kernel.trace import Frame, Trace, allocate_fusable, current, limits
from .lines import governed, lanes
from .teams import Teams, teams_for

REDUCE = Kernel("primitive/reduce.comp")

# Loads that a thread has under way at once: of four elements, and of one.
WIDE_BATCH, BATCH = 4, 16
# Up to so many tiles for each thread of a line, the last workgroup to end finishes the line.
# That saves 3 µs on a second launch.
MET_TILES = 8
# Lines from these lengths on are read four at a time: those that start at a multiple of 4, and any.
WIDE_LENGTH, RAGGED_LENGTH = 16, 256
# A card reads across the lines where their elements lie together in shorter stretches than this.
SHORTEST_STRETCH = 16


@dataclass(frozen=True)
class _Member:
    """One reduction as the template sees it. Its names end in `n`, and the types are GLSL's."""

    n: int
    operation: Combiner
    element: str
    quad: str
    kind: str
    result: str
    first_word: int
    words: int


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
    form = Form(shape, dtype or source.dtype, channels)
    forms = (form, replace(form, dtype=INT32)) if operation.indexed else (form,)
    results = tuple(map(allocate_fusable, forms))
    source, lines = _as_lines(source, axes)
    teams = teams_for(lines)
    source, geometry = governed(source, teams.geometry, main, lines.count == 1 and lines.length > 0)
    if geometry != replace(teams.geometry, main=geometry.main):
        teams = Teams(geometry, along=geometry.group_threads)
    node, operation = current().frame.id, operation.giving(form.dtype)
    reduction = Reduction(node, source, lines, operation, results, geometry.main)
    _rounds([reduction], replace(teams, geometry=geometry))
    return results


def reduced_axes(axis: int | Sequence[int] | None, ndim: int) -> list[int]:
    """The axes that `axis` names, in order."""
    if axis is None or (not ndim and axis in (0, -1)):
        return list(range(ndim))
    axes = sorted(checked_axis(one, ndim) for one in ([axis] if isinstance(axis, int) else axis))
    if len(set(axes)) < len(axes):
        raise NodeError(f"axis {axis} names an axis twice.")
    return axes


def _as_lines(x: Term, axes: list[int]) -> tuple[Term, Lines]:
    """x with the kept axes that lie between reduced ones moved in front of them, or behind."""
    kept = [at for at in range(x.ndim) if at not in axes]
    before = [at for at in kept if at < max(axes, default=x.ndim)]
    if before and prod(x.shape[before[-1] + 1 :]) < SHORTEST_STRETCH and not limits().software:
        before = [at for at in kept if at < min(axes, default=x.ndim)]
    after = kept[len(before) :]
    lines = Lines(*(prod(x.shape[at] for at in part) for part in (before, axes, after)))
    if (order := [*before, *axes, *after]) != sorted(order):
        steps = strides(x.shape)
        x = strided(x, tuple(x.shape[at] for at in order), [steps[at] for at in order])
    return x, lines


def _joined(reductions: Sequence[Reduction], device: Limits) -> list[Op]:
    """The launches of several reductions along the same lines, for the plan."""

    def unasked(_: object) -> NoReturn:
        raise AssertionError("a reduction reads nothing back and compiles nothing.")

    first, trace = reductions[0], Trace(device, unasked, unasked)
    with trace.entered(Frame(first.node)):
        teams = teams_for(first.lines)
        _rounds(reductions, replace(teams, geometry=replace(teams.geometry, main=first.main)))
    return trace.ops


def _rounds(reductions: Sequence[Reduction], teams: Teams) -> None:
    lines, members = reductions[0].lines, _members(reductions)
    words = sum(member.words for member in members)
    shared: dict[str, Any] = {}
    results: dict[str, Buffer] = {}
    for n, one in enumerate(reductions):
        state = one.operation.state(one.results[0].dtype)
        shared |= {f"identity{n}": one.operation.identity(state), **one.operation.uniforms}
        results |= zip((f"result{n}", f"place{n}"), one.results, strict=False)
        if one.operation.name == "spread":
            shared["share"] = np.array(1 / lines.length)
    inputs: dict[str, Any] = {f"x{n}": Fused(one.value) for n, one in enumerate(reductions)}
    first = True
    while True:
        uniforms = teams.uniforms(lines)
        tiles, states = uniforms["tiles"], uniforms["results"]
        meets = teams.along > 1 and 1 < tiles <= MET_TILES * teams.along
        last = meets or tiles == 1
        outputs: dict[str, Any] = {}
        if meets:
            counters = uniforms["teams"] // tiles
            outputs = {"left": Scratch(counters + words * states), "counters": counters}
        elif not last:
            outputs = {"tile_states": New(Form((words * states,), UINT32))}
        kernel = _kernel(members, lines, teams, first).using(meets=meets, last_round=last)
        found = kernel(teams.geometry, **uniforms, **shared, **inputs, **outputs)
        if last:
            break
        inputs, first = {"states": found[0], "given": states}, False
        lines = replace(lines, length=tiles)
        teams = teams_for(lines)
    launch = current().ops[-1]
    assert isinstance(launch, Launch)
    launch.stores = {name: Store(buffer.size, buffer) for name, buffer in results.items()}
    launch.kernel = LastRound(launch.kernel, tuple(reductions), _joined)


def _members(reductions: Sequence[Reduction]) -> tuple[_Member, ...]:
    members: list[_Member] = []
    for n, one in enumerate(reductions):
        operation, result = one.operation, one.results[0].dtype
        state = operation.state(result)
        words = 4 if operation.name == "spread" else stored(state).itemsize // 4 + operation.indexed
        member = _Member(
            n,
            operation,
            element=GLSL_TYPES[one.value.dtype],
            quad=GLSL_QUADS.get(one.value.dtype, ""),
            kind=GLSL_TYPES[state],
            result=GLSL_TYPES[result],
            first_word=sum(member.words for member in members),
            words=words,
        )
        members.append(member)
    return tuple(members)


def _kernel(members: tuple[_Member, ...], lines: Lines, teams: Teams, first: bool) -> Kernel:
    """The kernel for one round, with the widest and most loads that its tiles have room for."""
    device, items = limits(), teams.geometry.items
    ragged = not lines.quad(INT32, teams.tile)
    wide = (
        first
        and all(member.quad for member in members)
        and lines.inner == 1
        and items >= 4
        and lines.length >= (RAGGED_LENGTH if ragged else WIDE_LENGTH)
    )
    # On llvmpipe one program serves every length.
    own = items if device.software else min(items, lines.length // teams.along)
    batch = min(WIDE_BATCH, own // 4) if wide else min(BATCH // len(members), own)
    if device.emulate_64_bits or (device.software and not wide):
        batch = 1
    is_even = teams.across & (teams.across - 1) == 0
    return REDUCE.using(
        members=members,
        across=teams.across,
        along=teams.along,
        lanes=lanes(teams.geometry) if teams.along > 1 and is_even else 1,
        first_round=first,
        wide=wide,
        ragged=wide and ragged,
        batch=max(batch, 1),
        long_lines=lines.length > 2**12,
    )
