"""An argument that enters as a particular `input` or `image` node has it."""

from collections.abc import Mapping
from typing import Any

from ..gpu.device import device
from ..graph import VERSION
from ..trace.bodies import resolve_deeply
from ..trace.forms import promised_outputs
from ..trace.sources import Sources
from .steps import at_line, document_of, run_to, stand_in
from .values import Value, tracing


def declared(name: str, argument: Value, type: str, params: Mapping[str, Any]) -> dict[str, Value]:
    """Give an array argument's node this type and these parameters, and give its outputs."""
    state, step = tracing(), argument.step
    step.type, step.params = type, dict(params)
    nodes = {name: {"type": type, "params": step.params}}
    with at_line(state.line()):
        graph = resolve_deeply(document_of({"kernelwire": VERSION, "nodes": nodes})).resolved
        graph.check()
        ports = list(graph.nodes[name].output_names)
        given = Sources(device()).given(name, graph.nodes[name], state.arguments[name])
        state.examples[name], state.warnings[name] = given.buffer, given.warnings
        forms = promised_outputs(graph, name, {}, {name: given}) or run_to(step, ports)
    return {
        port: Value(step, stand_in(form), None if port == "out" else port)
        for port, form in forms.items()
    }
