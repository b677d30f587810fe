"""The `kernel` node: a user's own shader, with ports read from it."""

from .kernel import kernel

__all__ = ["kernel"]
