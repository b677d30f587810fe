"""Turning a term into a buffer: the elementwise launch."""

from dataclasses import replace

from ..ir.buffer import Adjustable, Buffer, Storage, constant
from ..ir.ops import Launch, Store
from ..ir.terms import Apply, At, Constant, Load, Operand, Patched, Term, term
from ..ir.uses import loop_iterations, uses_and_cost
from .coverage import cover, govern, has_setting
from .kernel import Kernel
from .trace import allocate, allocate_fusable, current

ELEMENTWISE = Kernel("elementwise.comp")

# Below this, four elements a thread gain nothing and make the shader four times as long.
WIDE_SIZE = 4096


def evaluate(operand: Operand, *, main: bool = False) -> Buffer:
    """The operand's values as a buffer. With `main`, the node's setting governs the launch.

    The launch is only recorded, and the plan may fuse it with those around it.
    """
    if isinstance(operand, Buffer):
        return operand.view() if isinstance(operand, Adjustable) else operand
    trace, value = current(), term(operand)
    if not (main and has_setting()):
        if isinstance(value, Load):
            return Buffer(value.shape, value.dtype, value.storage, value.channels)
        if isinstance(value, Constant) and value.size == 1:
            return constant(value.value.reshape(value.shape), value.channels)
        if isinstance(value, Patched) and value.size == 1:
            return constant(value.variable).view(value.shape, value.dtype, value.channels)
    uses, cost = uses_and_cost(value)
    out = allocate_fusable(value) if uses and not has_setting() else allocate(value)
    if len(uses) >= trace.limits.storage_blocks:
        value = _within(value, trace.limits.storage_blocks - 1, {})[0]
        uses, cost = uses_and_cost(value)
    geometry = cover(value.size, 256, 4 if value.size >= WIDE_SIZE else 1)
    if main:
        geometry = govern(
            value, geometry, work=1 + loop_iterations([value]) if has_setting() else 1
        )
    if geometry.flat and geometry.cell == 1 and geometry.per_thread % 4 == 0:
        geometry = replace(geometry, interleaved=True)
    launch = Launch(trace.frame.id, ELEMENTWISE, geometry, has_setting())
    launch.stores["results"] = Store(value.size, None, ((out, value),))
    launch.uses, launch.cost = uses, cost
    trace.ops.append(launch)
    return out


def _within(
    value: Term, most: int, done: dict[Term, tuple[Term, set[Storage]]]
) -> tuple[Term, set[Storage]]:
    """The term with parts evaluated first, so that it loads at most so many storages."""
    if isinstance(value, Load):
        return value, {value.storage}
    if value not in done:
        parts = [_within(part, most, done) for part in value.parts]
        while len(loaded := set().union(*(storages for _, storages in parts))) > most:
            largest = max(range(len(parts)), key=lambda i: len(parts[i][1]))
            buffer = evaluate(parts[largest][0])
            parts[largest] = term(buffer), {buffer.storage}
        terms, rebuilt = [part for part, _ in parts], value
        if isinstance(value, Apply):
            rebuilt = replace(value, operands=tuple(terms))
        elif isinstance(value, At):
            rebuilt = replace(value, term=terms[0], index=terms[1])
        done[value] = rebuilt, loaded
    return done[value]
