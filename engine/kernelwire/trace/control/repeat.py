"""`repeat`: a body that is traced once and replayed with its buffers swapped.

That needs each carried value to keep its shape and type, and no node to read a changing value
back. Until the first holds, and always if the second does not, passes are traced one by one.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...dtypes import BOOL, INT32, Array
from ...errors import GraphError, NodeError, suggest
from ...graph import Resolved
from ...ir.buffer import Storage, labelled, labels, promised
from ...ir.ops import Carry, Clear, Loop
from ...ir.variables import Variable, as_traced, derived, fixed
from ...kernel import (
    Alarm,
    Buffer,
    Form,
    Fused,
    Inputs,
    Kernel,
    Port,
    Ports,
    Range,
    Status,
    constant,
    cover,
    evaluate,
    node,
    term,
)
from ...kernel.node import node_type
from ...kernel.trace import check, current, read, read_variable, warn
from ..call import ReadsBack, checked
from ..scope import LoopBody
from ..tracer import Tracer, current_tracer
from .subgraph import GraphParam, body_ports, entered_body

# How many passes may go by while the carried shapes and types settle.
SETTLING = 4
# Passes that are traced one by one run so many at a time, which bounds what the trace holds.
FLUSH_EVERY = 128
MAX_TRACED = 100_000

MISSED = Kernel("loop/missed.comp")


def _ports(params: Mapping[str, Any], folder: Path) -> Ports:
    ports = body_ports(params, folder)
    names = [port.name for port in ports.outputs]
    if "passes" in names:
        raise GraphError("the body cannot have an output named passes, which counts the passes.")
    if params["until"] and params["until"] not in names:
        raise GraphError(f"until names no output. {suggest(params['until'], names)}")
    return replace(ports, outputs=(*ports.outputs, Port("passes", "How many passes ran.")))


@node(ports=_ports, family="graph")
def repeat(
    inputs: Inputs,
    graph: GraphParam,
    count: Annotated[Annotated[int, Field(ge=0, lt=2**31)] | Buffer, Range(1, 1000)] = 1,
    until: str | None = None,
) -> dict[str, Buffer]:
    """Run a graph many times, carrying each output that `feeds` an input. Gives the last pass.

    Args:
        graph: The body: a graph file, relative to this one, or a graph written in place.
        count: The most passes to run.
        until: An output of the body. The loop stops after a pass in which it is true.
    """
    tracer, body = current_tracer(), entered_body(graph)
    given = {name: evaluate(value) for name, value in inputs.items()}
    with tracer.holding(given.values()):
        variable = derived(_count, read_variable(count)) if isinstance(count, Buffer) else count
        count = as_traced(variable)
        # A plain loop holds for any count but 0.
        is_plain = not (until or tracer.loops) and fixed(derived(bool, variable))
        given |= _defaults(tracer, body, given)
        outputs = {output: given[name] for name, output in body.feeds.items()}
        # A debugger picks one pass's launch, so it must see each.
        probe = current().probe
        is_probed = probe and probe.node.startswith(f"{current().frame.id}.")
        attempts, number = 0 if is_probed else SETTLING, 0
        while number < count:
            if attempts:
                try:
                    passes = variable if is_plain and not number else fixed(variable) - number
                    if looped := _looped(tracer, body, given, number, passes, until):
                        return looped
                    attempts -= 1
                except ReadsBack:
                    attempts = 0
            fixed(variable)
            outputs = tracer.nested(body, given, _number(number))
            given |= {name: outputs[output] for name, output in body.feeds.items()}
            number += 1
            with tracer.holding(outputs.values()):
                if number > MAX_TRACED:
                    raise NodeError(
                        f"its passes must be traced one by one, and at most {MAX_TRACED:,} are. "
                        "Keep shapes fixed, and `expect` nodes outside the loop."
                    )
                if number % FLUSH_EVERY == 0 and not tracer.loops:
                    tracer.flush()
                if until and read(_flag(outputs, until)):
                    break
        else:
            fixed(variable)
            if until:
                warn(_never(until, count))
    if unset := current().frame.wanted - {*outputs, "passes"}:
        raise NodeError(f"with a count of 0, {min(unset)} has no value: it feeds no input.")
    return {**outputs, "passes": _number(number)}


def _count(values: Array) -> int:
    return int(checked(node_type("repeat").params["count"], values.tolist()))


def _number(value: int) -> Buffer:
    return constant(np.array(value, INT32))


def _never(until: str, count: int) -> str:
    return f"{until} was not true in any of the {count:,} passes."


def _flag(outputs: Mapping[str, Buffer], until: str) -> Buffer:
    if outputs[until].size != 1:
        raise NodeError(
            f"until needs one value, and {until} is {outputs[until].describe()}. Reduce it with "
            "`all` or `any`."
        )
    return evaluate(term(outputs[until], BOOL))


def _defaults(tracer: Tracer, body: Resolved, given: Mapping[str, Buffer]) -> dict[str, Buffer]:
    """The first values of the fed inputs that nothing is wired to."""
    unwired = [name for name in body.feeds if name not in given]
    needed = set(unwired)
    for id, inner in reversed(body.nodes.items()):
        needed.update(wire.node for wire in inner.wires.values() if id in needed)
    part = replace(body, nodes={id: inner for id, inner in body.nodes.items() if id in needed})
    return tracer.nested(part, given, _number(0), unwired)


def _looped(
    tracer: Tracer,
    body: Resolved,
    given: Mapping[str, Buffer],
    first: int,
    count: int | Variable,
    until: str | None,
) -> dict[str, Buffer] | None:
    """Record `count` passes from `first` as one loop, unless a carried value changes its form."""
    trace = current()
    inside = {
        name: replace(given[name], storage=Storage(given[name].nbytes)) for name in body.feeds
    }
    number = promised(Form((), INT32))
    traced = LoopBody({buffer.storage for buffer in [*inside.values(), number]})
    with tracer.recording_into(traced):
        outputs = tracer.nested(body, {**given, **inside}, number)
        flag = _flag(outputs, until) if until else None
        following = evaluate(term(number) + 1)
    pairs = [(given[name], inside[name], outputs[output]) for name, output in body.feeds.items()]
    if any((old.form, labels(old)) != (new.form, labels(new)) for old, _, new in pairs):
        return None
    pairs.append((_number(first), number, following))
    carries = [Carry(*(buffer.storage for buffer in three)) for three in pairs]
    results: dict[Storage, Storage] = {}

    def last(buffer: Buffer) -> Buffer:
        if buffer.storage.data is not None:
            return buffer
        outer = labelled(promised(buffer), labels(buffer))
        results[outer.storage] = buffer.storage
        return outer

    for inner in traced.checks:
        start = inner.start and Clear(inner.node, Storage(inner.start.target.nbytes))
        if inner.start and start:
            traced.ops.remove(inner.start)
            trace.ops.append(start)
            carries.append(Carry(start.target, inner.start.target, inner.buffers[0].storage))
        trace.checks.append(replace(inner, buffers=tuple(map(last, inner.buffers)), start=start))
    stopped = None if flag is None else last(flag)
    passes, lasts = promised(number), {name: last(buffer) for name, buffer in outputs.items()}
    ops, stop = tuple(traced.ops), None if flag is None else flag.storage
    trace.ops.append(
        Loop(trace.frame.id, ops, tuple(carries), results, count, passes=passes.storage, until=stop)
    )
    if stopped is not None and until and tracer.loops:
        # The loop around this one must count the misses of all its passes.
        status = Status(1, Alarm(_never(until, first + fixed(count)), error=None))
        MISSED(cover(1, 1), stopped=Fused(stopped), missed=status)
    elif stopped is not None and until:
        check(Alarm(_never(until, first + fixed(count)), low=1, high=1, error=None), stopped)
    return {**lasts, "passes": evaluate(term(passes) + first) if first else passes}
