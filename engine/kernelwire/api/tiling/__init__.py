"""Running a graph on tiles of an array: how far they must overlap, and whether it can be done."""

from .survey import Tiling, plan_tiles, run_tile

__all__ = ["Tiling", "plan_tiles", "run_tile"]
