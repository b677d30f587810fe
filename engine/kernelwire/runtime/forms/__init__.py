"""The node types that need the engine itself. Importing this registers them."""

from . import expect, image, ports, repeat, subgraph

__all__ = ["expect", "image", "ports", "repeat", "subgraph"]
