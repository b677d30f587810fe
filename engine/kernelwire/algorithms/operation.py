"""The commonest ways to combine two values."""

from ..ir.reduction import Combiner

__all__ = ["MAX", "MIN", "SUM", "Combiner"]

SUM = Combiner("sum")
MIN = Combiner("min")
MAX = Combiner("max")
