"""Looking inside a `kernel` node as it runs: one thread's steps, or one thing in every thread.

Each function takes a graph, which it runs from its start for `steps` passes, or a `Session`, whose
current pass it repeats. `node` is an id, or "outer.inner" in a subgraph or a loop. A node in a loop
is launched many times: `iteration` picks one launch, from 0, and by default the last. With `check`,
indices are guarded as in checked mode, so that one out of range harms nothing.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arguments import as_count, wrong
from ..dtypes import Array
from ..errors import GraphError, NodeError
from ..ir.findings import OUT_OF_RANGE, Access, Finding
from ..kernel.trace import Answered, Probe
from ..runtime.probing import probe_pass
from ..runtime.session import HasDocument, Session
from ..user.instrument.surveys import Counts, LineCounts, VariableSurvey, WriterSearch
from ..user.instrument.tracing import MemoryAccess, Step, StepRecorder, ThreadTrace
from ..user.text.editing import Fitting
from ..user.text.findings import CUT_SHORT

__all__ = [
    "Access",
    "Finding",
    "LineCounts",
    "MemoryAccess",
    "Step",
    "ThreadTrace",
    "debug",
    "debug_finding",
    "line_counts",
    "watch",
    "writer",
]

Named = Mapping[str, Any] | None
_PATH = re.compile(r"([A-Za-z_]\w*)((?:\.\w+|\[\d+\])*)")


@dataclass
class _Subject:
    """A node of a session's current pass."""

    session: Session
    node: str
    inputs: Named
    params: Named
    check: bool

    @classmethod
    def of(
        cls,
        graph: HasDocument | Session,
        node: str,
        inputs: Named,
        params: Named,
        steps: int,
        check: bool,
    ) -> "_Subject":
        if not isinstance(node, str):
            raise wrong("node", "a node's id", node)
        if isinstance(graph, Session):
            if steps != 1:
                raise GraphError("a session is debugged at its current pass. Move it with `step`.")
            return cls(graph, node, inputs, params, check)
        session = Session(graph)
        if as_count(steps, "steps", 1) > 1:
            options: dict[str, Any] = {"fuse": True, "profile": False, "previews": False}
            result = session.inspect(inputs, params, steps=steps, check=check, **options)
            if result.errors and result.step < steps - 1:
                raise result.errors[0]
        return cls(session, node, inputs, params, check)

    def run(self, probe: Probe) -> Answered | None:
        return probe_pass(self.session, probe, self.inputs, self.params, self.check)

    def ask(
        self, fitting: Fitting, question: Any, iteration: int | None
    ) -> tuple[Answered, int, int]:
        """The answer, the launch that gave it, and how many launches there are."""
        if not isinstance(iteration, int | np.integer | None):
            raise wrong("iteration", "a whole number", iteration)
        count, number = 1, -1 if iteration is None else int(iteration)
        if "." in self.node:
            self.run(counting := Probe(self.node))
            count = counting.launches
        if count and not -count <= number < count:
            known = "only 0" if count == 1 else f"0 to {count - 1:,}"
            raise GraphError(f"there is no iteration {number}: it has {known}.", self.node)
        answered = self.run(Probe(self.node, number % count, fitting, question)) if count else None
        if answered is None:
            raise GraphError("it launches nothing, so there is nothing to debug.", self.node)
        return answered, number % count, count

    def survey(self, fitting: Fitting, question: Any, iteration: int | None) -> Any:
        answered, _, _ = self.ask(fitting, question, iteration)
        if answered.is_cut:
            raise NodeError(CUT_SHORT, self.node)
        return answered.value


def _numbers(given: object, name: str, what: str) -> tuple[int, ...]:
    values = np.atleast_1d(np.array(given, object))
    if values.ndim > 1 or not all(isinstance(value, int | np.integer) for value in values):
        raise wrong(name, what, given)
    return tuple(map(int, values))


def debug(
    graph: HasDocument | Session,
    node: str,
    inputs: Named = None,
    params: Named = None,
    *,
    thread: int | Sequence[int] = (0, 0, 0),
    steps: int = 1,
    iteration: int | None = None,
    check: bool = False,
) -> ThreadTrace:
    """The statements that one thread of a `kernel` node runs, with its variables after each.

    `thread` is its global id, (x, y, z). `graph` is run for `steps` passes, or is a `Session` whose
    current pass is repeated. In a loop, `node` is "outer.inner" and `iteration` picks a launch
    other than the last. `check` guards indices.
    """
    ids = _numbers(thread, "thread", "(x, y, z)")
    if len(ids) > 3:
        raise wrong("thread", "(x, y, z)", thread)
    subject = _Subject.of(graph, node, inputs, params, steps, check)
    answered, number, count = subject.ask(Fitting(StepRecorder), (*ids, 0, 0, 0)[:3], iteration)
    trace: ThreadTrace = replace(answered.value, iteration=number, iterations=count)
    if answered.is_cut:
        note = "The software driver cut loops short, so the later steps may be wrong."
        trace = replace(trace, truncated=True, notes=(*trace.notes, note))
    return trace


def watch(
    graph: HasDocument | Session,
    node: str,
    variable: str,
    inputs: Named = None,
    params: Named = None,
    *,
    line: int | None = None,
    file: str | None = None,
    steps: int = 1,
    iteration: int | None = None,
    check: bool = False,
) -> Array:
    """A variable after each thread last ran `line`, or with no line after it last assigned it.

    The array has the launch's threads in axis order, without leading axes of size 1, and then the
    variable's own axes. It is masked for threads that never came there. `variable` may name a part,
    as "ray.origin.y" does, and `file` an included file. The rest is as for `debug`.
    """
    path = _PATH.fullmatch(variable.replace(" ", "")) if isinstance(variable, str) else None
    if not path:
        raise wrong("variable", 'a name, or a part of one such as "hits[2].normal.y"', variable)
    line, file = None if line is None else as_count(line, "line", 1), file and str(file)
    subject = _Subject.of(graph, node, inputs, params, steps, check)
    values: Array = subject.survey(
        Fitting(VariableSurvey, (*path.groups(), line, file)), None, iteration
    )
    return values


def line_counts(
    graph: HasDocument | Session,
    node: str,
    inputs: Named = None,
    params: Named = None,
    *,
    line: int | None = None,
    file: str | None = None,
    steps: int = 1,
    iteration: int | None = None,
    check: bool = False,
) -> LineCounts:
    """How often each line runs, and for each thread its runs of `line`, or else its loop passes."""
    line, file = None if line is None else as_count(line, "line", 1), file and str(file)
    subject = _Subject.of(graph, node, inputs, params, steps, check)
    counts: LineCounts = subject.survey(Fitting(Counts), (line, file), iteration)
    return counts


def writer(
    graph: HasDocument | Session,
    node: str,
    port: str,
    index: int | Sequence[int],
    inputs: Named = None,
    params: Named = None,
    *,
    steps: int = 1,
    iteration: int | None = None,
    check: bool = False,
) -> Access | None:
    """The thread and the line that write an element of an output, if any does.

    `index` is in the order of the array's axes, and may leave out the last ones.
    """
    at = _numbers(index, "index", "whole numbers")
    subject = _Subject.of(graph, node, inputs, params, steps, check)
    access: Access | None = subject.survey(Fitting(WriterSearch, (port,)), at, iteration)
    return access


def debug_finding(
    session: Session, finding: Finding, which: int = 0, inputs: Named = None, params: Named = None
) -> tuple[ThreadTrace, int]:
    """The trace of the thread in one of a finding's accesses, and the number of that step.

    In a loop it is of the first launch that has such a finding.
    """
    if not -len(finding.accesses) <= which < len(finding.accesses):
        raise GraphError("this finding names no such thread.", finding.node)
    iteration, access = None, finding.accesses[which]
    if "." in finding.node:
        subject = _Subject(session, finding.node, inputs, params, check=True)
        if answered := subject.run(Probe(finding.node, sought=finding)):
            iteration = answered.value
    trace = debug(
        session, finding.node, inputs, params, thread=access.thread, iteration=iteration, check=True
    )

    def likeness(step: Step) -> tuple[bool, ...]:
        if finding.kind in OUT_OF_RANGE:
            touches = any(not own.inside for own in step.accesses)
        else:
            touches = any(
                (own.variable, own.is_write) == (finding.variable, access.is_write)
                and own.index[: len(finding.index)] == finding.index
                for own in step.accesses
            )
        # An access on a later line of a statement belongs to the line on which that starts.
        is_before = step.file == access.file and step.line <= access.line
        is_here = is_before and step.line == access.line
        return touches and is_before, step.barriers == access.barriers and is_here, is_here

    ranks = [likeness(step) for step in trace.steps]
    return trace, ranks.index(max(ranks)) if ranks else 0
