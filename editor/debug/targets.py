"""Finding the kernel that made a value, through outputs, subgraphs and loops."""

from kernelwire.errors import KernelwireError

from ..engine import Document, Wire, ports_of
from ..model.bodies import body_of, has_body


def is_kernel(root: Document, id: str) -> bool:
    """Whether a node, as reports name it, runs a shader of the user's."""
    try:
        document, own = _holder(root, id)
    except KernelwireError:
        return False
    return own in document.nodes and document.nodes[own].type == "kernel"


def maker(root: Document, id: str, port: str | None) -> Wire | None:
    """The kernel, as reports name it, and its port, whose buffer an output hands on unchanged."""
    try:
        document, own = _holder(root, id)
        node = document.nodes.get(own)
        if node is None:
            return None
        port = port or next((one.name for one in ports_of(node, document.folder).outputs), None)
    except KernelwireError:
        return None
    if node.type == "kernel":
        return Wire(id, port)
    if has_body(node):
        return maker(root, f"{id}.{port}", None)
    wire = next((wire for _, wire in node.wires()), None)
    source = wire and document.nodes.get(wire.node)
    if node.type == "output" and wire and source and source.type != "output":
        return maker(root, id.removesuffix(own) + wire.node, wire.port)
    return None


def _holder(root: Document, id: str) -> tuple[Document, str]:
    *outer, own = id.split(".")
    for step in outer:
        root = body_of(root, step)
    return root, own
