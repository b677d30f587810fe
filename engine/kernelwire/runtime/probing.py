"""Running a session's current pass again for a debugger, up to one launch of one node.

The pass is traced afresh, apart from the session's cache and recordings, and its results are thrown
away. So nothing that the session holds can change.
"""

from collections.abc import Mapping
from typing import Any

from ..errors import GraphError, suggest
from ..graph import affected
from ..kernel.trace import Answered, Probe
from ..result import top_level
from ..trace import Options, record
from .session import Session


def probe_pass(
    session: Session,
    probe: Probe,
    inputs: Mapping[str, Any] | None,
    params: Mapping[str, Any] | None,
    check: bool,
) -> Answered | None:
    """The answer, or None if the pass ended first. The probe has then counted the launches."""
    with session._gpu:
        cues, played = session._cues(inputs, params, None, None), session._played
        checked = session._version(cues.params).structure.checked
        graph, runner = checked.resolved, session._runner
        given = session._given(checked, cues.inputs, cues.nodes, [])
        given |= {name: value for name, value in played.fed.items() if name in graph.feeds}
        moment = cues.moment(played.before, played.step, True) if cues.nodes else played.moment
        top = top_level(probe.node)
        if top not in graph.document.nodes:
            raise GraphError(f"there is no node {top!r}. {suggest(top, graph.document.nodes)}")
        options = Options(check=check, split=runner.split, probe=probe)
        try:
            recording, _ = record(
                graph, given, options, sources=runner.sources, moment=moment, tunings=runner.tunings
            )
        except Answered as answered:
            return answered.with_traceback(None)
    for id, error in recording.notes.errors.items():
        if top == id or top in affected(graph.document, [id]):
            raise error
    types = recording.notes.types
    if types.get(probe.node) != "kernel":
        kernels = [id for id, kind in types.items() if kind == "kernel"]
        what = f"is of type {types[probe.node]}" if probe.node in types else "is no node that runs"
        raise GraphError(
            f"only a `kernel` node can be debugged, and {probe.node!r} {what}. "
            f"{suggest(probe.node, kernels)}".strip()
        )
    return None
