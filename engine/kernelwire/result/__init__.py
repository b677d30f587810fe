"""What a run gives back: its outputs, and a report of every node and launch."""

from .reports import LaunchReport, NodeReport, Reports, top_level
from .result import Result

__all__ = ["LaunchReport", "NodeReport", "Reports", "Result", "top_level"]
