"""Running a graph on tiles of an array: how far they must overlap, and whether it can be done."""

from .survey import Tiling, run_tile, survey

__all__ = ["Tiling", "run_tile", "survey"]
