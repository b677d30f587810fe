"""Writing the defaults of a group's sliders onto its node.

A replay can change a number that is in the graph, but giving a group an input that it did not have
is a new graph. With the defaults written in, a slider's first movement is like any other.
"""

from contextlib import suppress
from dataclasses import replace

from kernelwire.errors import KernelwireError

from ..engine import CONTROL_PARAMS, NESTING, Document, is_small
from ..model.bodies import body_of

# Types that hold a number on a wire as exactly as they hold a default.
_PLAIN = (None, "float32", "int32", "bool")


def with_defaults(document: Document) -> Document:
    written = {}
    for id in document.of_type(*NESTING):
        with suppress(KernelwireError):  # The run reports a body that cannot be read.
            node, body = document.nodes[id], body_of(document, id)
            inputs = {name: body.nodes[name] for name in body.of_type("input")}
            defaults = {
                name: own.inputs["default"]
                for name, own in inputs.items()
                if name not in node.inputs | node.params
                and is_small(own.inputs.get("default"))
                and own.params.keys() & CONTROL_PARAMS
                and own.params.get("dtype") in _PLAIN
            }
            if defaults and not node.bypass:
                written[id] = node.model_copy(update={"inputs": node.inputs | defaults})
    return replace(document, nodes={**document.nodes, **written}) if written else document
