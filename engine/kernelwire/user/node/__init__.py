"""The `kernel` node: a user's own GLSL or SPIR-V, with ports read from it."""

from .kernel import kernel

__all__ = ["kernel"]
