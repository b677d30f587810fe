"""Pure passes from recorded ops to steps: prune, hoist, stride, fuse, place, add barriers."""

from .hoist import separate
from .prune import prune
from .steps import Plan, Step, plan, rotation

__all__ = ["Plan", "Step", "plan", "prune", "rotation", "separate"]
