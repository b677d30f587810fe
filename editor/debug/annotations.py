"""What the debugger writes on one file in the code pane."""

from collections.abc import Sequence

from ..model.formatting import counted
from ..widgets.code_overlay import Count, Overlay
from . import variables
from .debugger import Debugger
from .stepping import Line


def overlay(debugger: Debugger, file: str | None, code: Sequence[str]) -> Overlay:
    stepper = debugger.stepper
    breakpoints = frozenset(line.number for line in debugger.breakpoints if line.file == file)
    # Threads past the edge of a Shadertoy's picture run no line, and are no divergence.
    working = max((threads for _, threads in debugger.counts.values()), default=0) or 1
    counts = {
        line.number: Count(abbreviated(runs), threads / working)
        for line, (runs, threads) in debugger.counts.items()
        if line.file == file
    }
    if stepper is None:
        return Overlay(breakpoints=breakpoints, counts=counts)
    values = {}
    for line, index in stepper.latest().items():
        if line.file == file and line.number <= len(code):
            text, step = code[line.number - 1], stepper.steps[index]
            values[line.number] = variables.beside(text, step, is_brief=index != stepper.index)
    callers = (stepper.lines[index] for index in stepper.callers())
    return Overlay(
        current=stepper.line.number if stepper.line.file == file else None,
        calls=frozenset(line.number for line in callers if line.file == file),
        breakpoints=breakpoints,
        counts=counts,
        values=values,
    )


def abbreviated(count: int) -> str:
    """A count in at most six characters."""
    if count < 100_000:
        return f"{count:,}"
    size = float(count)
    for prefix in "kMGT":
        size /= 1000
        if size < 999.5 or prefix == "T":
            break
    return f"{size:.3g}{prefix}"


def describe_count(debugger: Debugger, line: Line) -> str:
    if line not in debugger.counts:
        return ""
    runs, threads = debugger.counts[line]
    return f"{counted(runs, 'run')} by {threads:,} of {debugger.threads:,} threads."
