"""Pure rewrites from ops to steps: prune, hoist, block in time, fuse, place, add barriers."""

from .hoist import separate
from .prune import prune
from .steps import Plan, Step, plan, rotation

__all__ = ["Plan", "Step", "plan", "prune", "rotation", "separate"]
