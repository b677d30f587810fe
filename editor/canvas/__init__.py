"""The node canvas, drawn on a Dear PyGui drawlist."""

from .canvas import Canvas

__all__ = ["Canvas"]
