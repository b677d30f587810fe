"""The control nodes: the types that need the tracer itself. Importing this registers them."""

from . import expect, image, live, ports, repeat, subgraph, video

__all__ = ["expect", "image", "live", "ports", "repeat", "subgraph", "video"]
