"""A graph as Python source: a function under `jit` that gives the same results."""

from .function import to_python

__all__ = ["to_python"]
