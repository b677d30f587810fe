"""The control nodes: the types that need the tracer itself. Importing this registers them."""

from . import expect, image, ports, repeat, subgraph

__all__ = ["expect", "image", "ports", "repeat", "subgraph"]
