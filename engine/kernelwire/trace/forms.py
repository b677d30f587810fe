"""The shapes and types that a node gives, found by tracing it and running nothing."""

from collections.abc import Mapping

from ..dtypes import Array
from ..gpu.device import device
from ..graph import Resolved, Wire
from ..ir.buffer import Buffer
from ..kernel.node import NodeType
from .recording import Options
from .scope import Scope
from .sources import Given, Sources
from .tracer import Tracer


class _NeedsValues(BaseException):
    """It is no failure, so no node may catch it."""


class _DryTracer(Tracer):
    def _fetch(self, buffer: Buffer) -> Array:
        raise _NeedsValues

    def _on_host(self, kind: NodeType, /, **arguments: object) -> dict[str, Buffer]:
        raise _NeedsValues

    def flush(self) -> None:
        raise _NeedsValues


def promised_outputs(
    graph: Resolved, id: str, sources: Mapping[str, Buffer], given: Mapping[str, Given] = {}
) -> dict[str, Buffer] | None:
    """Node `id`'s outputs, with no values, when the nodes that it reads give `sources`.

    None if the node must see values to go on, as it must when they decide a length. `given` is
    for a node that is an input.
    """
    node, scope = graph.nodes[id], Scope(graph, "", given)
    scope.values |= {Wire(name, "out"): buffer for name, buffer in sources.items()}
    with device() as gpu:
        tracer = _DryTracer(Sources(gpu), Options())
        try:
            with tracer.active(), tracer.entered(scope):
                return tracer.visit(node, node.output_names)
        except _NeedsValues:
            return None
