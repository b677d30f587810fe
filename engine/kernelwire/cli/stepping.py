"""The worker's half of `kernelwire debug`: a thread's trace as text."""

from pathlib import Path
from typing import Any

import numpy as np

from ..api.debugging import Step, debug
from ..api.graph import load

# Of a longer array, only the ends are printed.
SHOWN_VALUES = 16


def transcript(name: str, node: str, options: dict[str, Any]) -> tuple[str, tuple[str, ...]]:
    """A line for each step, and the trace's notes."""
    trace = debug(load(name), node, **options)
    launch = f", iteration {trace.iteration} of {trace.iterations}" if trace.iterations > 1 else ""
    lines = [f"{node}: thread {trace.thread} in group {trace.group}{launch}"]
    places = [f"{Path(s.file).name}:{s.line}" if s.file else f"line {s.line}" for s in trace.steps]
    width, before = max(map(len, places), default=0), None
    for place, step in zip(places, trace.steps, strict=True):
        is_entered = before is None or (
            step.depth >= before.depth and step.function != before.function
        )
        effects = "; ".join(_effects(step, is_entered))
        called = f"{step.function}: " if step.depth else ""
        lines.append(f"{place:{width}}  {'  ' * step.depth}{called}{effects}".rstrip())
        before = step
    return "\n".join(lines) + "\n", trace.notes


def _effects(step: Step, is_entered: bool) -> list[str]:
    """What a step read and wrote. The first in a function also shows its arguments."""
    effects = []
    for access in step.accesses:
        value = "" if access.value is None else f" = {_spelled(access.value)}"
        text = f"{'writes' if access.is_write else 'reads'} {access.name}{value}"
        effects.append(text if access.inside else f"{text} (out of range)")
    names = step.values if is_entered else [name for name in step.written if name in step.values]
    effects += [f"{name} = {_spelled(step.values[name])}" for name in names]
    effects += [f"shared {name} = {_spelled(value)}" for name, value in (step.shared or {}).items()]
    return effects


def _spelled(value: Any) -> str:
    """As a shader would write it, with _ for what was never written."""
    if value is np.ma.masked:
        return "_"
    if value.shape:
        ends = range(SHOWN_VALUES // 2)
        shown = [*ends, None, *(at - len(ends) for at in ends)]
        picked = shown if len(value) > SHOWN_VALUES else range(len(value))
        return f"[{', '.join('…' if at is None else _spelled(value[at]) for at in picked)}]"
    if value.dtype.names:
        return f"{{{', '.join(f'{name}: {_spelled(value[name])}' for name in value.dtype.names)}}}"
    return str(value).lower()
